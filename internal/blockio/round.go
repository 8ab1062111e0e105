package blockio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/cache"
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
)

// A request is one block of a round.
type request struct {
	Block
	decode Decoder
	value  any
	size   int
	flight *cache.Flight // if another search is reading it
}

// fetch fills in the requests' values. It reads the blocks that no other search
// is reading, then waits for the rest. If the other search fails or is
// cancelled, this one reads those blocks itself.
func (r *Reader) fetch(ctx context.Context, requests []request) error {
	slices.SortFunc(requests, func(a, b request) int { return cmp.Compare(a.Offset, b.Offset) })
	for again := true; again; {
		mine := make([]*request, 0, len(requests))
		for i := range requests {
			if q := &requests[i]; q.value == nil {
				if q.value, q.flight = r.cache.Claim(r.key(q.Offset)); q.value == nil && q.flight == nil {
					mine = append(mine, q)
				} else {
					r.hits.Add(1)
				}
			}
		}
		err := r.readRound(ctx, mine)
		again = false
		for i := 0; i < len(requests) && err == nil; i++ {
			if q := &requests[i]; q.value == nil {
				q.value, err = q.flight.Wait(ctx)
				again, q.size = again || q.value == nil, int(q.Size)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readRound reads claimed blocks, which are in file order, and settles them.
func (r *Reader) readRound(ctx context.Context, requests []*request) error {
	if len(requests) == 0 {
		return nil
	}
	defer func() {
		for _, q := range requests {
			r.cache.Settle(r.key(q.Offset), q.value, q.size)
		}
	}()
	r.misses.Add(int64(len(requests)))
	var reads [][]*request
	for rest := requests; len(rest) > 0; {
		n := r.joinable(rest)
		reads, rest = append(reads, rest[:n]), rest[n:]
	}
	return r.source.round(ctx, len(reads), func(ctx context.Context, i int) error { return r.readJoined(ctx, reads[i]) })
}

// joinable returns how many of the first requests one read should serve.
func (r *Reader) joinable(requests []*request) int {
	gap := int64(localGap)
	if r.source.distant() {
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
	start, end := requests[0].Offset, requests[len(requests)-1].End()
	if end-start > maxRead {
		if err := r.source.reaches(ctx, end); err != nil {
			return err
		}
	}
	buf := borrowBuffer(int(end - start))
	defer returnBuffer(buf)
	if err := archive.ReadFull(ctx, &r.source, *buf, start); err != nil {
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

// place adds to err the section and offset of the block that caused it.
func (r *Reader) place(b Block, err error) error {
	var name string
	for _, s := range r.Sections {
		if s.Offset <= b.Offset {
			name = s.Name
		}
	}
	return fmt.Errorf("%w (section %q, block at byte %d)", err, name, b.Offset)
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
