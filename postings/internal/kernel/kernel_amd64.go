//go:build !purego

package kernel

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

// The tables that the assembly reads.
var (
	// For each byte: the zeros below each one bit, then 8 times all its zeros,
	// each shifted into the high byte.
	zerosBeforeOne [256][16]uint16
	// For each byte: where its ones are.
	onePlaces [256][8]uint16
	// For each width and first bit: how to spread 8 fields over 32-bit lanes.
	unpackers [MaxNarrowWidth + 1][8]struct{ shuffle, shift, mask, _ [8]uint32 }
	// For each extra: its frequency.
	frequencies [256]float32
	// The ones in each number below 16.
	nibbleOnes [16]byte
	// The numbers from 0.
	lanes [32]uint16
	// Which byte holds each bit.
	byteOfBit [32]byte
)

func init() {
	x := &cpu.X86
	if !x.HasAVX2 || !x.HasBMI1 || !x.HasBMI2 || !x.HasPOPCNT {
		return
	}
	fillTables()
	instructionSets = append(instructionSets, useAVX2)
	if x.HasAVX512F && x.HasAVX512BW && x.HasAVX512VL && x.HasAVX512VBMI2 && x.HasAVX512VPOPCNTDQ {
		instructionSets = append(instructionSets, useAVX512)
	}
	for _, use := range instructionSets {
		use()
	}
}

func useAVX2() {
	DecodeSplit, DecodeBitmap = decodeSplitAVX2, decodeBitmapAVX2
	ProbeShortArray, ProbeSplit = probeShortArrayAVX2, probeSplitAVX2
	ProbeBitmap, RankBitmap = probeBitmapAVX2, rankBitmapAVX2
	AndBitmaps, OrBitmaps, SetBits = andBitmapsAVX2, orBitmapsAVX2, setBitsAVX2
	joinWholePlanes = joinWholePlanesAVX2
	Locate, Expand, Match = locateAVX2, expandAVX2, matchAVX2
	Score, AddScores, CountUp = scoreAVX2, addScoresAVX2, countUpAVX2
	AtLeast, FirstAtLeast = atLeastAVX2, firstAtLeastAVX2
}

// useAVX512 replaces the kernels that one instruction nearly does: packing lanes, or counting ones.
func useAVX512() {
	DecodeSplit, DecodeBitmap, AtLeast = decodeSplitAVX512, decodeBitmapAVX512, atLeastAVX512
	AndBitmaps, OrBitmaps = andBitmapsAVX512, orBitmapsAVX512
}

func fillTables() {
	for i := range lanes {
		lanes[i], byteOfBit[i] = uint16(i), byte(i/8)
	}
	for n := range nibbleOnes {
		nibbleOnes[n] = byte(bits.OnesCount(uint(n)))
	}
	for b := range 256 {
		frequencies[b] = float32(b + 1)
		ones := 0
		for rest := uint8(b); rest != 0; rest &= rest - 1 {
			place := bits.TrailingZeros8(rest)
			onePlaces[b][ones], zerosBeforeOne[b][ones] = uint16(place), uint16(place-ones)<<8
			ones++
		}
		for lane := range 8 {
			zerosBeforeOne[b][8+lane] = uint16(8-ones) << 8
		}
	}
	for width := range unpackers {
		for first := range 8 {
			u := &unpackers[width][first]
			for lane := range 8 {
				bit := uint32(first + lane*width)
				u.shuffle[lane], u.shift[lane], u.mask[lane] = bit/8*0x01010101+0x03020100, bit%8, 1<<width-1
			}
		}
	}
}

//go:noescape
func decodeSplitAVX2(unary []byte, skip, high int, lows []byte, out []uint16)

//go:noescape
func decodeBitmapAVX2(words *Bitmap, at int, first uint64, out []uint16)

//go:noescape
func probeShortArrayAVX2(values, docs []uint16, hits []Hit) (found int)

//go:noescape
func probeSplitAVX2(lows []byte, starts *Starts, docs []uint16, hits []Hit) (found int)

//go:noescape
func probeBitmapAVX2(words *Bitmap, docs []uint16, hits []Hit) (found int)

//go:noescape
func rankBitmapAVX2(words *Bitmap, ranks *Ranks, hits []Hit)

//go:noescape
func andBitmapsAVX2(a, b, out *Bitmap, flip uint64) (n int)

//go:noescape
func orBitmapsAVX2(a, b, out *Bitmap) (n int)

//go:noescape
func joinWholePlanesAVX2(planes []byte, out *[PlaneBits]byte)

//go:noescape
func expandAVX2(data []byte, places []Place, first int, step uint32, out []Spot)

//go:noescape
func matchAVX2(data []byte, places []Place, spots, out []Spot, shift int, reach, step uint32) (kept int)

//go:noescape
func scoreAVX2(s Scorer, docs []uint16, values []uint32, extras []byte)

//go:noescape
func addScoresAVX2(s Scorer, docs []uint16, scores []uint32, extras []byte, hits []Hit)

//go:noescape
func atLeastAVX2(docs *[BatchRoom]uint16, values *[BatchRoom]uint32, n int, least uint32) (kept int)

//go:noescape
func countUpAVX2(values []uint32, first uint32)

//go:noescape
func setBitsAVX2(words *Bitmap, docs []uint16)

//go:noescape
func firstAtLeastAVX2(values []float32, weight, least float32) (at int)

//go:noescape
func locateAVX2(data []byte, groups []Group, extras []byte, shift int, hits []Hit, places []Place) (n, positions int)

//go:noescape
func decodeSplitAVX512(unary []byte, skip, high int, lows []byte, out []uint16)

//go:noescape
func decodeBitmapAVX512(words *Bitmap, at int, first uint64, out []uint16)

//go:noescape
func atLeastAVX512(docs *[BatchRoom]uint16, values *[BatchRoom]uint32, n int, least uint32) (kept int)

//go:noescape
func andBitmapsAVX512(a, b, out *Bitmap, flip uint64) (n int)

//go:noescape
func orBitmapsAVX512(a, b, out *Bitmap) (n int)
