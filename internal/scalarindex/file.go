package scalarindex

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/wire"
)

// A file is the bytes of an index, and the cache of what they decode to.
type file struct {
	src    io.ReaderAt
	start  int64 // of the index in src
	size   int64
	t      *keyType
	shelf  blockio.Shelf
	buffer int64
}

// An extent is a part of a file.
type extent struct{ offset, size int64 }

func (e extent) end() int64 { return e.offset + e.size }

// with adds a trailer.
func (e extent) with(trailer int64) extent { return extent{e.offset, e.size + trailer} }

func (f *file) read(ctx context.Context, e extent) ([]byte, error) {
	if e.offset < 0 || e.size < 0 || e.size > f.size-e.offset {
		return nil, corruptf("it has %d bytes, but needs %d at %d", f.size, e.size, e.offset)
	}
	if err := ctx.Err(); err != nil || e.size == 0 {
		return nil, err
	}
	data := make([]byte, e.size)
	n, err := archive.ReadAt(ctx, f.src, data, f.start+e.offset)
	switch {
	case n == len(data):
		return data, nil
	case err == nil || errors.Is(err, io.EOF):
		return nil, corruptf("it ends before byte %d", e.end())
	}
	return nil, err
}

func (f *file) wrongKeys() error { return corruptf("its keys are not of the type %s", f.t) }

// footer reads the last bytes of the file.
func (f *file) footer(ctx context.Context, size int64) (*cursor, error) {
	data, err := f.read(ctx, extent{max(f.size-size, 0), size})
	return newCursor(data), err
}

// A decoder checks some bytes, which it may keep, and returns their value and its size.
type decoder[T any] func(data []byte) (value T, size int, err error)

// load returns the value of an extent, from the cache if it is there.
func load[T any](ctx context.Context, f *file, e extent, decode decoder[T]) (T, error) {
	value, cached := f.shelf.Get(e.offset).(T)
	if cached {
		return value, nil
	}
	data, err := f.read(ctx, e)
	if err != nil {
		return value, err
	}
	return keep(f, e, data, decode)
}

func keep[T any](f *file, e extent, data []byte, decode decoder[T]) (T, error) {
	value, size, err := decode(data)
	if err == nil {
		f.shelf.Put(e.offset, value, size)
	}
	return value, err
}

// loadEach visits the values of some extents in order. It reads adjoining ones together.
func loadEach[T any](ctx context.Context, f *file, extents []extent, decode decoder[T], visit func(T) error) error {
	var buffer []byte
	var buffered extent
	for i, e := range extents {
		value, cached := f.shelf.Get(e.offset).(T)
		err := ctx.Err()
		if !cached && (buffer == nil || e.offset < buffered.offset || e.size > buffered.end()-e.offset) {
			buffered = e
			for _, next := range extents[i+1:] {
				if next.offset != buffered.end() || buffered.size+next.size > f.buffer || f.shelf.Get(next.offset) != nil {
					break
				}
				buffered.size += next.size
			}
			buffer, err = f.read(ctx, buffered)
		}
		if !cached && err == nil {
			data := buffer
			if e != buffered { // a cached part must not hold on to the whole
				data = append([]byte(nil), buffer[e.offset-buffered.offset:][:e.size]...)
			}
			value, err = keep(f, e, data, decode)
		}
		if err == nil {
			err = visit(value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A cursor adds Java's integers of fixed size to a wire.Reader.
type cursor struct{ wire.Reader }

func newCursor(data []byte) *cursor { return &cursor{wire.Reader{Rest: data}} }

// uint16 reads a little-endian number.
func (c *cursor) uint16() int {
	if b := c.Next(2); b != nil {
		return int(binary.LittleEndian.Uint16(b))
	}
	return 0
}

// int32 reads a number that must not be negative.
func (c *cursor) int32(order binary.ByteOrder) int {
	if b := c.Next(4); b != nil && order.Uint32(b) <= math.MaxInt32 {
		return int(order.Uint32(b))
	}
	c.Fail()
	return 0
}

// extent reads an int64 offset and an int32 size.
func (c *cursor) extent(order binary.ByteOrder) (e extent) {
	if b := c.Next(8); b != nil {
		e = extent{int64(order.Uint64(b)), int64(c.int32(order))}
	}
	return e
}

// handle reads an offset and a size as varints.
func (c *cursor) handle() extent { return extent{c.Int64(1 << 62), c.Int64(math.MaxInt32)} }

func appendHandle(dst []byte, e extent) []byte {
	return wire.AppendInt(wire.AppendInt(dst, e.offset), e.size)
}

func appendExtent(dst []byte, order binary.AppendByteOrder, e extent) []byte {
	return order.AppendUint32(order.AppendUint64(dst, uint64(e.offset)), uint32(e.size))
}

// An output writes a file from front to back. Its first failure sticks.
type output struct {
	w    io.Writer
	size int64
	err  error
}

func (o *output) Write(data []byte) (n int, err error) {
	if o.err == nil {
		n, o.err = o.w.Write(data)
		o.size += int64(n)
	}
	return n, o.err
}

// write writes one part of the file, and returns where it is.
func (o *output) write(data []byte) extent {
	e := extent{o.size, int64(len(data))}
	if e.size > math.MaxInt32 {
		o.fail(errors.New("scalar: a block is over the format's 2 GiB; put fewer rows in a file"))
	}
	_, _ = o.Write(data) // a failure sticks
	return e
}

// fail does nothing with a nil error.
func (o *output) fail(err error) { o.err = cmp.Or(o.err, err) }
