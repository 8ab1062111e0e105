package kernel

import "unsafe"

// MaxNarrowWidth is the widest gap of which 8 fit one 16-byte load.
const MaxNarrowWidth = 14

// A Spot is a position in the low 32 bits and, above it, its owner: the index of its place.
type Spot = uint64

// A Place is a cursor over one posting's positions.
type Place struct {
	Position uint32 // the current one
	Left     uint32 // how many follow
	Bit      uint32 // where the next gap is
	Width    uint32 // of a gap
}

func (p *Place) advance(data []byte, step uint32) {
	p.Position += step + BitsAt(data, p.Bit, p.Width)
	p.Bit += p.Width
	p.Left--
}

// BitsAt returns a field of up to 32 bits. The 8 bytes from its first must exist.
func BitsAt(data []byte, bit, width uint32) uint32 {
	at := int(bit / 8)
	return uint32(le.Uint64(data[at:at+8]) >> (bit % 8) & (1<<(width&63) - 1))
}

// GroupSize is how many postings share a Group.
const GroupSize = 8

// A Group says where the positions of GroupSize postings start, and how wide they are.
// Each posting has its first position and then its gaps.
type Group struct {
	Bit                  uint32
	Base                 uint16 // added to first positions
	FirstWidth, GapWidth uint8  // at most 31
}

// SumFirst sums the first n, at most all, of a group's extras.
func SumFirst[E Extra](extras *[GroupSize]E, n uint) (sum uint64) {
	if unsafe.Sizeof(extras[0]) == 1 {
		const evenBytes = 0x00ff00ff00ff00ff
		x := le.Uint64((*[8]byte)(unsafe.Pointer(extras))[:]) & firstBytes[n&15]
		return (x&evenBytes + x>>8&evenBytes) * 0x0001000100010001 >> 48
	}
	for _, extra := range extras[:n] {
		sum += uint64(extra)
	}
	return sum
}

var firstBytes = [16]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

// LocateGo writes a place for each hit, whose rank plus shift indexes the extras and, over
// GroupSize, the groups. It stops at the first that is outside the groups or whose positions
// are outside data, and returns how many places and positions it found. Every group that a
// hit is in must have all its extras, and data must be under 512 MiB with padding after it.
func LocateGo[E Extra](data []byte, groups []Group, extras []E, shift int, hits []Hit, places []Place) (n, positions int) {
	// The test of end stands for the bounds checks on data, and that of groups for the extras'.
	start, eights, end := unsafe.Pointer(unsafe.SliceData(data)), unsafe.Pointer(unsafe.SliceData(extras)), 8*uint64(len(data))
	places = places[:len(hits)]
	for n, hit := range hits {
		rank := uint(shift + int(uint16(hit)))
		if rank/GroupSize >= uint(len(groups)) {
			return n, n + positions
		}
		g, i := &groups[rank/GroupSize], rank%GroupSize
		eight := (*[GroupSize]E)(unsafe.Add(eights, uintptr(rank-i)*unsafe.Sizeof(extras[0])))
		firstWidth, gapWidth, left := uint64(g.FirstWidth), uint64(g.GapWidth), uint64(eight[i])
		first := uint64(g.Bit) + uint64(i)*firstWidth + SumFirst(eight, i)*gapWidth
		if first+firstWidth+left*gapWidth > end {
			return n, n + positions
		}
		position := le.Uint64((*[8]byte)(unsafe.Add(start, first/8))[:]) >> (first % 8) & (1<<(firstWidth%64) - 1)
		p := &places[n]
		p.Position, p.Left, p.Bit, p.Width = uint32(g.Base)+uint32(position), uint32(left), uint32(first+firstWidth), uint32(gapWidth)
		positions += int(left)
	}
	return len(hits), len(hits) + positions
}

// The kernels below read the gaps of places from data, in which they must lie with
// padding after them. step is the least distance between two positions. Their twins
// take gaps of at most MaxNarrowWidth bits.

// ExpandGo writes a Spot for every position of places, numbering them from first.
// out must have room for them and for 8 more.
func ExpandGo(data []byte, places []Place, first int, step uint32, out []Spot) {
	n := 0
	for i, p := range places {
		owner := Spot(first+i) << 32
		out[n] = owner | Spot(p.Position)
		for n++; p.Left > 0; n++ {
			p.advance(data, step)
			out[n] = owner | Spot(p.Position)
		}
	}
}

// MatchGo copies to out the spots whose owner, an index in places, has a position from
// shift to shift + reach further on, and returns how many. Spots must ascend. out may be
// spots, or start before it. The places are used up.
func MatchGo(data []byte, places []Place, spots, out []Spot, shift int, reach, step uint32) (kept int) {
	for _, spot := range spots {
		p, least := &places[spot>>32], int64(uint32(spot))+int64(shift)
		for p.Left > 0 && int64(p.Position) < least {
			p.advance(data, step)
		}
		out[kept] = spot
		kept += int((uint64(p.Position-uint32(least)) - uint64(reach) - 1) >> 63)
	}
	return kept
}
