package postings

import (
	"bytes"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/postings/internal/kernel"
)

// The library keeps its containers private, so they are read and written in its portable
// form: https://github.com/RoaringBitmap/RoaringFormatSpec
const (
	// A 32-bit bitmap starts with one of these, which says whether it may hold runs.
	plainCookie, runsCookie = 12346, 12347
	// A bitmap with runs lists its containers' offsets only if it has this many.
	runsWithOffsets = 4
)

// appender is an io.Writer that never fails.
type appender []byte

func (a *appender) Write(p []byte) (int, error) {
	*a = append(*a, p...)
	return len(p), nil
}

// Load makes b hold id - base for each id that falls within the given number of
// keys from base, which is a multiple of ContainerDocs.
func (b *Bitmap) Load(ids *roaring64.Bitmap, base uint64, keys int) error {
	b.Reset(keys)
	if _, err := ids.WriteTo((*appender)(&b.loaded.data)); err != nil {
		return err
	}
	at := 8
	for range le.Uint64(b.loaded.data) {
		at = b.load32(at+4, uint64(le.Uint32(b.loaded.data[at:]))<<16-base>>16)
	}
	b.loaded.shorts = append(b.loaded.shorts, make([]uint16, kernel.Padding/2)...)
	return nil
}

// load32 takes in the 32-bit bitmap at an offset of b's data, adding shift to its
// keys, and returns where it ends.
func (b *Bitmap) load32(at int, shift uint64) int {
	data := b.loaded.data
	var count int
	var runFlags []byte
	if le.Uint16(data[at:]) == runsCookie {
		count = int(le.Uint16(data[at+2:])) + 1
		runFlags = data[at+4:][:(count+7)/8]
		at += 4 + len(runFlags)
	} else {
		count = int(le.Uint32(data[at+4:]))
		at += 8
	}
	headers := data[at:]
	if at += 4 * count; runFlags == nil || count >= runsWithOffsets {
		at += 4 * count
	}

	for i := range count {
		key, n := shift+uint64(le.Uint16(headers[4*i:])), int(le.Uint16(headers[4*i+2:]))+1
		runs := runFlags != nil && runFlags[i/8]>>(i%8)&1 != 0
		size := min(2*n, kernel.BitmapBytes)
		if runs {
			size = 2 + 4*int(le.Uint16(data[at:]))
		}
		if key < uint64(len(b.slots)) {
			b.loadContainer(int(key), n, runs, at, size)
		}
		at += size
	}
	return at
}

func (b *Bitmap) loadContainer(key, n int, runs bool, at, size int) {
	s, stored := &b.slots[key], b.loaded.data[at:][:size]
	switch {
	case n == ContainerDocs:
		s.dense = Container{part: full(), key: int32(key), size: ContainerDocs, kind: bitmap}
	case runs && n > kernel.Buckets:
		setRuns(b.words(key), stored[2:])
		s.dense.size = int32(n)
		s.dense.span = spanOf(le.Uint16(stored[2:]), le.Uint16(stored[size-4:])+le.Uint16(stored[size-2:]))
	case n > maxSparse:
		s.dense = Container{part: &b.loaded, key: int32(key), size: int32(n), data: int32(at), kind: bitmap}
	default:
		s.sparse = Container{part: &b.loaded, key: int32(key), size: int32(n), shorts: int32(len(b.loaded.shorts))}
		b.loaded.shorts = slices.Grow(b.loaded.shorts, n)[:len(b.loaded.shorts)+n]
		if runs {
			listRuns(s.sparse.array(), stored[2:])
		} else {
			readShorts(s.sparse.array(), stored)
		}
		s.sparse.span = spanOf(s.sparse.array()[0], s.sparse.array()[n-1])
	}
}

// AddTo adds to ids the container's documents plus base, a multiple of ContainerDocs.
func (c *Container) AddTo(ids *roaring64.Bitmap, base uint64) error {
	first := base + uint64(c.key)<<16
	const bodyOffset = 16 // from the cookie
	data := le.AppendUint64(make([]byte, 0, 12+bodyOffset+min(2*c.Len(), kernel.BitmapBytes)), 1)
	for _, field := range []uint32{uint32(first >> 32), plainCookie, 1, uint32(c.size-1)<<16 | uint32(first)>>16, bodyOffset} {
		data = le.AppendUint32(data, field)
	}
	if c.size > maxSparse {
		data = append(data, c.bitmap()[:]...)
	} else {
		docs := make([]uint16, c.size, c.size+kernel.Slack)
		if c.kind == bitmap { // which may have no ranks
			kernel.DecodeBitmap(c.bitmap(), 0, le.Uint64(c.bitmap()[:]), docs)
		} else {
			c.decode(0, c.Len(), docs)
		}
		if !slices.IsSorted(docs) || len(slices.Compact(docs)) < c.Len() {
			return blockio.Corruptf("the documents of a posting list are out of order")
		}
		for _, doc := range docs {
			data = le.AppendUint16(data, doc)
		}
	}
	one := roaring64.New()
	if _, err := one.FromUnsafeBytes(data); err != nil {
		return err
	}
	ids.Or(one)
	return nil
}

// A run is its first value and its length less one, in 16 bits each.

func listRuns(values []uint16, runs []byte) {
	for ; len(runs) >= 4; runs = runs[4:] {
		first, run := le.Uint16(runs), values[:int(le.Uint16(runs[2:]))+1]
		for i := range run {
			run[i] = first + uint16(i)
		}
		values = values[len(run):]
	}
}

// full returns the store of a bitmap that has every document.
var full = sync.OnceValue(func() *part { return &part{store: store{data: bytes.Repeat([]byte{0xff}, kernel.BitmapBytes)}} })

// setRuns sets all bits and clears those between the runs, since many runs mean short gaps.
func setRuns(words *kernel.Bitmap, runs []byte) {
	copy(words[:], full().data)
	gap := uint(0)
	for len(runs) > 0 {
		if runs, gap = clearSingles(words, runs, gap); len(runs) > 0 {
			first := uint(le.Uint16(runs))
			clearRange(words, gap, first)
			runs, gap = runs[4:], first+uint(le.Uint16(runs[2:]))+1
		}
	}
	clearRange(words, gap, ContainerDocs)
}

// clearSingles clears the gaps before runs for as long as each is one bit. It takes and returns
// the runs that are left and where the gap before them starts. It calls nothing, and so
// keeps all in registers.
func clearSingles(words *kernel.Bitmap, runs []byte, gap uint) ([]byte, uint) {
	at := 0
	for ; at+4 <= len(runs); at += 4 {
		run := uint(le.Uint32(runs[at : at+4]))
		if run&0xffff != gap+1 {
			break
		}
		words.Clear(uint16(gap))
		gap = run&0xffff + run>>16 + 1
	}
	return runs[at:], gap
}

// clearRange clears the bits from one up to another.
func clearRange(words *kernel.Bitmap, from, to uint) {
	if from >= to {
		return
	}
	first, last := from/8, (to-1)/8
	keepBelow, keepAbove := byte(1<<(from%8)-1), byte(uint(0xfe)<<((to-1)%8))
	if first == last {
		words[first] &= keepBelow | keepAbove
		return
	}
	words[first], words[last] = words[first]&keepBelow, words[last]&keepAbove
	clear(words[first+1 : last])
}
