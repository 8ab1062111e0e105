// Package idset cuts and moves sets of row ids, at a cost that does not depend on the ids
// that are left out. It never changes a set that it is given, but may return it.
package idset

import (
	"math"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// Clip returns those of some ids that lie from first to last, which are not negative.
func Clip(ids *roaring64.Bitmap, first, last int64) *roaring64.Bitmap {
	const narrow = 1 << 28 // a range costs a container for each 65,536 ids
	if ids.IsEmpty() || ids.Minimum() >= uint64(first) && ids.Maximum() <= uint64(last) && first <= last {
		return ids
	}
	clipped := roaring64.New()
	if last-first < narrow {
		clipped.AddRange(uint64(first), uint64(last)+1)
		return roaring64.And(ids, clipped)
	}
	it := ids.Iterator()
	for it.AdvanceIfNeeded(uint64(first)); it.HasNext() && it.PeekNext() <= uint64(last); {
		clipped.Add(it.Next())
	}
	return clipped
}

// Shift adds an offset to every id. No sum may be negative.
func Shift(ids *roaring64.Bitmap, offset int64) *roaring64.Bitmap {
	if offset == 0 || ids.IsEmpty() {
		return ids
	}
	if last := ids.Maximum(); last <= math.MaxUint32 && last+uint64(offset) <= math.MaxUint32 {
		if small, err := to32(ids); err == nil {
			return roaring64.Roaring32AsRoaring64(roaring.AddOffset64(small, offset))
		}
	}
	shifted, it, buf := roaring64.New(), ids.ManyIterator(), make([]uint64, 1024)
	for n := it.NextMany(buf); n > 0; n = it.NextMany(buf) {
		for i := range n {
			buf[i] += uint64(offset)
		}
		shifted.AddMany(buf[:n])
	}
	return shifted
}

// to32 converts a set of ids below 2^32, since only that kind of bitmap can be shifted a
// container at a time. In the portable form it follows a count and the ids' high bits.
func to32(ids *roaring64.Bitmap) (*roaring.Bitmap, error) {
	data, err := ids.ToBytes()
	if err != nil {
		return nil, err
	}
	small := roaring.New()
	return small, small.UnmarshalBinary(data[8+4:])
}
