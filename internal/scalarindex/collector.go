package scalarindex

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// A collector gathers the rows of a window, which come in any order.
type collector struct {
	Window
	width uint64

	// Single rows, less First, wait in sparse until there are enough to be worth a bit each.
	dense  []uint64
	sparse []uint32
	spare  []uint32 // for sorting them
	listed int

	parts  map[int64][]*roaring.Bitmap // by their base; they may be the cache's
	own    *roaring.Bitmap             // rows from 0 that are not the cache's
	beyond *roaring64.Bitmap           // single rows that 32 bits do not reach
}

const (
	fewRows     = 64 // below which there is no choice worth making
	sparseBatch = 1 << 14
	wordsPerRow = 16 // up to which clearing and scanning bits is quicker than sorting
)

// collectors keeps the lists of single rows from one search to the next.
var collectors = sync.Pool{New: func() any { return new(collector) }}

func newCollector(w Window) *collector {
	c := collectors.Get().(*collector)
	c.Window, c.width = w, uint64(w.Last-w.First)
	return c
}

func (c *collector) release() {
	*c = collector{sparse: c.sparse[:0], spare: c.spare}
	collectors.Put(c)
}

func (c *collector) add(row uint64) {
	if row -= uint64(c.First); row>>6 < uint64(len(c.dense)) && row <= c.width {
		c.dense[row>>6] |= 1 << (row & 63)
	} else if row <= c.width {
		c.addSparse(row)
	}
}

func (c *collector) addSparse(row uint64) {
	if row > math.MaxUint32 {
		if c.beyond == nil {
			c.beyond = roaring64.New()
		}
		c.beyond.Add(row + uint64(c.First+c.Offset))
	} else if c.sparse = append(c.sparse, uint32(row)); len(c.sparse) == sparseBatch {
		c.flush()
	}
}

func (c *collector) flush() {
	if len(c.sparse) == 0 {
		return
	}
	c.listed += len(c.sparse)
	if words := int(slices.Max(c.sparse)>>6) + 1; words <= wordsPerRow*c.listed {
		c.dense = append(c.dense, make([]uint64, max(words-len(c.dense), 0))...)
		for _, row := range c.sparse {
			c.dense[row>>6] |= 1 << (row & 63)
		}
	} else {
		c.addPart(c.First, c.sparseRows())
	}
	c.sparse = c.sparse[:0]
}

func (c *collector) sparseRows() *roaring.Bitmap {
	c.sparse, c.spare = sortRows(c.sparse, c.spare)
	return bitmapOf(slices.Compact(c.sparse))
}

// bitmapOf returns the bitmap of some rising rows. It writes the portable format, which the
// library reads with a third of the allocations that adding the rows takes.
func bitmapOf(rows []uint32) *roaring.Bitmap {
	if len(rows) < 3 {
		return roaring.BitmapOf(rows...)
	}
	containers := 1
	for i, row := range rows[1:] {
		if row>>16 != rows[i]>>16 {
			containers++
		}
	}
	// Each container has a key, its size less 1, and an offset that the library does not read.
	file := make([]byte, 8+8*containers+2*len(rows))
	binary.LittleEndian.PutUint64(file, noRunsCookie|uint64(containers)<<32)
	heads, lows, first := file[8:], file[8+8*containers:], 0
	for i, row := range rows {
		binary.LittleEndian.PutUint16(lows[2*i:], uint16(row))
		if i+1 == len(rows) || rows[i+1]>>16 != row>>16 {
			if i-first >= largestArray {
				return roaring.BitmapOf(rows...)
			}
			binary.LittleEndian.PutUint32(heads, row>>16|uint32(i-first)<<16)
			heads, first = heads[4:], i+1
		}
	}
	b := roaring.New()
	_, _ = b.FromUnsafeBytes(file) // it is whole
	return b
}

// addOwn takes over a bitmap of rows from 0.
func (c *collector) addOwn(rows *roaring.Bitmap) {
	if c.own == nil {
		c.own = rows
	} else {
		c.own.Or(rows)
	}
}

