package scalarindex

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"
)

func TestKernelsEqualTheirGoTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, twins := range [][2]func(dst, rows *strip, bits *stripBytes, flip uint64) bool{{divert, divertGo}, {narrow, narrowGo}} {
		for range 2000 {
			var got [3]strip
			for range 1 << r.IntN(9) {
				got[r.IntN(3)][r.IntN(len(strip{}))] = r.Uint64() >> r.IntN(64)
			}
			bits := new(stripBytes)
			for i, word := range got[2] {
				binary.LittleEndian.PutUint64(bits[8*i:], word)
			}
			want, dst, flip := got, r.IntN(2), -r.Uint64N(2) // dst may be the rows
			if twins[0](&got[dst], &got[1], bits, flip) != twins[1](&want[dst], &want[1], bits, flip) || got != want {
				t.Fatalf("got %x, want %x", got, want)
			}
		}
	}
}
