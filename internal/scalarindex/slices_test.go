package scalarindex

import (
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
)

func TestASliceHasTheRowsThatTheLibraryWrote(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for round := range 24 {
		want := roaring.New()
		for p := range r.Uint64N(7) {
			longest := []uint64{1, 20, 3000}[r.IntN(3)]
			for range []int{0, 1, 300, 9000}[r.IntN(4)] {
				first := p*pageRows + r.Uint64N(pageRows)
				want.AddRange(first, first+1+r.Uint64N(longest))
			}
		}
		if round%2 == 0 {
			want.RunOptimize()
		}
		data, _ := want.ToBytes()
		s, _, err := decodeSlice(data, 8*pageRows)
		if err != nil {
			t.Fatal(err)
		}
		got := roaring.New()
		for p, page := range s {
			for i, b := range page {
				for ; b != 0; b &= b - 1 {
					got.AddInt(p*pageRows + 8*i + bits.TrailingZeros8(b))
				}
			}
		}
		if !got.Equals(want) {
			t.Fatalf("got %d rows, want %d", got.GetCardinality(), want.GetCardinality())
		}
	}
}
