package vector

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// DefaultLimit is how many hits a search returns unless it is told.
const DefaultLimit = 10

// A Hit is a row and its score. It converts to an engine.Hit.
type Hit struct {
	RowID int64
	Score float32
}

// SearchOptions say which rows to find, and how hard to look.
type SearchOptions struct {
	// Limit is the most hits to return. Zero means DefaultLimit.
	Limit int
	// Probes, Paimon's nprobe, is how many lists to search: more are slower, and miss less.
	// Zero means 4 times the square root of the number of lists, and more in proportion if the
	// filters leave out rows. Either way, a search goes on until it has Limit hits or no lists.
	Probes int
	// PreFilter, if not nil, has the only rows that may be hits. Those in Deleted may not.
	PreFilter, Deleted *roaring64.Bitmap
}

// probes returns how many lists to start with.
func (o *SearchOptions) probes(info Info) int {
	if o.Probes > 0 {
		return min(o.Probes, info.Lists)
	}
	rows := float64(info.Rows)
	allowed := rows
	if o.Deleted != nil {
		allowed -= float64(o.Deleted.GetCardinality())
	}
	if o.PreFilter != nil {
		allowed = min(allowed, float64(o.PreFilter.GetCardinality()))
	}
	lists := float64(info.Lists)
	return int(min(math.Ceil(4*math.Sqrt(lists)*rows/max(allowed, 1)), lists))
}

// A search looks for what is nearest to a query: rows, or centroids. Its memory is reused.
type search struct {
	filter
	query, spare []float32 // The query is normalized and rotated as the rows are.
	best         top
	lists        []list
	doubtful     []candidate
	tables       pqTables

	// These are for the scan of one list.
	weights []byte
	sums    []uint16
	rough   []float32
	near    []int32

	skimming skimming
}

// atMost returns the rows, of so many, whose rough distance is not above a limit.
func (s *search) atMost(limit float32, rows int) []int32 {
	s.near = resize(s.near, len(s.rough))
	near := s.near[:atMost(s.near, s.rough, limit)]
	for len(near) > 0 && int(near[len(near)-1]) >= rows { // a spare lane
		near = near[:len(near)-1]
	}
	return near
}

// A query takes one search for its rows, and one for the centroids of the lists to probe.
type searchPair struct{ rows, centroids search }

var searches = sync.Pool{New: func() any { return new(searchPair) }}

// Search returns the rows nearest to a query, the best first. Of equal scores the lower id
// comes first.
func (r *Reader) Search(ctx context.Context, query []float32, opts SearchOptions) ([]Hit, error) {
	if opts.Limit < 0 || opts.Probes < 0 {
		return nil, fmt.Errorf("vector: the limit (%d) and the probes (%d) cannot be negative", opts.Limit, opts.Probes)
	}
	if err := checkVector(query, r.info.Dimension); err != nil {
		return nil, fmt.Errorf("vector: the query: %w", err)
	}
	if r.info.Rows == 0 || opts.PreFilter != nil && opts.PreFilter.IsEmpty() {
		return nil, nil
	}
	pair := searches.Get().(*searchPair)
	s := &pair.rows
	defer func() {
		s.only, s.deleted = nil, nil
		searches.Put(pair)
	}()
	probes, rows := opts.probes(r.info), float64(r.info.Rows)
	s.reset(opts, rows*float64(probes)/float64(r.info.Lists), rows)
	s.begin(query, cmp.Or(opts.Limit, DefaultLimit))
	if err := r.transform(s); err != nil {
		return nil, err
	}
	for done, n := 0, probes; done < n && !s.best.full(); done, n = n, min(2*n, r.info.Lists) {
		if err := s.probe(ctx, r, r.nearestLists(&pair.centroids, s.query, n)[done:]); err != nil {
			return nil, err
		}
	}
	hits := make([]Hit, len(s.best.heap))
	for i, n := range s.best.heap {
		hits[i] = Hit{n.id, r.info.Metric.score(n.distance)}
	}
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.RowID, b.RowID)) })
	return hits, nil
}

func (s *search) begin(query []float32, limit int) {
	s.query, s.tables.ready = append(s.query[:0], query...), false
	s.spare = resize(s.spare, roundUp(len(query), lanes))[:len(query)]
	s.best.reset(limit)
}

// transform does to a search's query what was done to the rows.
func (h *head) transform(s *search) error {
	if h.info.Metric == Cosine {
		normalize(s.query)
	}
	if h.rotation != nil {
		blockDots(s.query, h.rotation, s.spare[:roundUp(len(s.query), lanes)])
		copy(s.query, s.spare)
		// A rotation keeps lengths. Past twice the longest query's, distances could overflow.
		if length(s.query) > 2*MaxValue*sqrt(float32(len(s.query))) {
			return corruptf("its rotation stretches the query")
		}
	}
	return nil
}

// nearestLists returns n lists, the nearest first, in the memory of s.
func (h *head) nearestLists(s *search, query []float32, n int) []neighbour {
	s.begin(query, n)
	h.centroids.scan(s)
	s.settle()
	return s.best.sorted()
}

// probe scans some lists.
func (s *search) probe(ctx context.Context, r *Reader, probes []neighbour) error {
	s.lists = resize(s.lists, len(probes))
	defer clear(s.lists) // or the pool would keep what the cache has let go
	for len(probes) > 0 {
		n, err := r.load(ctx, probes, s.lists)
		if err != nil {
			return err
		}
		if n == 0 {
			if err := r.skim(ctx, s, int(probes[0].id)); err != nil {
				return err
			}
			probes = probes[1:]
		}
		for _, l := range s.lists[:n] {
			if l != nil && ctx.Err() == nil {
				l.scan(s)
			}
		}
		s.settle()
		probes = probes[n:]
	}
	return ctx.Err()
}
