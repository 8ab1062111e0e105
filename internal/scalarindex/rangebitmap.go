package scalarindex

import (
	"context"
	"encoding/binary"

	"github.com/tarn/tarn/internal/predicate"
)

// A range bitmap gives each distinct value its rank as a code, and has a 32-bit Roaring bitmap,
// a slice, for each bit of the codes. It has three parts, and each starts with a header: an
// int32 length, a version byte, and more. Integers are big-endian, and nothing has a checksum.
//
//	header:     rows | values | lowest and highest value, if any | size of the dictionary
//	dictionary: chunks | size of their offsets | size of their heads; offsets, heads, bodies
//	slices:     count (a byte) | size of the bitmap of rows with values | size of the places |
//	            each slice's offset and size; that bitmap, the slices
//
// A chunk's head is a version, its first value and code, its body's offset, the number of
// values in the body, and two sizes. A body of strings starts with their int32 offsets.
const rangeBitmapVersion = 1

type rangeBitmap struct {
	*file
	rows, values int
	chunks       []chunk
	firsts       predicate.Values // of the chunks
	bodies       directory        // of the chunks
	present      extent
	slices       []extent
}

// A chunk has the code of its first value, and the number that follow it in its body.
type chunk struct{ code, more int }

// rangeValue reads a value. A string is counted by an int32, and a fine timestamp is its microseconds.
func (t *keyType) rangeValue(r *cursor) predicate.Value {
	if t.Class == predicate.ClassText {
		return t.fromKey(r.Next(r.int32(binary.BigEndian)))
	}
	var bits uint64
	for _, b := range r.Next(t.rangeSize()) {
		bits = bits<<8 | uint64(b)
	}
	if t.Size > 0 {
		return t.fromBits(bits)
	}
	fraction := (int64(bits)%1000 + 1000) % 1000
	return predicate.Instant((int64(bits)-fraction)/1000, fraction*1000)
}

func (t *keyType) rangeSize() int {
	if t.Class == predicate.ClassTimestamp {
		return 8
	}
	return t.Size
}

// header reads the header at an offset, and returns it with the offset that follows.
func (f *file) header(ctx context.Context, offset int64) (*cursor, int64, error) {
	length, err := f.read(ctx, extent{offset, 4})
	if err != nil {
		return nil, 0, err
	}
	at := extent{offset + 4, int64(binary.BigEndian.Uint32(length))}
	data, err := f.read(ctx, at)
	r := newCursor(data)
	if version := r.Byte(); err == nil && version > rangeBitmapVersion {
		err = unsupportedf("version %d of the range bitmap format", version)
	}
	return r, at.end(), err
}

func openRangeBitmap(ctx context.Context, f *file) (*rangeBitmap, error) {
	r, dictionaryAt, err := f.header(ctx, 0)
	if err != nil {
		return nil, err
	}
	b := &rangeBitmap{file: f, rows: r.int32(binary.BigEndian), values: r.int32(binary.BigEndian)}
	if b.values > 0 {
		f.t.rangeValue(r)
		f.t.rangeValue(r)
	}
	slicesAt := dictionaryAt + int64(r.int32(binary.BigEndian))
	if !r.Done() || b.values > b.rows {
		return nil, corruptf("it does not start as a range bitmap of %s does", f.t)
	}
	if b.values == 0 {
		return b, nil
	}
	if err := b.readChunks(ctx, dictionaryAt); err != nil {
		return nil, err
	}
	return b, b.readSlices(ctx, slicesAt)
}

func (b *rangeBitmap) readChunks(ctx context.Context, offset int64) error {
	r, offset, err := b.header(ctx, offset)
	if err != nil {
		return err
	}
	count := r.int32(binary.BigEndian)
	heads := extent{offset + int64(r.int32(binary.BigEndian)), int64(r.int32(binary.BigEndian))}
	data, err := b.read(ctx, heads)
	if err != nil {
		return err
	}
	code := 0
	var bodies []extent
	for r = newCursor(data); len(b.chunks) < count && r.Byte() == rangeBitmapVersion; {
		first := b.t.rangeValue(r)
		c := chunk{code: r.int32(binary.BigEndian)}
		var body extent
		body.offset, c.more = heads.end()+int64(r.int32(binary.BigEndian)), r.int32(binary.BigEndian)
		body.size = int64(r.int32(binary.BigEndian))
		if second := r.int32(binary.BigEndian); b.t.Class == predicate.ClassText {
			body.size += int64(second)
		}
		if c.code != code || int64(c.more) > body.size {
			r.Fail()
		}
		b.chunks, b.firsts, code = append(b.chunks, c), append(b.firsts, first), code+1+c.more
		bodies = append(bodies, body)
	}
	if !r.Done() || code != b.values {
		return corruptf("its dictionary cannot be read")
	}
	b.bodies = directory{bodies, b.firsts[1:]}
	return nil
}

func (b *rangeBitmap) readSlices(ctx context.Context, offset int64) error {
	r, offset, err := b.header(ctx, offset)
	if err != nil {
		return err
	}
	count := int(r.Byte())
	b.present = extent{offset, int64(r.int32(binary.BigEndian))}
	for r.Next(4); len(b.slices) < count; {
		b.slices = append(b.slices, extent{b.present.end() + int64(r.int32(binary.BigEndian)), int64(r.int32(binary.BigEndian))})
	}
	if !r.Done() || count > 31 || (b.values-1)>>count > 0 {
		return corruptf("its slices cannot be read")
	}
	return nil
}

// codes returns the rising points at which the codes that meet a condition start and stop.
func (b *rangeBitmap) codes(ctx context.Context, c *predicate.Condition) (points []int, err error) {
	for i := range b.bodies.within(c.Edges()) {
		values, err := b.chunkValues(ctx, i)
		if err != nil {
			return nil, err
		}
		code := b.chunks[i].code
		c.Runs(values, func(from, to int) {
			if n := len(points); n > 0 && points[n-1] == code+from {
				points[n-1] = code + to
			} else {
				points = append(points, code+from, code+to)
			}
		})
	}
	if n := len(points); n > 0 && points[n-1] == b.values { // no row has a higher code
		points = points[:n-1]
	}
	return points, nil
}

func (b *rangeBitmap) chunkValues(ctx context.Context, i int) ([]predicate.Value, error) {
	c := b.chunks[i]
	if c.more == 0 {
		return b.firsts[i : i+1], nil
	}
	return load(ctx, b.file, b.bodies.blocks[i], func(data []byte) ([]predicate.Value, int, error) {
		r, values := newCursor(data), append(make([]predicate.Value, 0, 1+c.more), b.firsts[i])
		if b.t.Class == predicate.ClassText {
			r.Next(4 * min(c.more, len(data)/4))
		}
		for range c.more {
			values = append(values, b.t.rangeValue(r))
		}
		if !r.Done() {
			return nil, 0, corruptf("its dictionary cannot be read")
		}
		return values, len(data) + len(values)*directoryEntrySize, nil
	})
}
