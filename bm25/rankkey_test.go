package bm25

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestArrangingEqualsSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var s sorter
	for range 1000 {
		keys, scores := make([]rankKey, random.IntN(1<<random.IntN(12))), 1+random.IntN(1<<random.IntN(12))
		for i := range keys { // scores tie and spread over many powers of two, and documents cluster
			keys[i] = keyOf(float32(math.Pow(1.02, float64(random.IntN(scores)))), random.Uint32()>>random.IntN(32))
		}
		want := slices.Sorted(slices.Values(keys))
		slices.Reverse(want)
		to := random.IntN(len(keys) + 1)
		from := random.IntN(2) * random.IntN(to+1)
		s.arrange(keys, from, to)
		slices.SortFunc(keys[:from], func(a, b rankKey) int { return cmp.Compare(b, a) })
		if !slices.Equal(keys[:to], want[:to]) {
			t.Fatalf("of %d keys, those from %d to %d are out of place", len(keys), from, to)
		}
	}
}
