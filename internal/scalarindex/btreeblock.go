package scalarindex

import (
	"encoding/binary"
	"sort"

	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/wire"
)

// entries is a block of a BTree. An entry is known by its offset, and is decoded only when a
// search comes to it.
type entries struct {
	data   []byte
	t      *keyType
	last   predicate.Value
	sketch // of every sampleStep-th key, with its offset

	offsets       []byte
	count, stride int
}

// sampleStep trades the entries that a look-up passes against the work of loading a block.
const sampleStep = 16

func openEntries(block []byte, t *keyType) (*entries, error) {
	data, err := openBlock(block)
	if err != nil {
		return nil, err
	}
	if end := len(data) - 5; end >= 0 {
		switch n := newCursor(data[end:]).int32(binary.LittleEndian); {
		case data[end+4] == evenEntries && n > 0:
			return &entries{data: data[:end], t: t, count: end / n, stride: n}, nil
		case data[end+4] == unevenEntries && n <= end/4:
			return &entries{data: data[:end-4*n], t: t, offsets: data[end-4*n : end], count: n}, nil
		}
	}
	return nil, corruptf("a block does not say where its entries are")
}

// sample readies the block for seek, and reports whether the keys that it saw are sound.
func (b *entries) sample() bool {
	if b.count == 0 {
		return len(b.data) == 0
	}
	sound := true
	value := func(i int) (predicate.Value, uint32) {
		offset := uint32(i * b.stride)
		if b.stride == 0 {
			offset = min(binary.LittleEndian.Uint32(b.offsets[4*i:]), uint32(len(b.data)))
		}
		key, rows, _ := b.entry(int(offset))
		v := b.t.fromKey(key)
		sound = sound && v.Valid && rows != nil
		return v, offset
	}
	first, _ := value(0)
	b.last, _ = value(b.count - 1)
	b.sketch = newSketch((b.count+sampleStep-1)/sampleStep, &first, &b.last)
	for i := 0; i < b.count; i += sampleStep {
		v, offset := value(i)
		b.add(&v, offset)
	}
	return sound
}

// entry returns the entry at an offset, and the next one's offset. A bad one has a nil value,
// and ends the block.
func (b *entries) entry(at int) (key, value []byte, next int) {
	rest := b.data[at:]
	if len(rest) > 0 && rest[0] < 0x80 { // most lengths are one byte
		if k := 1 + int(rest[0]); k < len(rest) && rest[k] < 0x80 && k+int(rest[k]) < len(rest) {
			end := k + 1 + int(rest[k])
			return rest[1:k], rest[k+1 : end], at + end
		}
	}
	r := wire.Reader{Rest: rest}
	key, value = r.Bytes(), r.Bytes()
	return key, value, len(b.data) - len(r.Rest)
}

// seek returns the offset of the first entry at or above v, which is not before at.
func (b *entries) seek(at int, v *predicate.Value) int {
	from, to := b.around(v)
	from += sort.Search(to-from, func(i int) bool {
		key, _, _ := b.entry(int(uint32(b.marks[from+i])))
		return b.t.compare(key, v) >= 0
	})
	if from > 0 {
		at = max(at, int(uint32(b.marks[from-1])))
	}
	at, _ = b.pass(at, v, len(b.data))
	return at
}

// seekNear is seek for a value that is likely at most an entry on, as the end of a look-up is.
func (b *entries) seekNear(at int, v *predicate.Value) int {
	at, found := b.pass(at, v, 2)
	if found {
		return at
	}
	return b.seek(at, v)
}

// pass goes past up to so many entries that are below v, and reports whether it came to one that is not.
func (b *entries) pass(at int, v *predicate.Value, most int) (int, bool) {
	for ; most > 0 && at < len(b.data); most-- {
		key, _, next := b.entry(at)
		if b.t.compare(key, v) >= 0 {
			return at, true
		}
		at = next
	}
	return at, false
}
