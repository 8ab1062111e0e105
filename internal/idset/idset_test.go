package idset_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/idset"
)

func TestClipAndShiftEqualThoseOfEachID(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		base := []int64{0, 1 << 20, 1<<32 - 100_000, 1 << 40, math.MaxInt64 - 1<<41}[random.IntN(5)]
		span := []int64{100, 70_000, 200_000, 1 << 40}[random.IntN(4)]
		ids := roaring64.New()
		for range random.IntN(1 + int(min(span, 3e6)%30_001)) {
			ids.Add(uint64(base + random.Int64N(span)))
		}
		if start := uint64(base + random.Int64N(span)); random.IntN(2) == 0 {
			ids.AddRange(start, start+random.Uint64N(9000))
			ids.RunOptimize()
		}
		first := max(base+random.Int64N(span)-span/2, 0)
		last, offset := first+random.Int64N(2*span)%(1<<40)-1, []int64{0, -first, 77, 1 << 16, 1 << 33}[random.IntN(5)]

		var want []uint64
		before := ids.ToArray()
		for _, id := range before {
			if first <= int64(id) && int64(id) <= last {
				want = append(want, id+uint64(offset))
			}
		}
		// Searches read a set through its portable form.
		data, err := idset.Shift(idset.Clip(ids, first, last), offset).ToBytes()
		got := roaring64.New()
		if err != nil || got.UnmarshalBinary(data) != nil || !slices.Equal(got.ToArray(), want) || !slices.Equal(ids.ToArray(), before) {
			t.Fatalf("%d ids from %d to %d, plus %d: got %d, want %d (%v)", len(before), first, last, offset, got.GetCardinality(), len(want), err)
		}
	}
}
