package archive

import (
	"bytes"
	"context"
	"io"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"
)

const (
	// foreignMagic starts an archive of Paimon's native engine.
	foreignMagic = "PFTIDX01"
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

	file *Reader // with no head
}

// A ForeignError is what Open returns for a foreign archive. It wraps ErrFormat.
type ForeignError struct {
	Archive *Foreign
}

func (e *ForeignError) Error() string {
	return ErrFormat.Error() + ", but one of Paimon's native engine"
}

func (e *ForeignError) Unwrap() error { return ErrFormat }

func isForeign(start []byte) bool { return bytes.HasPrefix(start, []byte(foreignMagic)) }

// formatError explains a file that does not start as an archive does.
func (r *Reader) formatError(start []byte) error {
	if !isForeign(start) {
		return ErrFormat
	}
	return &ForeignError{&Foreign{Start: bytes.Clone(start[:min(len(start), foreignStart)]), file: r}}
}

// Read reads ranges of the file in one round. The caller must have bounded their sizes.
func (f *Foreign) Read(ctx context.Context, ranges ...Section) ([][]byte, error) {
	f.file.rounds.Add(1)
	data := make([][]byte, len(ranges))
	var group errgroup.Group
	for i, s := range ranges {
		data[i] = make([]byte, s.Size)
		read := func() error { return f.file.readFull(ctx, data[i], s.Offset) }
		if f.file.remote != nil {
			group.Go(read)
		} else if err := read(); err != nil {
			return nil, err
		}
	}
	return data, group.Wait()
}

// Open opens the archive that convert writes, and keeps it whole in the cache
// under a hash of identity. It calls convert only if the cache has no such
// archive and nobody else is making it.
func (f *Foreign) Open(ctx context.Context, identity []byte, convert func(io.Writer) error) (*Reader, error) {
	data, err := f.converted(ctx, blockKey{xxh3.Hash128(identity), convertedOffset}, convert)
	if err != nil {
		return nil, err
	}
	r, err := Open(ctx, bytes.NewReader(data), Options{Cache: f.file.cache})
	if err != nil {
		return nil, err
	}
	r.foreign = f
	return r, nil
}

func (f *Foreign) converted(ctx context.Context, key blockKey, convert func(io.Writer) error) ([]byte, error) {
	cache := f.file.cache
	value, done := cache.claim(key)
	for ; done != nil; value, done = cache.claim(key) {
		select {
		case <-done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if value != nil {
		return value.([]byte), nil
	}

	var data []byte
	defer func() { cache.settle(key, value, len(data)) }()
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
