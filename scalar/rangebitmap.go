package scalar

import (
	"context"
	"encoding/binary"
	"sort"

	"github.com/RoaringBitmap/roaring/v2"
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
	firsts       []Value // of the chunks
	present      extent
	slices       []extent
}

type chunk struct {
	code, more int // of the first value; how many follow it
	body       extent
}

// rangeValue reads a value. A string is counted by an int32, and a fine timestamp is its microseconds.
func (t Type) rangeValue(r *cursor) Value {
	if t.class == text {
		return t.fromKey(r.Next(r.int32(binary.BigEndian)))
	}
	var bits uint64
	for _, b := range r.Next(t.rangeSize()) {
		bits = bits<<8 | uint64(b)
	}
	if t.size > 0 {
		return t.fromBits(bits)
	}
	fraction := (int64(bits)%1000 + 1000) % 1000
	return instant((int64(bits)-fraction)/1000, fraction*1000)
}

func (t Type) rangeSize() int {
	if t.class == timestamp {
		return 8
	}
	return t.size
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
	if !r.Done() {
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
	for r = newCursor(data); len(b.chunks) < count && r.Byte() == rangeBitmapVersion; {
		first := b.t.rangeValue(r)
		c := chunk{code: r.int32(binary.BigEndian)}
		c.body.offset, c.more = heads.end()+int64(r.int32(binary.BigEndian)), r.int32(binary.BigEndian)
		c.body.size = int64(r.int32(binary.BigEndian))
		if second := r.int32(binary.BigEndian); b.t.class == text {
			c.body.size += int64(second)
		}
		if c.code != code || int64(c.more) > c.body.size {
			r.Fail()
		}
		b.chunks, b.firsts, code = append(b.chunks, c), append(b.firsts, first), code+1+c.more
	}
	if !r.Done() || code != b.values {
		return corruptf("its dictionary cannot be read")
	}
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
func (b *rangeBitmap) codes(ctx context.Context, c *Condition) (points []int, err error) {
	for from, to := range c.blocks(len(b.chunks), b.firsts[1:]) {
		for i := from; i < to; i++ {
			values, err := b.chunkValues(ctx, i)
			if err != nil {
				return nil, err
			}
			code := b.chunks[i].code
			c.runs(len(values), func(i int) Value { return values[i] }, func(from, to int) {
				if n := len(points); n > 0 && points[n-1] == code+from {
					points[n-1] = code + to
				} else {
					points = append(points, code+from, code+to)
				}
			})
		}
	}
	if n := len(points); n > 0 && points[n-1] == b.values { // no row has a higher code
		points = points[:n-1]
	}
	return points, nil
}

func (b *rangeBitmap) chunkValues(ctx context.Context, i int) ([]Value, error) {
	c := b.chunks[i]
	if c.more == 0 {
		return b.firsts[i : i+1], nil
	}
	return load(ctx, b.file, c.body, func(data []byte) ([]Value, int, error) {
		r, values := newCursor(data), append(make([]Value, 0, 1+c.more), b.firsts[i])
		if b.t.class == text {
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

func decodeSlice(data []byte) (*roaring.Bitmap, int, error) {
	slice, err := readBitmap(newCursor(data))
	if err != nil {
		return nil, 0, err
	}
	return slice, decodedSize(slice), nil
}

func (b *rangeBitmap) find(ctx context.Context, c *Condition, found *collector) (err error) {
	present := roaring.New()
	var points []int
	if b.values > 0 {
		if points, err = b.codes(ctx, c); err != nil {
			return err
		}
		if present, err = load(ctx, b.file, b.present, decodeSlice); err != nil {
			return err
		}
		present = found.clip(rowBucket{rows: present})
	}
	if last := min(found.Last, int64(b.rows)-1); c.nulls && found.First <= last {
		found.addPart(0, roaring.Flip(present, uint64(found.First), uint64(last)+1))
	}

	// Each step halves the codes that some rows can have, until all or none of those are wanted.
	slices := make([]*roaring.Bitmap, len(b.slices))
	wanted := func(code, bits int) (some, all bool) {
		passed := sort.SearchInts(points, code+1)
		mixed := passed < len(points) && points[passed]-code < 1<<bits
		return mixed || passed%2 == 1, !mixed && passed%2 == 1
	}
	var descend func(rows *roaring.Bitmap, code, bits int)
	descend = func(rows *roaring.Bitmap, code, bits int) {
		if some, all := wanted(code, bits); all {
			found.addPart(0, rows)
			return
		} else if !some || rows.IsEmpty() {
			return
		}
		if bits--; slices[bits] == nil {
			slices[bits], err = load(ctx, b.file, b.slices[bits], decodeSlice)
		}
		if some, _ := wanted(code, bits); some && err == nil {
			descend(roaring.AndNot(rows, slices[bits]), code, bits)
		}
		if some, _ := wanted(code+1<<bits, bits); some && err == nil {
			descend(roaring.And(rows, slices[bits]), code+1<<bits, bits)
		}
	}
	descend(present, 0, len(slices))
	return err
}
