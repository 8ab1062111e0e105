package blockio

import (
	"bytes"
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/cache"
	"github.com/tarn/tarn/internal/wire"
)

// A source with exact reads has to be asked for the head's size before the head. That first
// answer also has the size and some of the hash of the first section, which follows the head.
// So the second read can bring the section too, if the cache has not seen it before.
const (
	// maxEager bounds the bytes that are read for a search which may never come.
	maxEager = 512 << 10
	// seenOffset keys the note that a file has been opened. No block has it.
	seenOffset = -2
)

// readEagerly extends buf, which has the file's first bytes, to the end of the first section
// if that is worthwhile. The sizes that it goes by are unchecked, so it trusts them for nothing else.
func (r *Reader) readEagerly(ctx context.Context, buf *[]byte) error {
	const headStart, frameSize = 20, 4 + 8 // see package archive
	start := *buf
	if len(start) < exactHeadGuess || string(start[8:12]) != "tarn" {
		return nil
	}
	in := wire.Reader{Rest: start[headStart:]}
	headSize, _, name, size := binary.BigEndian.Uint64(start[headStart-8:]), in.Int(math.MaxInt32), in.Bytes(), in.Int(maxEager)
	end := headStart + int(min(headSize, maxEager)) + frameSize + len(name) + size
	seen := cache.Key{File: xxh3.Hash128(start), Offset: seenOffset}
	if in.Bad || end <= len(start) || int64(end) > min(maxEager, r.cache.Limit()/16) || r.cache.Get(seen) != nil {
		return nil
	}
	r.cache.Put(seen, true, 0)
	*buf = slices.Grow(start, end-len(start))[:end]
	r.eager = buf
	return archive.ReadFull(ctx, &r.source, (*buf)[len(start):], int64(len(start)))
}

// Absorb follows an Open with the option Eager. If the first section was read, it puts in the
// cache those of its blocks that want asks for.
func (r *Reader) Absorb(ctx context.Context, want func(*Fetcher)) error {
	if r.eager == nil {
		return nil
	}
	var f Fetcher
	f.Begin(ctx, &Reader{Head: r.Head, source: source{file: bytes.NewReader(*r.eager)}, cache: r.cache, id: r.id, round: r.round})
	want(&f)
	f.Flush()
	returnBuffer(r.eager)
	r.eager = nil
	return f.End()
}
