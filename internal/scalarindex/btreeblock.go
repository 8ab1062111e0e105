package scalarindex

import (
	"encoding/binary"
	"runtime"
	"sort"
	"sync/atomic"

	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/wire"
)

// entries is a block of a BTree. An entry is known by its offset, and is decoded only when a
// search comes to it.
type entries struct {
	data      []byte
	t         *keyType
	sketched  atomic.Bool
	markBytes int          // the mean size of the entries from one mark to the next
	searches  atomic.Int32 // until then
	sketch                 // of every step-th key, with its offset

	offsets             []byte
	count, stride, step int
}

// sketchAfter is the search of a block that makes its sketch. Most blocks of a range, and all
// of a file that is opened for one look-up, never repay one.
const sketchAfter = 4

func (t *btree) decodeEntries(block []byte, step int) (*entries, int, error) {
	data, err := openBlock(block)
	if err != nil {
		return nil, 0, err
	}
	b := &entries{t: t.t, step: step, count: -1}
	if end := len(data) - 5; end >= 0 {
		switch n := newCursor(data[end:]).int32(binary.LittleEndian); {
		case data[end+4] == evenEntries && n > 0:
			b.data, b.count, b.stride = data[:end], end/n, n
		case data[end+4] == unevenEntries && n <= end/4:
			b.data, b.count, b.offsets = data[:end-4*n], n, data[end-4*n:end]
		}
	}
	switch {
	case b.count < 0 || (b.count == 0) != (len(b.data) == 0):
		return nil, 0, corruptf("a block does not say where its entries are")
	case b.count > 0 && (!b.value(0).Valid || !b.value(b.count-1).Valid):
		return nil, 0, t.wrongKeys()
	}
	return b, cap(data) + 8*(b.count/step+1), nil
}

// offset returns where the i-th entry starts.
func (b *entries) offset(i int) int {
	if b.stride > 0 {
		return i * b.stride
	}
	return int(min(binary.LittleEndian.Uint32(b.offsets[4*i:]), uint32(len(b.data))))
}

func (b *entries) value(i int) predicate.Value {
	key, _, _ := b.entry(b.offset(i))
	return b.t.fromKey(key)
}

func (b *entries) makeSketch() {
	first, last := b.value(0), b.value(b.count-1)
	b.sketch = newSketch((b.count+b.step-1)/b.step, &first, &last)
	for i := 0; i < b.count; i += b.step {
		v := b.value(i)
		b.add(&v, uint32(b.offset(i)))
	}
	b.finish()
	b.markBytes = len(b.data) / len(b.marks)
	b.sketched.Store(true)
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
	reaches := func(offset int) bool {
		key, _, _ := b.entry(offset)
		return b.t.compare(key, v) >= 0
	}
	if !b.sketched.Load() {
		if b.count == 0 || reaches(at) {
			return at
		}
		if b.searches.Add(1) == sketchAfter {
			b.makeSketch()
		}
		if i := sort.Search(b.count, func(i int) bool { return reaches(b.offset(i)) }); i < b.count {
			return max(at, b.offset(i))
		}
		return len(b.data)
	}
	mark := b.mark(v)
	ahead := b.near(b.guess(mark)) // its page is then looked up while the marks are
	from, to := b.around(mark)
	runtime.KeepAlive(ahead)
	from += sort.Search(to-from, func(i int) bool { return reaches(int(uint32(b.marks[from+i]))) })
	if from > 0 {
		at = max(at, int(uint32(b.marks[from-1])))
	}
	runtime.KeepAlive(b.touch(at))
	at, _ = b.pass(at, v, len(b.data))
	return at
}

// near returns a byte from about where the entry of a mark is.
func (b *entries) near(mark int) byte { return b.data[mark*b.markBytes] }

// touch reads the cache lines of a step of entries all at once, where pass would wait for each in turn.
func (b *entries) touch(at int) (sum byte) {
	const line, mostLines = 64, 8
	for end := min(at+min(b.markBytes+line, mostLines*line), len(b.data)); at < end; at += line {
		sum += b.data[at]
	}
	return sum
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
