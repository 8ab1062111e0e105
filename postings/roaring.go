package postings

import (
	"bytes"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/postings/internal/kernel"
)

// The library keeps its containers private, so they are read from the portable form
// that it writes: https://github.com/RoaringBitmap/RoaringFormatSpec
const (
	runsCookie = 12347 // starts a 32-bit bitmap that may hold runs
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
	if _, err := ids.WriteTo((*appender)(&b.part.data)); err != nil {
		return err
	}
	at := 8
	for range le.Uint64(b.part.data) {
		at = b.load32(at+4, uint64(le.Uint32(b.part.data[at:]))<<16-base>>16)
	}
	b.part.shorts = append(b.part.shorts, make([]uint16, kernel.Padding/2)...)
	return nil
}

// load32 takes in the 32-bit bitmap at an offset of b's data, adding shift to its
// keys, and returns where it ends.
func (b *Bitmap) load32(at int, shift uint64) int {
	data := b.part.data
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
	s, stored := &b.slots[key], b.part.data[at:][:size]
	switch {
	case runs && n > kernel.Buckets:
		setRuns(b.words(key), stored[2:])
		s.dense.size = int32(n)
		s.dense.span = spanOf(le.Uint16(stored[2:]), le.Uint16(stored[size-4:])+le.Uint16(stored[size-2:]))
	case n > maxSparse:
		s.dense = Container{part: &b.part, key: int32(key), size: int32(n), data: int32(at), kind: bitmap}
	default:
		s.sparse = Container{part: &b.part, key: int32(key), size: int32(n), shorts: int32(len(b.part.shorts))}
		b.part.shorts = slices.Grow(b.part.shorts, n)[:len(b.part.shorts)+n]
		if runs {
			listRuns(s.sparse.array(), stored[2:])
		} else {
			for i, values := 0, s.sparse.array(); i < len(values); i++ {
				values[i] = le.Uint16(stored[2*i : 2*i+2])
			}
		}
		s.sparse.span = spanOf(s.sparse.array()[0], s.sparse.array()[n-1])
	}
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

var fullBitmap = sync.OnceValue(func() []byte { return bytes.Repeat([]byte{0xff}, kernel.BitmapBytes) })

// setRuns sets all bits and clears those between the runs, since many runs mean short gaps.
func setRuns(words *kernel.Bitmap, runs []byte) {
	copy(words[:], fullBitmap())
	gap := uint(0)
	for ; len(runs) >= 4; runs = runs[4:] {
		first := uint(le.Uint16(runs))
		if first-gap == 1 {
			words[gap/8%kernel.BitmapBytes] &^= 1 << (gap % 8)
		} else {
			clearRange(words, gap, first)
		}
		gap = first + uint(le.Uint16(runs[2:])) + 1
	}
	clearRange(words, gap, ContainerDocs)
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
