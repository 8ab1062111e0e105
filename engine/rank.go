package engine

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A Ranker fuses several scored lists into one. The names and scores are Paimon's.
type Ranker string

const (
	// RRF, reciprocal rank fusion, adds weight / (60 + rank). Ranks start at 1. The zero
	// Ranker means RRF.
	RRF Ranker = "rrf"
	// MRR adds weight / rank.
	MRR Ranker = "mrr"
	// WeightedScore adds weight times the score, scaled so that the route's lowest is 0 and
	// its highest 1. If those are equal, every score counts as 1.
	WeightedScore Ranker = "weighted_score"
)

// A Route is one scored list for a Ranker, from any kind of search.
type Route struct {
	Hits   []Hit   // in any order, each row once
	Weight float32 // finite and above 0; zero means 1
}

// Fuse returns the best rows of some routes, best first. Of equal scores the lower id comes
// first, in a route's ranks as in the result. A zero limit is DefaultLimit.
func (r Ranker) Fuse(routes []Route, limit int) ([]Hit, error) {
	if !slices.Contains([]Ranker{"", RRF, MRR, WeightedScore}, r) {
		return nil, fmt.Errorf("unknown ranker %q; the rankers are %s, %s and %s", r, RRF, WeightedScore, MRR)
	}
	if limit < 0 {
		return nil, fmt.Errorf("the limit cannot be %d", limit)
	}
	scores := map[int64]float32{}
	for i, route := range routes {
		if err := route.check(); err != nil {
			return nil, fmt.Errorf("route %d: %w", i+1, err)
		}
		ranked := slices.SortedFunc(slices.Values(route.Hits), CompareHits)
		for rank, hit := range ranked {
			scores[hit.RowID] += r.share(ranked, rank, cmp.Or(route.Weight, 1))
		}
	}
	fused := make([]Hit, 0, len(scores))
	for id, score := range scores {
		fused = append(fused, Hit{RowID: id, Score: score})
	}
	slices.SortFunc(fused, CompareHits)
	return fused[:min(len(fused), cmp.Or(limit, DefaultLimit))], nil
}

// share is what a route gives to the hit at an index of its ranking.
func (r Ranker) share(ranked []Hit, i int, weight float32) float32 {
	const rrfOffset = 60
	switch r {
	case MRR:
		return weight / float32(i+1)
	case WeightedScore:
		highest, lowest := ranked[0].Score, ranked[len(ranked)-1].Score
		if highest == lowest {
			return weight
		}
		// The conversion keeps the product from being fused with the caller's sum.
		return float32(weight * ((ranked[i].Score - lowest) / (highest - lowest)))
	}
	return weight / float32(rrfOffset+i+1)
}

func (route Route) check() error {
	finite := func(x float32) bool { return math.Abs(float64(x)) <= math.MaxFloat32 }
	if !finite(route.Weight) || route.Weight < 0 {
		return fmt.Errorf("the weight must be finite and above 0, not %v", route.Weight)
	}
	seen := make(map[int64]bool, len(route.Hits))
	for _, hit := range route.Hits {
		switch {
		case !finite(hit.Score):
			return fmt.Errorf("row %d has the score %v", hit.RowID, hit.Score)
		case seen[hit.RowID]:
			return fmt.Errorf("row %d is listed twice", hit.RowID)
		}
		seen[hit.RowID] = true
	}
	return nil
}

// CompareHits orders hits as searches do: the higher score first, and then the lower id.
func CompareHits(a, b Hit) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.RowID, b.RowID))
}