func (c *collector) addPart(base int64, rows *roaring.Bitmap) {
	const mostParts = 1024 // bounds the memory of a scan over many small bitmaps
	if c.parts == nil {
		c.parts = map[int64][]*roaring.Bitmap{}
	}
	if c.parts[base] = append(c.parts[base], rows); len(c.parts[base]) == mostParts {
		c.parts[base] = []*roaring.Bitmap{union(c.parts[base])}
	}
}

// union returns a new bitmap. The library merges arrays two at a time, and so passes over the
// rows again for each bitmap; where they are dense enough, setting a bit for each is quicker.
func union(parts []*roaring.Bitmap) *roaring.Bitmap {
	const fewParts = 16 // which the library merges sooner than their bits can be scanned
	if len(parts) < fewParts {
		return roaring.FastOr(parts...)
	}
	var arrays, others []*roaring.Bitmap
	var words, rows uint64
	for _, part := range parts {
		if s := part.Stats(); s.ArrayContainers == s.Containers { // WriteDenseTo would overwrite with another sort
			arrays, words, rows = append(arrays, part), max(words, part.DenseSize()), rows+s.Cardinality
		} else {
			others = append(others, part)
		}
	}
	if len(arrays) < fewParts || words > wordsPerRow/4*rows {
		return roaring.FastOr(parts...)
	}
	dense := make([]uint64, words)
	for _, part := range arrays {
		part.WriteDenseTo(dense)
	}
	all := roaring.FromDense(dense, false)
	if len(others) > 0 {
		all.Or(roaring.FastOr(others...))
	}
	return all
}

// clip returns the part of a bucket that is in the window, which may be the bucket's own bitmap.
func (c *collector) clip(b rowBucket) *roaring.Bitmap {
	first, last := max(c.First-b.base, 0), min(c.Last-b.base, math.MaxUint32)
	if b.rows.IsEmpty() || first <= int64(b.rows.Minimum()) && int64(b.rows.Maximum()) <= last {
		return b.rows
	}
	window := roaring.New()
	if last = min(last, int64(b.rows.Maximum())); first <= last {
		window.AddRange(uint64(first), uint64(last)+1)
		window.And(b.rows)
	}
	return window
}

func (c *collector) addSet(set rowSet) error {
	for _, bucket := range set {
		if rows := c.clip(bucket); !rows.IsEmpty() {
			c.addPart(bucket.base, rows)
		}
	}
	return nil
}

func (c *collector) finish() *roaring64.Bitmap {
	all := c.beyond
	unite := func(rows *roaring.Bitmap, base int64) {
		if moved := shift(rows, base+c.Offset); all == nil {
			all = moved
		} else {
			all.Or(moved)
		}
	}
	if c.listed > 0 || len(c.sparse) >= fewRows {
		c.flush()
	}
	if len(c.sparse) > 0 {
		unite(c.sparseRows(), c.First)
	}
	if c.dense != nil {
		unite(roaring.FromDense(c.dense, false), c.First)
	}
	if c.own != nil {
		unite(c.own, 0)
	}
	for base, parts := range c.parts {
		unite(union(parts), base)
	}
	if all == nil {
		return roaring64.New()
	}
	return all
}

// shift takes over a bitmap, and adds an offset to its rows without listing them.
func shift(rows *roaring.Bitmap, offset int64) *roaring64.Bitmap {
	switch {
	case rows.IsEmpty():
		return roaring64.New()
	case offset == 0:
		return roaring64.Roaring32AsRoaring64(rows)
	}
	// The library can place a bucket only by reading it, and memory neither fails nor runs short.
	var file bytes.Buffer
	file.Write(make([]byte, 8))
	for carry := range int64(2) {
		if part := roaring.AddOffset64(rows, offset&math.MaxUint32-carry<<32); !part.IsEmpty() {
			file.Bytes()[0]++
			file.Write(binary.LittleEndian.AppendUint32(nil, uint32(offset>>32+carry)))
			_, _ = part.WriteTo(&file)
		}
	}
	moved := roaring64.New()
	_, _ = moved.ReadFrom(&file)
	return moved
}
