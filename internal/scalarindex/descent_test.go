package scalarindex

import (
	"math/rand/v2"
	"testing"
)

func TestKernelsEqualTheirGoTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, twins := range [][2]func(dst, rows, bits *strip, flip uint64) bool{{divert, divertGo}, {narrow, narrowGo}} {
		for range 2000 {
			var got [3]strip
			for range 1 << r.IntN(9) {
				got[r.IntN(3)][r.IntN(len(strip{}))] = r.Uint64() >> r.IntN(64)
			}
			want, dst, flip := got, r.IntN(2), -r.Uint64N(2) // dst may be the rows
			if twins[0](&got[dst], &got[1], &got[2], flip) != twins[1](&want[dst], &want[1], &want[2], flip) || got != want {
				t.Fatalf("got %x, want %x", got, want)
			}
		}
	}
}
