package oracle

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/query"
)

// Hit is a row that matches.
type Hit struct {
	RowID int64
	Score float32
}

// AnyHit lets the engine's hits stand beside the oracle's, with no import between them.
type AnyHit interface {
	~struct {
		RowID int64
		Score float32
	}
}

// Rank returns every row that matches q, best first, and among equals by id.
func (x *Index) Rank(q query.Query) ([]Hit, error) {
	if err := query.Validate(q); err != nil {
		return nil, err
	}
	all, err := x.evaluate(q)
	if err != nil {
		return nil, err
	}
	var hits []Hit
	for document, score := range all {
		if score != noMatch {
			hits = append(hits, Hit{x.rows[document].ID, float32(score)})
		}
	}
	slices.SortFunc(hits, byRank)
	return hits, nil
}

func byRank(a, b Hit) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	return cmp.Compare(a.RowID, b.RowID)
}

// Select returns what a filter, deletions and a least score leave of a ranking. Each may be nil.
func Select[H AnyHit](ranking []H, allowed, deleted *roaring64.Bitmap, minScore *float32) []H {
	var kept []H
	for _, h := range ranking {
		hit := Hit(h)
		switch {
		case allowed != nil && !allowed.Contains(uint64(hit.RowID)):
		case deleted != nil && deleted.Contains(uint64(hit.RowID)):
		case minScore != nil && hit.Score <= *minScore:
		default:
			kept = append(kept, h)
		}
	}
	return kept
}

// Close reports whether two scores are within 1e-5 of each other, relatively.
func Close(a, b float32) bool {
	return a == b || math.Abs(float64(a)-float64(b)) <= 1e-5*float64(min(a, b))
}

// Compare returns an error unless got is the first limit hits of a ranking. Scores have
// to be [Close], rows with close scores may swap, and got has to be in order by its own scores.
func Compare[H AnyHit](got []H, ranking []Hit, limit int) error {
	if want := min(limit, len(ranking)); len(got) != want {
		return fmt.Errorf("got %d hits, want %d:\n got %v\nwant %v", len(got), want, got[:min(len(got), 10)], ranking[:min(want, 10)])
	}
	// The rows that are not at their own rank, which have to be found elsewhere.
	displaced := map[int64]float32{}
	for i, want := range ranking {
		if i >= len(got) || Hit(got[i]).RowID != want.RowID {
			displaced[want.RowID] = want.Score
		}
	}
	for i, h := range got {
		hit, want := Hit(h), ranking[i]
		if i > 0 && byRank(Hit(got[i-1]), hit) >= 0 {
			return fmt.Errorf("hit %d, %v, is out of order after %v", i, hit, got[i-1])
		}
		if !Close(hit.Score, want.Score) {
			return fmt.Errorf("hit %d is %v, want %v", i, hit, want)
		}
		if hit.RowID == want.RowID {
			continue
		}
		if score, ok := displaced[hit.RowID]; !ok {
			return fmt.Errorf("hit %d is %v, which does not match or is repeated; want %v", i, hit, want)
		} else if !Close(hit.Score, score) {
			return fmt.Errorf("hit %d is %v, but that row scores %v", i, hit, score)
		}
		delete(displaced, hit.RowID)
	}
	return nil
}
