package kernel

// PlaneBits is how many bits a whole plane has.
const PlaneBits = 64

// spread moves bit i of a byte to byte i of a word.
var spread = func() (table [256]uint64) {
	for b := 1; b < len(table); b++ {
		table[b] = table[b>>1]<<8 | uint64(b&1)
	}
	return table
}()

// JoinPlanes makes a byte of the bits that stand at each place in some planes, of which the
// first has the lowest bits. There are 1 to 8 planes, each of size bytes, and 8*size bytes are written.
func JoinPlanes(planes []byte, size int, out *[PlaneBits]byte) {
	if size == PlaneBits/8 {
		joinWholePlanes(planes, out)
	} else {
		joinPlanes(planes, size, out)
	}
}

func joinWholePlanesGo(planes []byte, out *[PlaneBits]byte) { joinPlanes(planes, PlaneBits/8, out) }

func joinPlanes(planes []byte, size int, out *[PlaneBits]byte) {
	for i := range size {
		var eight uint64
		for at := len(planes) - size + i; at >= 0; at -= size {
			eight = 2*eight + spread[planes[at]]
		}
		le.PutUint64(out[8*i:], eight)
	}
}
