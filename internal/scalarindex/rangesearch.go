package scalarindex

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/tarn/tarn/internal/predicate"
)

// A presence is the rows that are not null, in both forms.
type presence struct {
	rows  *roaring.Bitmap
	pages slice
}

func (b *rangeBitmap) decodePresence(data []byte) (*presence, int, error) {
	rows, err := readBitmap(newCursor(data))
	if err != nil {
		return nil, 0, err
	}
	if !rows.IsEmpty() && int64(rows.Maximum()) >= int64(b.rows) {
		return nil, 0, corruptf("it has %d rows, but a value in row %d", b.rows, rows.Maximum())
	}
	pages, size, err := decodeSlice(data, b.rows)
	return &presence{rows, pages}, len(data) + size + decodedSize(rows), err
}

// loadSlices reads them as one, since every search takes them all.
func (b *rangeBitmap) loadSlices(ctx context.Context) ([]slice, error) {
	all := extent{offset: b.present.end()}
	for _, e := range b.slices {
		all.size = max(all.size, e.end()-all.offset)
	}
	return load(ctx, b.file, all, func(data []byte) ([]slice, int, error) {
		slices, total := make([]slice, len(b.slices)), len(data)
		for i, e := range b.slices {
			s, size, err := decodeSlice(data[e.offset-all.offset:][:e.size], b.rows)
			if err != nil {
				return nil, 0, err
			}
			slices[i], total = s, total+size
		}
		return slices, total, nil
	})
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
	const pagesAtOnce = 256 // whose results are held as plain bits
	slices, err := b.loadSlices(ctx)
	d := new(descent)
	for start := first - first%pagesAtOnce; start < len(rows) && err == nil; start += pagesAtOnce {
		end := min(start+pagesAtOnce, len(rows))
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
