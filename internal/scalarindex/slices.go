package scalarindex

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/tarn/tarn/internal/predicate"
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

// A presence is the rows that are not null, in both forms.
type presence struct {
	rows  *roaring.Bitmap
	pages slice
}

func (b *rangeBitmap) readRows(data []byte, borrow bool) (*roaring.Bitmap, error) {
	rows, err := readBitmap(newCursor(data), borrow)
	if err == nil && !rows.IsEmpty() && int64(rows.Maximum()) >= int64(b.rows) {
		err = corruptf("it has %d rows, but a bitmap has the row %d", b.rows, rows.Maximum())
	}
	return rows, err
}

func (b *rangeBitmap) decodeSlice(data []byte) (slice, int, error) {
	rows, err := b.readRows(data, true)
	if err != nil {
		return nil, 0, err
	}
	s, size := sliceOf(rows)
	return s, size, nil
}

func (b *rangeBitmap) decodePresence(data []byte) (*presence, int, error) {
	rows, err := b.readRows(data, false)
	if err != nil {
		return nil, 0, err
	}
	s, size := sliceOf(rows)
	return &presence{rows, s}, size + decodedSize(rows), nil
}

func sliceOf(rows *roaring.Bitmap) (s slice, size int) {
	if rows.IsEmpty() {
		return slice{}, 0
	}
	s = make(slice, rows.Maximum()/pageRows+1)
	size = 8 * len(s)
	if dense := len(s) * pageRows / 8; uint64(dense) < 2*rows.GetSizeInBytes() { // there is little to share
		words := make([]uint64, dense/8)
		rows.WriteDenseTo(words)
		for i := range s {
			s[i] = (*page)(words[i*len(page{}):])
		}
		return s, size + dense
	}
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
	return s, size
}

func (b *rangeBitmap) find(ctx context.Context, c *predicate.Condition, found *collector) (err error) {
	present := &presence{rows: roaring.New()}
	var points []int
	if b.values > 0 {
		if points, err = b.codes(ctx, c); err != nil {
			return err
		}
		if present, err = load(ctx, b.file, b.present, b.decodePresence); err != nil {
			return err
		}
	}
	inWindow := found.clip(rowBucket{rows: present.rows})
	if last := min(found.Last, int64(b.rows)-1); c.Nulls && found.First <= last {
		found.addPart(0, roaring.Flip(inWindow, uint64(found.First), uint64(last)+1))
	}
	switch root := decide(points, 0, len(b.slices)); {
	case root == nil || inWindow.IsEmpty():
	case root.all:
		found.addPart(0, inWindow)
	default:
		return b.search(ctx, root, present.pages[:inWindow.Maximum()/pageRows+1], int(inWindow.Minimum()/pageRows), found)
	}
	return nil
}

// search applies a decision to the pages of some rows, from the first on.
func (b *rangeBitmap) search(ctx context.Context, root *decision, rows slice, first int, found *collector) error {
	const batch = 256 // pages whose results are held as plain bits at once
	var slices []slice
	err := loadEach(ctx, b.file, b.slices, b.decodeSlice, func(s slice) error {
		slices = append(slices, s)
		return nil
	})
	d := new(descent)
	for start := first - first%batch; start < len(rows) && err == nil; start += batch {
		end := min(start+batch, len(rows))
		words := make([]uint64, (end-start)*len(page{}))
		for p := max(start, first); p < end && err == nil; p++ {
			for bit, s := range slices {
				if d.pages[bit] = &emptyPage; p < len(s) {
					d.pages[bit] = s[p]
				}
			}
			d.result = (*page)(words[(p-start)*len(page{}):])
			d.search(root, rows[p])
			err = ctx.Err()
		}
		wanted := roaring.FromDense(words, false)
		if start > 0 {
			wanted = roaring.AddOffset(wanted, uint32(start*pageRows))
		}
		found.addOwn(found.clip(rowBucket{rows: wanted}))
	}
	return err
}
