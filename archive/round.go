package archive

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

const (
	// Blocks this near each other are read together: the bytes between them
	// cost less than a second system call, or a second request.
	localGap   = 4 << 10
	distantGap = 64 << 10
	// maxRead is where joining stops, so that a remote round runs in parallel.
	maxRead = 4 << 20
	// maxBlock is the largest block that a writer makes, with room to spare.
	maxBlock = 1 << 30
	// maxParallelReads bounds one round's requests to a remote source.
	maxParallelReads = 128
)

// A request is one block of a round.
type request struct {
	Block
	decode Decoder
	value  any
	size   int
}

// parallel reports whether reads wait long enough to be worth a goroutine each.
func (r *Reader) parallel() bool { return r.remote != nil || r.slow.Load() }

// distant reports whether the number of reads counts for more than their size.
func (r *Reader) distant() bool { return r.parallel() || r.exact }

// fetch fills in the requests' values. It reads the blocks that no other search
// is reading, then waits for the rest. If the other search fails or is
// cancelled, this one reads those blocks itself.
func (r *Reader) fetch(ctx context.Context, requests []request) error {
	slices.SortFunc(requests, func(a, b request) int { return cmp.Compare(a.Offset, b.Offset) })
	for {
		mine := make([]*request, 0, len(requests))
		var others []<-chan struct{}
		for i := range requests {
			q := &requests[i]
			if q.value != nil {
				continue
			}
			value, done := r.cache.claim(blockKey{r.id, q.Offset})
			switch {
			case value != nil:
				q.value = value
				r.hits.Add(1)
			case done != nil:
				others = append(others, done)
			default:
				mine = append(mine, q)
			}
		}
		if err := r.readRound(ctx, mine); err != nil || len(others) == 0 {
			return err
		}
		for _, done := range others {
			select {
			case <-done:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

// readRound reads claimed blocks, which are in file order, and settles them.
func (r *Reader) readRound(ctx context.Context, requests []*request) error {
	if len(requests) == 0 {
		return nil
	}
	defer func() {
		for _, q := range requests {
			r.cache.settle(blockKey{r.id, q.Offset}, q.value, q.size)
		}
	}()
	r.rounds.Add(1)
	r.misses.Add(int64(len(requests)))
	if !r.parallel() {
		for rest := requests; len(rest) > 0; {
			n := r.joinable(rest)
			if err := r.readJoined(ctx, rest[:n]); err != nil {
				return err
			}
			rest = rest[n:]
		}
		return nil
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(maxParallelReads)
	for rest := requests; len(rest) > 0; {
		joined := rest[:r.joinable(rest)]
		group.Go(func() error { return r.readJoined(groupCtx, joined) })
		rest = rest[len(joined):]
	}
	return group.Wait()
}

// joinable returns how many of the first requests one read should serve.
func (r *Reader) joinable(requests []*request) int {
	gap := int64(localGap)
	if r.distant() {
		gap = distantGap
	}
	n := 1
	for ; n < len(requests); n++ {
		next, end := requests[n], requests[n-1].End()
		if next.Offset < end || next.Offset > end+gap || next.End()-requests[0].Offset > maxRead {
			break
		}
	}
	return n
}

func (r *Reader) readJoined(ctx context.Context, requests []*request) error {
	start := requests[0].Offset
	buf := borrowBuffer(int(requests[len(requests)-1].End() - start))
	defer returnBuffer(buf)
	if err := r.readFull(ctx, *buf, start); err != nil {
		return err
	}
	for _, q := range requests {
		data, ok := unseal((*buf)[q.Offset-start:][:q.Size])
		if !ok {
			return r.place(q.Block, Corruptf("checksum mismatch"))
		}
		value, size, err := q.decode(data)
		if err != nil {
			return r.place(q.Block, err)
		}
		q.value, q.size = value, size
	}
	return nil
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func borrowBuffer(size int) *[]byte {
	buf := buffers.Get().(*[]byte)
	*buf = slices.Grow((*buf)[:0], size)[:size]
	return buf
}

func returnBuffer(buf *[]byte) {
	if cap(*buf) <= 2*maxRead {
		buffers.Put(buf)
	}
}
