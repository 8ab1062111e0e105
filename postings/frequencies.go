package postings

import (
	"math/bits"

	"github.com/tarn/tarn/internal/wire"
	"github.com/tarn/tarn/postings/internal/kernel"
)

// A posting's extra is its frequency minus one. A block stores the low bits of its
// extras as planes, a bit for each posting, and patches the few that need more.
const (
	maxPlanes = 7
	patchCost = 2 // bytes, as a rule
)

// appendExtras encodes the extras of one block.
func appendExtras(dst []byte, extras []uint32) []byte {
	var low [BlockSize]byte // 7 bits, and a flag for any above them
	var all uint32
	for i, extra := range extras {
		low[i%BlockSize] = byte(extra&0x7f) | byte(kernel.Less(0x7f, int(extra))<<7)
		all |= extra
	}
	planeSize := (len(extras) + 7) / 8

	var planes [maxPlanes + 1]uint64
	var above, patched uint64 // the postings that count planes, or the best count, cannot hold
	best, bestCost := 0, 1<<30
	for count := min(bits.Len32(all), maxPlanes); count >= 0; count-- {
		for i := range planeSize {
			// The multiplication gathers one bit of each byte in the top byte.
			planes[count] |= le.Uint64(low[8*i:]) >> count & 0x0101010101010101 * 0x0102040810204080 >> 56 << (8 * i)
		}
		above |= planes[count]
		if cost := count*planeSize + patchCost*bits.OnesCount64(above); cost < bestCost {
			best, bestCost, patched = count, cost, above
		}
	}

	dst = wire.AppendInt(dst, bits.OnesCount64(patched)<<3|best)
	for _, plane := range planes[:best] {
		dst = le.AppendUint64(dst, plane)[:len(dst)+planeSize]
	}
	for ; patched != 0; patched &= patched - 1 {
		i := bits.TrailingZeros64(patched)
		dst = wire.AppendInt(append(dst, byte(i)), extras[i]>>best)
	}
	return dst
}

// loadExtras decodes the extras of the n postings from rank first on.
func (p *part) loadExtras(in *wire.Reader, first, n int) {
	header := in.Int(BlockSize<<3 | maxPlanes)
	count, patches, planeSize := header&maxPlanes, header>>3, (n+7)/8
	out := (*[BlockSize]byte)(p.extras[first:])
	if planes := in.Next(count * planeSize); len(planes) > 0 {
		kernel.JoinPlanes(planes, planeSize, out)
	}
	patches = patchBytes(in, patches, count, out)
	if p.wide != nil {
		p.widen(first, first+n)
	}
	for range patches {
		i := int(in.Byte()) % BlockSize
		extra := uint32(out[i]) | uint32(in.Int((MaxPosition-1)>>count))<<count
		if extra > 0xff && p.wide == nil {
			p.wide = make([]uint32, len(p.extras))
			p.widen(0, first+n)
		}
		if out[i] = byte(extra); p.wide != nil {
			p.wide[first+i] = extra
		}
	}
}

// patchBytes applies patches above so many planes for as long as each has a varint of one byte
// and gives an extra of one byte, as nearly all do. It returns how many are left.
func patchBytes(in *wire.Reader, patches, planes int, extras *[BlockSize]byte) int {
	data, at, shift := in.Rest, 0, uint(planes)&maxPlanes
	for most := byte(0xff) >> max(shift, 1); patches > 0 && at+1 < len(data) && data[at+1] <= most; patches-- {
		extras[data[at]%BlockSize] |= data[at+1] << shift
		at += 2
	}
	in.Rest = data[at:]
	return patches
}

func (p *part) widen(from, to int) {
	for rank := from; rank < to; rank++ {
		p.wide[rank] = uint32(p.extras[rank])
	}
}

func (p *part) extra(rank int) uint32 {
	if p.wide != nil {
		return p.wide[rank]
	}
	return uint32(p.extras[rank])
}

// extrasBefore sums the first n extras, at most 8, of the group that starts at a rank.
func (p *part) extrasBefore(group, n int) uint64 {
	if p.wide != nil {
		return kernel.SumFirst((*[kernel.GroupSize]uint32)(p.wide[group:]), uint(n))
	}
	return kernel.SumFirst((*[kernel.GroupSize]byte)(p.extras[group:]), uint(n))
}

// Frequency returns how often the term occurs in the document that a probe found.
func (c *Container) Frequency(hit Hit) uint32 { return c.part.extra(int(c.rank)+int(uint16(hit))) + 1 }
