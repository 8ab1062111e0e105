package blockio

import (
	"bytes"
	"context"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/cache"
)

const (
	// foreignStart holds the header of a foreign archive of a dozen segments.
	foreignStart = 8 << 10
	// convertedOffset keys a converted archive in the cache. No block has it.
	convertedOffset = -1
)

// A Foreign is an archive of Paimon's native engine. This package reads its
// bytes and caches what they convert to, but does not understand them.
type Foreign struct {
	// Start has the file's first bytes, which Open has read already.
	Start []byte

	source *source
	cache  *cache.Table
	result *Conversion // once it is open
}

// A Conversion is the archive that a foreign one was converted to.
type Conversion struct {
	key  cache.Key
	data []byte
}

// A ForeignError is what Open returns for a foreign archive. It wraps ErrFormat.
type ForeignError struct {
	Archive *Foreign
}

func (e *ForeignError) Error() string {
	return archive.ErrFormat.Error() + ", but one of Paimon's native engine"
}

func (e *ForeignError) Unwrap() error { return archive.ErrFormat }

// newForeign takes over from a reader that found no head.
func newForeign(r *Reader, start []byte) *Foreign {
	return &Foreign{Start: bytes.Clone(start[:min(len(start), foreignStart)]), source: &r.source, cache: r.cache}
}

// Read reads ranges of the file in one round. The caller must have bounded their sizes.
func (f *Foreign) Read(ctx context.Context, ranges ...archive.Section) ([][]byte, error) {
	data := make([][]byte, len(ranges))
	return data, f.source.round(ctx, len(ranges), func(ctx context.Context, i int) error {
		data[i] = make([]byte, ranges[i].Size)
		return archive.ReadFull(ctx, f.source, data[i], ranges[i].Offset)
	})
}

// Open opens the archive that convert writes, and keeps it whole in the cache
// under a hash of identity. It calls convert only if the cache has no such
// archive, nobody else is making it, and earlier is nil or of another identity.
func (f *Foreign) Open(ctx context.Context, identity []byte, earlier *Conversion, convert func(io.Writer) error) (*Reader, error) {
	key := cache.Key{File: xxh3.Hash128(identity), Offset: convertedOffset}
	if f.result = earlier; earlier == nil || earlier.key != key {
		data, err := f.converted(ctx, key, convert)
		if err != nil {
			return nil, err
		}
		f.result = &Conversion{key, data}
	}
	r, err := Open(ctx, bytes.NewReader(f.result.data), Options{Cache: (*archive.Cache)(f.cache)})
	if err != nil {
		return nil, err
	}
	r.foreign = f
	return r, nil
}

func (f *Foreign) converted(ctx context.Context, key cache.Key, convert func(io.Writer) error) ([]byte, error) {
	value, flight := f.cache.Claim(key)
	for flight != nil {
		made, err := flight.Wait(ctx)
		if err != nil {
			return nil, err
		}
		if value, flight = made, nil; made == nil {
			value, flight = f.cache.Claim(key)
		}
	}
	if value != nil {
		return value.([]byte), nil
	}

	var data []byte
	defer func() { f.cache.Settle(key, value, len(data)) }()
	var out pieces
	if err := convert(&out); err != nil {
		return nil, err
	}
	data = bytes.Join(out, nil)
	value = data
	return data, nil
}

// pieces gathers writes to be joined, so that the whole has no spare room.
type pieces [][]byte

func (p *pieces) Write(data []byte) (int, error) {
	*p = append(*p, bytes.Clone(data))
	return len(data), nil
}

// Foreign returns the archive that r's was converted from, or nil.
func (r *Reader) Foreign() *Foreign { return r.foreign }

// Oversized returns the conversion that r reads, if it is too large to stay in the cache
// beside the blocks that are decoded from it. Otherwise it returns nil.
func (r *Reader) Oversized() *Conversion {
	if r.foreign == nil || r.Size() <= r.cache.Limit()/2 {
		return nil
	}
	return r.foreign.result
}
