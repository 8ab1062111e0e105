package scalar

import (
	"context"
	"sort"

	"github.com/RoaringBitmap/roaring/v2"
)

// A slice is kept as plain bits, in pages. Those with no rows or all rows are shared.
type (
	slice []*page
	page  [pageRows / 64]uint64
	// A strip is the part of a page that is searched at once. A shorter one runs out of rows
	// after fewer slices, and a longer one takes fewer calls.
	strip [32]uint64
)

const pageRows = 1 << 16

var emptyPage page

func decodeSlice(data []byte) (slice, int, error) {
	rows, err := readBitmap(newCursor(data))
	if err != nil || rows.IsEmpty() {
		return slice{}, 0, err
	}
	s := make(slice, rows.Maximum()/pageRows+1)
	size := 8 * len(s)
	var full *page
	for i := range s {
		own := roaring.New()
		own.AddRange(uint64(i)*pageRows, uint64(i+1)*pageRows)
		own = roaring.And(own, rows)
		switch n := own.GetCardinality(); {
		case n == 0:
			s[i] = &emptyPage
		case n == pageRows && full != nil:
			s[i] = full
		default:
			s[i], size = new(page), size+pageRows/8
			roaring.AddOffset64(own, -int64(i)*pageRows).WriteDenseTo(s[i][:])
			if n == pageRows {
				full = s[i]
			}
		}
	}
	return s, size, nil
}

func decodePresent(data []byte) (*roaring.Bitmap, int, error) {
	rows, err := readBitmap(newCursor(data))
	if err != nil {
		return nil, 0, err
	}
	return rows, decodedSize(rows), nil
}

// A decision tells the wanted codes from the others, by one bit after another from the top.
// The nil decision wants none.
type decision struct {
	all       bool
	bit       int
	zero, one *decision
}

// decide returns the decision for the codes that start as code does, and have so many more bits.
func decide(points []int, code, bits int) *decision {
	switch passed := sort.SearchInts(points, code+1); {
	case passed < len(points) && points[passed]-code < 1<<bits:
		bits--
		return &decision{bit: bits, zero: decide(points, code, bits), one: decide(points, code+1<<bits, bits)}
	case passed%2 == 1:
		return &decision{all: true}
	}
	return nil
}

// A descent applies a decision to one page.
type descent struct {
	pages  [31]*page
	at     int // the strip's first word
	ones   [31]strip
	result page
}

// run adds those of some rows that are wanted. It changes the rows.
func (d *descent) run(node *decision, rows *strip) {
	const flipped = ^uint64(0)
	result := (*strip)(d.result[d.at:])
	for left := true; left && node != nil; {
		if node.all {
			divert(result, rows, rows, 0)
			return
		}
		switch bits, ones := (*strip)(d.pages[node.bit][d.at:]), &d.ones[node.bit]; {
		case node.one == nil:
			left, node = narrow(rows, rows, bits, flipped), node.zero
		case node.zero == nil:
			left, node = narrow(rows, rows, bits, 0), node.one
		case node.one.all:
			left, node = divert(result, rows, bits, 0), node.zero
		case node.zero.all:
			left, node = divert(result, rows, bits, flipped), node.one
		default:
			if narrow(ones, rows, bits, 0) {
				d.run(node.one, ones)
			}
			left, node = narrow(rows, rows, bits, flipped), node.zero
		}
	}
}

// divert moves the rows whose bit differs from flip's to dst, and reports whether any are left.
func divert(dst, rows, bits *strip, flip uint64) bool {
	var left uint64
	for i := 0; i < len(dst); i += 2 {
		x, y := rows[i], rows[i+1]
		movedX, movedY := x&(bits[i]^flip), y&(bits[i+1]^flip)
		dst[i], dst[i+1] = dst[i]|movedX, dst[i+1]|movedY
		rows[i], rows[i+1] = x^movedX, y^movedY
		left |= (x ^ movedX) | (y ^ movedY)
	}
	return left != 0
}

// narrow keeps the rows whose bit differs from flip's, and reports whether there are any.
func narrow(dst, rows, bits *strip, flip uint64) bool {
	var left uint64
	for i := 0; i < len(dst); i += 4 {
		w, x, y, z := rows[i]&(bits[i]^flip), rows[i+1]&(bits[i+1]^flip), rows[i+2]&(bits[i+2]^flip), rows[i+3]&(bits[i+3]^flip)
		dst[i], dst[i+1], dst[i+2], dst[i+3] = w, x, y, z
		left |= w | x | y | z
	}
	return left != 0
}

func (b *rangeBitmap) find(ctx context.Context, c *Condition, found *collector) (err error) {
	present := roaring.New()
	var points []int
	if b.values > 0 {
		if points, err = b.codes(ctx, c); err != nil {
			return err
		}
		if present, err = load(ctx, b.file, b.present, decodePresent); err != nil {
			return err
		}
		present = found.clip(rowBucket{rows: present})
	}
	if last := min(found.Last, int64(b.rows)-1); c.nulls && found.First <= last {
		found.addPart(0, roaring.Flip(present, uint64(found.First), uint64(last)+1))
	}
	switch root := decide(points, 0, len(b.slices)); {
	case root == nil || present.IsEmpty():
	case root.all:
		found.addPart(0, present)
	default:
		return b.search(ctx, root, present, found)
	}
	return nil
}

func (b *rangeBitmap) search(ctx context.Context, root *decision, present *roaring.Bitmap, found *collector) error {
	var slices []slice
	err := loadEach(ctx, b.file, b.slices, decodeSlice, func(s slice) error {
		slices = append(slices, s)
		return nil
	})
	var everyRow strip
	for i := range everyRow {
		everyRow[i] = ^uint64(0)
	}
	d, wanted := new(descent), roaring.New()
	for p := present.Minimum() / pageRows; p <= present.Maximum()/pageRows && err == nil; p++ {
		for bit, s := range slices {
			if d.pages[bit] = &emptyPage; int(p) < len(s) {
				d.pages[bit] = s[p]
			}
		}
		d.result = page{}
		for d.at = 0; d.at < len(d.result); d.at += len(strip{}) {
			rows := everyRow
			d.run(root, &rows)
		}
		wanted.Or(roaring.AddOffset(roaring.FromDense(d.result[:], true), p*pageRows))
		err = ctx.Err()
	}
	wanted.And(present)
	found.addPart(0, wanted)
	return err
}
