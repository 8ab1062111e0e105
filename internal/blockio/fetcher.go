package blockio

import "context"

const (
	// maxRound is how many bytes a search may want ahead of need at one time.
	maxRound = 32 << 20
	// maxHeld bounds the decoded bytes that a Fetcher keeps beside the cache.
	maxHeld = 128 << 20
)

// A Decoder checks a block's content and turns it into the value to cache,
// whose size in bytes it also returns. The data is only lent to it, and the
// value must never change.
type Decoder func(data []byte) (value any, size int, err error)

// A Fetcher gets the blocks that one search needs. The search says which
// blocks it will Want; when it first has to Load one, all of them are read in
// one round. They then stay at hand even if the cache is too small for them.
//
// The first failure sticks: nothing is read from then on, and Err gives the
// cause. Inner loops can so treat a failure as the end of their data.
type Fetcher struct {
	ctx    context.Context
	done   <-chan struct{}
	reader *Reader
	err    error
	hits   int64

	wanted      []request
	wantedBytes int64
	held        map[int64]any // by offset; nil for a block that is only wanted
	heldBytes   int64
}

// Begin readies f for a search of r.
func (f *Fetcher) Begin(ctx context.Context, r *Reader) {
	f.ctx, f.done, f.reader, f.err = ctx, ctx.Done(), r, nil
}

// End lets go of all that f holds, and returns Err.
func (f *Fetcher) End() error {
	err := f.err
	f.reader.hits.Add(f.hits)
	clear(f.wanted)
	if len(f.held) > 64 { // a large map is slow to clear for ever after
		f.held = nil
	}
	clear(f.held)
	*f = Fetcher{wanted: f.wanted[:0], held: f.held}
	return err
}

// Err returns the first failure.
func (f *Fetcher) Err() error { return f.err }

// Fail records err, unless a failure came before it.
func (f *Fetcher) Fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

// Stopped reports whether something has failed or the context has ended.
func (f *Fetcher) Stopped() bool {
	if f.done != nil && f.err == nil {
		f.err = f.ctx.Err()
	}
	return f.err != nil
}

// Distant reports whether a round costs so much that blocks which might be
// needed are worth fetching early.
func (f *Fetcher) Distant() bool { return f.reader.source.distant() }

// Cached returns the value kept for an offset, or nil. Callers try it first, so
// that a hit does not pay for making a Decoder.
func Cached[T any](f *Fetcher, offset int64) *T {
	if len(f.held) > 0 {
		if held, ok := f.held[offset].(*T); ok {
			return held // it was counted when it was fetched
		}
	}
	typed, ok := f.reader.cache.Get(f.reader.key(offset)).(*T)
	if ok {
		f.hits++
	}
	return typed
}

// Keep caches a value that was made from the bytes at offset, which lie inside
// a block that has passed its checksum.
func (f *Fetcher) Keep(offset int64, value any, size int) {
	f.reader.cache.Put(f.reader.key(offset), value, size)
}

// Want adds a block to the next round, and reports whether there was room.
// There always is for the first.
func (f *Fetcher) Want(b Block, decode Decoder) bool {
	if len(f.wanted) > 0 && b.Size > f.reader.round-f.wantedBytes {
		return false
	}
	f.enqueue(b, decode)
	return true
}

func (f *Fetcher) enqueue(b Block, decode Decoder) {
	if _, known := f.held[b.Offset]; known {
		return
	}
	if b.Offset < 0 || b.Size < ChecksumSize || b.Size > maxBlock || b.Offset > f.reader.Size()-b.Size {
		f.Fail(Corruptf("a block of %d bytes at %d is out of range", b.Size, b.Offset))
		return
	}
	if f.held == nil {
		f.held = make(map[int64]any)
	}
	f.held[b.Offset] = nil
	f.wanted = append(f.wanted, request{Block: b, decode: decode})
	f.wantedBytes += b.Size
}

// Load returns a block's value, reading it along with all that is wanted.
func Load[T any](f *Fetcher, b Block, decode Decoder) *T {
	if f.held[b.Offset] == nil {
		f.enqueue(b, decode)
		f.Flush()
	}
	typed, ok := f.held[b.Offset].(*T)
	if !ok && f.err == nil {
		f.Fail(Corruptf("the block at %d is used as two different things", b.Offset))
	}
	return typed
}

// Flush reads all that is wanted.
func (f *Fetcher) Flush() {
	if len(f.wanted) == 0 || f.Stopped() {
		return
	}
	if f.heldBytes > min(maxHeld, max(f.reader.round, f.reader.cache.Limit())) {
		f.held, f.heldBytes = make(map[int64]any), 0
	}
	f.Fail(f.reader.fetch(f.ctx, f.wanted))
	for i := range f.wanted {
		f.held[f.wanted[i].Offset] = f.wanted[i].value
		f.heldBytes += int64(f.wanted[i].size)
	}
	clear(f.wanted)
	f.wanted, f.wantedBytes = f.wanted[:0], 0
}
