package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/parallel"
)

// A visit is a shard while one call has a reader of it.
type visit struct {
	*Reader
	shards *Shards
	shard  int
	source io.ReaderAt // while the visit has one open
}

func (s *Shards) visit(ctx context.Context, i int) (_ *visit, err error) {
	shard := &s.shards[i]
	v := &visit{Reader: shard.Reader, shards: s, shard: i}
	if v.Reader != nil {
		return v, nil
	}
	defer func() {
		if v.Reader == nil {
			v.close()
		}
	}()
	src, err := v.open(ctx)
	if err != nil {
		return nil, err
	}
	r, err := reopen(ctx, src, ReaderOptions{Cache: s.opts.Cache, ExactReads: s.opts.ExactReads}, s.conversion(i))
	if err != nil {
		return nil, err
	}
	if err := shard.checkIDs(r); err != nil {
		return nil, err
	}
	s.keepConversion(i, r.segment.Archive.Oversized())
	v.Reader = r
	return v, nil
}

func (s *Shards) conversion(i int) *blockio.Conversion {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conversions[i]
}

// keepConversion replaces a shard's with another or nil. No more are kept than a search may have open.
func (s *Shards) keepConversion(i int, c *blockio.Conversion) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.conversions, i); c != nil && len(s.conversions) < s.opts.Parallel {
		s.conversions[i] = c
	}
}

func (v *visit) open(ctx context.Context) (io.ReaderAt, error) {
	src, err := v.shards.shards[v.shard].Open(ctx)
	if err == nil {
		v.source = src
	}
	return src, err
}

func (v *visit) close() {
	if closer, ok := v.source.(io.Closer); ok {
		_ = closer.Close() // it was only read
	}
	v.source = nil
}

// pause closes the source until a read needs it.
func (v *visit) pause(ctx context.Context) {
	if v.source != nil {
		v.close()
		v.segment.Archive.Suspend(ctx, v.open)
	}
}

func (v *visit) end() {
	v.close()
	if s := v.shards; s.shards[v.shard].Reader == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.stats[v.shard].Add(v.Stats())
	}
}

// A tour is one call's visits to shards. With shared statistics it comes to each more than
// once, and keeps their readers in between. Their sources stay open only if they are few enough.
type tour struct {
	*Shards
	// ctx ends with the tour or its first failure. Sources are opened with it, and may keep it.
	ctx    context.Context
	cancel context.CancelFunc

	mu         sync.Mutex
	err        error
	visits     map[int]*visit
	identities map[int][16]byte
	first      *visit // whose options the others need to share statistics
}

func (s *Shards) newTour(ctx context.Context) *tour {
	t := &tour{Shards: s, visits: make(map[int]*visit), identities: make(map[int][16]byte)}
	t.ctx, t.cancel = context.WithCancel(ctx)
	return t
}

func (t *tour) end() {
	for _, v := range t.visits {
		v.end()
	}
	t.cancel()
}

// each calls do for some shards, in parallel, until one fails.
func (t *tour) each(shards []int, do func(ctx context.Context, i int, r *Reader) error) error {
	one := func(_ context.Context, n int) error {
		err := t.at(shards[n], do)
		if err == nil {
			return nil
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.err == nil {
			t.err = fmt.Errorf("%s: %w", t.shards[shards[n]].Name, err)
			t.cancel()
		}
		return t.err
	}
	if len(shards) > 1 && t.opts.Parallel > 1 {
		err := parallel.Each(t.ctx, len(shards), t.opts.Parallel, one)
		return cmp.Or(t.err, err) // Each may meet the cancellation before its cause
	}
	for n := range shards {
		if err := one(t.ctx, n); err != nil {
			return err
		}
	}
	return t.ctx.Err()
}

func (t *tour) at(i int, do func(ctx context.Context, i int, r *Reader) error) (err error) {
	t.mu.Lock()
	v := t.visits[i]
	delete(t.visits, i)
	t.mu.Unlock()
	fresh := v == nil
	if fresh {
		if v, err = t.visit(t.ctx, i); err != nil {
			return err
		}
	}
	defer t.leave(v)
	if fresh && t.opts.SharedStatistics {
		if err := t.admit(v); err != nil {
			return err
		}
	}
	return do(t.ctx, i, v.Reader)
}

func (t *tour) leave(v *visit) {
	// The reader of a foreign archive holds all of it, so only the cache may keep many.
	many := len(t.byID) > t.opts.Parallel
	if !t.opts.SharedStatistics || many && v.segment.Archive.Foreign() != nil {
		v.end()
		return
	}
	if many {
		v.pause(t.ctx)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.visits[v.shard] = v
}

// admit checks that a shard can share statistics, and is what it was on any earlier visit.
func (t *tour) admit(v *visit) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	identity := v.segment.Archive.Identity
	if before, again := t.identities[v.shard]; again && before != identity {
		return blockio.ErrReplaced
	}
	if t.identities[v.shard] = identity; t.first == nil {
		t.first = v
	} else if err := sameOptions(v.Options(), t.first.Options()); err != nil {
		return fmt.Errorf("it cannot share statistics with %s: %w", t.shards[t.first.shard].Name, err)
	}
	return nil
}
