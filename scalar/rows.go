package scalar

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// A rowSet is a 64-bit Roaring bitmap in its parts, which can be clipped and moved whole.
type rowSet []rowBucket

type rowBucket struct {
	base int64
	rows *roaring.Bitmap
}

// decodedSize estimates what a bitmap takes in memory. Each container is a few allocations.
func decodedSize(b *roaring.Bitmap) int { return int(b.GetSizeInBytes() + 64*b.Stats().Containers) }

// readBitmap reads a 32-bit bitmap. The formats give most of these no checksum.
func readBitmap(r *cursor) (*roaring.Bitmap, error) {
	b := roaring.New()
	n, err := b.ReadFrom(bytes.NewReader(r.Rest))
	if err == nil {
		r.Next(int(n))
		err = b.Validate()
	}
	if err != nil {
		return nil, corruptf("a bitmap cannot be read: %v", err)
	}
	return b, nil
}

func decodeRowSet(data []byte) (set rowSet, size int, err error) {
	r := newCursor(data)
	buckets := r.int32(binary.LittleEndian)
	for r.Next(4); len(set) < buckets && !r.Bad; {
		bucket := rowBucket{base: int64(r.int32(binary.LittleEndian)) << 32}
		if bucket.rows, err = readBitmap(r); err != nil {
			return nil, 0, err
		}
		set, size = append(set, bucket), size+decodedSize(bucket.rows)
	}
	if !r.Done() {
		return nil, 0, corruptf("a bitmap has the wrong length")
	}
	return set, size, nil
}

func encodeRows(rows *roaring64.Bitmap, out *output) []byte {
	rows.RunOptimize()
	data, err := rows.ToBytes()
	out.err = errors.Join(out.err, err)
	return data
}

// A collector gathers the rows of a window, which come in any order.
type collector struct {
	Window
	width uint64

	// Single rows, less First, wait in sparse until there are enough to be worth a bit each.
	dense  []uint64
	sparse []uint32
	listed int

	parts  map[int64][]*roaring.Bitmap // by their base; they may be the cache's
	beyond *roaring64.Bitmap           // single rows that 32 bits do not reach
}

const (
	fewRows     = 64 // below which there is no choice worth making
	sparseBatch = 1 << 14
	wordsPerRow = 16 // up to which clearing and scanning bits is quicker than sorting
)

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
	slices.Sort(c.sparse)
	return roaring.BitmapOf(c.sparse...)
}

func (c *collector) addPart(base int64, rows *roaring.Bitmap) {
	const mostParts = 1024 // bounds the memory of a scan over many small bitmaps
	if c.parts == nil {
		c.parts = map[int64][]*roaring.Bitmap{}
	}
	if c.parts[base] = append(c.parts[base], rows); len(c.parts[base]) == mostParts {
		c.parts[base] = []*roaring.Bitmap{roaring.FastOr(c.parts[base]...)}
	}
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
	if c.parts == nil && c.dense == nil && c.beyond == nil && len(c.sparse) < fewRows {
		return shift(c.sparseRows(), c.First+c.Offset)
	}
	if c.flush(); c.dense != nil {
		c.addPart(c.First, roaring.FromDense(c.dense, false))
	}
	all := c.beyond
	for base, parts := range c.parts {
		if moved := shift(roaring.FastOr(parts...), base+c.Offset); all == nil {
			all = moved
		} else {
			all.Or(moved)
		}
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
