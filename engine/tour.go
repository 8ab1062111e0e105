package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"golang.org/x/sync/errgroup"

	"github.com/tarn/tarn/bm25"
	"github.com/tarn/tarn/query"
)

// A tour is one call's visits to shards. With shared statistics it visits each more than
// once, and keeps them open in between if they are few enough.
type tour struct {
	*Shards
	mu      sync.Mutex
	visited map[int]visit
	// first is the first shard opened, whose options the others need to share statistics.
	first     *Reader
	firstName string
}

type visit struct {
	reader   *Reader // if it is still open
	release  func()
	identity [16]byte
}

func (s *Shards) newTour() *tour { return &tour{Shards: s, visited: make(map[int]visit)} }

func (t *tour) end() {
	for _, v := range t.visited {
		if v.reader != nil {
			v.release()
		}
	}
}

// each calls do for some shards, in parallel, until one fails.
func (t *tour) each(ctx context.Context, shards []int, do func(ctx context.Context, i int, r *Reader) error) error {
	if len(shards) == 1 || t.opts.Parallel == 1 {
		for _, i := range shards {
			if err := t.visit(ctx, i, do); err != nil {
				return err
			}
		}
		return nil
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(t.opts.Parallel)
	for _, i := range shards {
		if groupCtx.Err() == nil {
			group.Go(func() error { return t.visit(groupCtx, i, do) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (t *tour) visit(ctx context.Context, i int, do func(ctx context.Context, i int, r *Reader) error) error {
	t.mu.Lock()
	r := t.visited[i].reader
	t.mu.Unlock()
	var err error
	if r == nil {
		var release func()
		if r, release, err = t.Reader(ctx, i); err != nil {
			return err
		}
		keep := t.opts.SharedStatistics && len(t.byID) <= t.opts.Parallel
		if !keep {
			defer release()
		}
		if t.opts.SharedStatistics {
			err = t.admit(i, r, release, keep)
		}
	}
	if err == nil {
		err = do(ctx, i, r)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", t.shards[i].Name, err)
	}
	return nil
}

// admit checks that a shard can share statistics, and is what it was on any earlier visit.
func (t *tour) admit(i int, r *Reader, release func(), keep bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	before, again := t.visited[i]
	v := visit{identity: r.segment.Archive.Identity}
	if keep {
		v.reader, v.release = r, release
	}
	if t.visited[i] = v; t.first == nil {
		t.first, t.firstName = r, t.shards[i].Name
	}
	switch {
	case again && before.identity != v.identity:
		return errors.New("it was replaced during the search")
	case again || r == t.first:
	default:
		if err := sameOptions(r.Options(), t.first.Options()); err != nil {
			return fmt.Errorf("it cannot share statistics with %s: %w", t.firstName, err)
		}
	}
	return nil
}

// statistics gathers those of a query, if the shards share them. Otherwise it returns nil.
func (t *tour) statistics(ctx context.Context, q query.Query) (*bm25.Statistics, error) {
	if err := query.Validate(q); err != nil || !t.opts.SharedStatistics || len(t.byID) < 2 {
		return nil, err
	}
	statistics := bm25.NewStatistics(q)
	if bm25.Expands(q) {
		err := t.each(ctx, t.byID, func(ctx context.Context, _ int, r *Reader) error { return statistics.Nominate(ctx, r.segment) })
		if err != nil {
			return nil, err
		}
	}
	return statistics, t.each(ctx, t.byID, func(ctx context.Context, _ int, r *Reader) error { return statistics.Count(ctx, r.segment) })
}

// search calls do for each shard that the filters leave any row of, with the request in
// that shard's own ids. It calls the function that do returns while no other runs.
func (s *Shards) search(ctx context.Context, global bm25.Request, do func(context.Context, *Shard, *Reader, *bm25.Request) (func(), error)) error {
	t := s.newTour()
	defer t.end()
	var err error
	if global.Statistics, err = t.statistics(ctx, global.Query); err != nil {
		return err
	}
	var wanted []int
	for _, i := range s.byID {
		if s.shards[i].mayAllow(global.Allowed) {
			wanted = append(wanted, i)
		}
	}
	var mu sync.Mutex
	return t.each(ctx, wanted, func(ctx context.Context, i int, r *Reader) error {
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
	if allowed == nil {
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
