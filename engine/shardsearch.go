package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/bm25"
	"github.com/tarn/tarn/internal/idset"
	"github.com/tarn/tarn/query"
)

// Search returns the best matches of all shards. What the first to finish have found lets
// the others skip more.
func (s *Shards) Search(ctx context.Context, q query.Query, opts SearchOptions) ([]Hit, error) {
	request, err := opts.request(q)
	if err != nil {
		return nil, err
	}
	request.Threshold = new(bm25.Threshold)
	var best []Hit
	sorted := true
	trim := func() {
		if !sorted {
			slices.SortFunc(best, CompareHits)
		}
		if sorted = true; len(best) >= request.Limit {
			best = best[:request.Limit]
			request.Threshold.Raise(best[len(best)-1].Score)
		}
	}
	err = s.search(ctx, request, func(ctx context.Context, shard *Shard, r *Reader, own *bm25.Request) (func(), error) {
		hits, err := bm25.Top(ctx, r.segment, own)
		for i := range hits {
			hits[i].RowID += shard.Offset
		}
		return func() {
			sorted = len(best) == 0 || sorted && len(hits) == 0
			// Sorting waits for a fair number of new hits, so that it is paid for by them.
			if best = append(best, hits...); len(best)-request.Limit >= request.Limit/4 || sorted {
				trim()
			}
		}, err
	})
	if err != nil {
		return nil, err
	}
	trim()
	return opts.finish(best), nil
}

// Count is Reader.Count for all shards.
func (s *Shards) Count(ctx context.Context, q query.Query, opts SearchOptions) (total int64, err error) {
	request, err := opts.request(q)
	if err == nil {
		err = s.search(ctx, request, func(ctx context.Context, _ *Shard, r *Reader, own *bm25.Request) (func(), error) {
			n, err := bm25.Count(ctx, r.segment, own)
			return func() { total += n }, err
		})
	}
	if err != nil {
		return 0, err
	}
	return total, nil
}

// Matches is Reader.Matches for all shards.
func (s *Shards) Matches(ctx context.Context, q query.Query, opts SearchOptions) (*roaring64.Bitmap, error) {
	all := roaring64.New()
	request, err := opts.request(q)
	if err == nil {
		err = s.search(ctx, request, func(ctx context.Context, shard *Shard, r *Reader, own *bm25.Request) (func(), error) {
			ids, err := bm25.Matches(ctx, r.segment, own)
			if err != nil {
				return nil, err
			}
			ids = idset.Shift(ids, shard.Offset)
			return func() { all.Or(ids) }, nil
		})
	}
	if err != nil {
		return nil, err
	}
	return all, nil
}

// Rows is Reader.Rows for rows of any shards, which are read in parallel.
func (s *Shards) Rows(ctx context.Context, ids ...int64) ([]Row, error) {
	places := make(map[int][]int) // by shard: which of the ids it has
	for at, id := range ids {
		i, ok := s.covering(id)
		if !ok {
			return nil, noRowError(id)
		}
		places[i] = append(places[i], at)
	}
	t, rows := s.newTour(ctx), make([]Row, len(ids))
	defer t.end()
	err := t.each(slices.Sorted(maps.Keys(places)), func(ctx context.Context, i int, r *Reader) error {
		var own []int64
		for _, at := range places[i] {
			own = append(own, ids[at]-s.shards[i].Offset)
		}
		found, err := r.Rows(ctx, own...)
		if missing, ok := errors.AsType[noRowError](err); ok {
			return missing + noRowError(s.shards[i].Offset)
		}
		for n, row := range found {
			rows[places[i][n]] = row
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// inShard runs a query on one shard, under the statistics that a search would have.
func (s *Shards) inShard(ctx context.Context, q query.Query, i int, do func(context.Context, *Reader, *bm25.Request) error) error {
	t := s.newTour(ctx)
	defer t.end()
	statistics, err := t.statistics(q)
	if err != nil {
		return err
	}
	return t.each([]int{i}, func(ctx context.Context, _ int, r *Reader) error {
		return do(ctx, r, &bm25.Request{Query: q, Statistics: statistics})
	})
}

// Explain is Reader.Explain for a row of any shard.
func (s *Shards) Explain(ctx context.Context, q query.Query, rowID int64) (e *Explanation, err error) {
	i, ok := s.covering(rowID)
	if !ok {
		return nil, query.Validate(q)
	}
	err = s.inShard(ctx, q, i, func(ctx context.Context, r *Reader, request *bm25.Request) (err error) {
		e, err = bm25.Explain(ctx, r.segment, request, rowID-s.shards[i].Offset)
		return err
	})
	return e, err
}

// Highlighter is Reader.Highlighter for the hits of all shards.
func (s *Shards) Highlighter(ctx context.Context, q query.Query) (h *Highlighter, err error) {
	if len(s.shards) == 0 {
		return nil, errors.New("there are no shards to say how text is analysed")
	}
	if s.opts.SharedStatistics || len(s.byID) == 0 {
		first := 0
		if len(s.byID) > 0 {
			first = s.byID[0]
		}
		err = s.inShard(ctx, q, first, func(ctx context.Context, r *Reader, request *bm25.Request) (err error) {
			h, err = bm25.NewHighlighter(ctx, r.segment, request)
			return err
		})
		return h, err
	}
	h = new(Highlighter)
	err = s.search(ctx, bm25.Request{Query: q}, func(ctx context.Context, _ *Shard, r *Reader, own *bm25.Request) (func(), error) {
		one, err := bm25.NewHighlighter(ctx, r.segment, own)
		return func() { bm25.JoinHighlighters(h, one) }, err
	})
	if err != nil {
		return nil, err
	}
	return h, nil
}
