package kernel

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
