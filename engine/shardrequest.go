package engine

import (
	"context"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/bm25"
	"github.com/tarn/tarn/internal/idset"
	"github.com/tarn/tarn/query"
)

// statistics gathers those of a query, if the shards share them. Otherwise it returns nil.
func (t *tour) statistics(q query.Query) (*bm25.Statistics, error) {
	if err := query.Validate(q); err != nil || !t.opts.SharedStatistics || len(t.byID) < 2 {
		return nil, err
	}
	statistics := bm25.NewStatistics(q)
	if bm25.Expands(q) {
		err := t.each(t.byID, func(ctx context.Context, _ int, r *Reader) error { return statistics.Nominate(ctx, r.segment) })
		if err != nil {
			return nil, err
		}
	}
	return statistics, t.each(t.byID, func(ctx context.Context, _ int, r *Reader) error { return statistics.Count(ctx, r.segment) })
}

// search calls do for each shard that the filters leave any row of, with the request in
// that shard's own ids. It calls the function that do returns while no other runs.
func (s *Shards) search(ctx context.Context, global bm25.Request, do func(context.Context, *Shard, *Reader, *bm25.Request) (func(), error)) error {
	t := s.newTour(ctx)
	defer t.end()
	var err error
	if global.Statistics, err = t.statistics(global.Query); err != nil {
		return err
	}
	var wanted []int
	for _, i := range s.byID {
		if s.shards[i].mayAllow(global.Allowed) {
			wanted = append(wanted, i)
		}
	}
	var mu sync.Mutex
	return t.each(wanted, func(ctx context.Context, i int, r *Reader) error {
		request := s.shards[i].request(global)
		join, err := do(ctx, &s.shards[i], r, &request)
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		if join(); global.Work != nil {
			global.Work.Add(*request.Work)
		}
		return nil
	})
}

// mayAllow reports whether a global filter and the shard's own could leave any of its rows.
func (shard *Shard) mayAllow(allowed *roaring64.Bitmap) bool {
	if shard.PreFilter != nil && shard.PreFilter.IsEmpty() {
		return false
	}
	if allowed == nil || shard.Last == 0 { // the range may have been left out, which opening finds
		return true
	}
	it := allowed.Iterator()
	it.AdvanceIfNeeded(uint64(shard.First))
	return it.HasNext() && it.PeekNext() <= uint64(shard.Last)
}

// request turns a request in global ids into one in the shard's own.
func (shard *Shard) request(r bm25.Request) bm25.Request {
	combine := func(global, own *roaring64.Bitmap, both func(a, b *roaring64.Bitmap) *roaring64.Bitmap) *roaring64.Bitmap {
		switch {
		case global == nil:
			return own
		case own == nil:
			return shard.own(global)
		}
		return both(shard.own(global), own)
	}
	r.Allowed, r.Deleted = combine(r.Allowed, shard.PreFilter, roaring64.And), combine(r.Deleted, shard.Deleted, roaring64.Or)
	if r.After != nil {
		r.After = &Hit{RowID: max(r.After.RowID, -1) - shard.Offset, Score: r.After.Score}
	}
	r.Work = new(Work)
	return r
}

// own returns those of some global ids that a shard covers, as its own ids.
func (shard *Shard) own(ids *roaring64.Bitmap) *roaring64.Bitmap {
	if ids == nil {
		return nil
	}
	return idset.Shift(idset.Clip(ids, max(shard.First, shard.Offset), shard.Last), -shard.Offset)
}
