package postings

import (
	"math"
	"math/bits"

	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/wire"
	"github.com/tarn/tarn/postings/internal/kernel"
)

const (
	// A page ends with the block that takes it to pageSize bytes or maxPagePostings.
	// A phrase reads a whole page for one candidate, and a page costs 7 bytes.
	pageSize        = 16 << 10
	maxPagePostings = 1 << 15
	// maxPageSize keeps the number of a bit within 32 bits.
	maxPageSize = 1 << 28

	// firstFlag marks a posting's first position among the gaps that follow it.
	firstFlag = 1 << 31
)

// A pageWriter gathers the positions of some blocks.
type pageWriter struct {
	widths []byte
	bits   bitWriter
	blocks int
}

// add packs the values of a block of n postings: for each its first position, then its gaps.
func (w *pageWriter) add(values []uint32, n int) {
	var gaps uint32
	low, high := int32(-1), uint32(firstFlag) // the flag makes first positions the extremes
	for _, v := range values {
		gaps |= v &^ uint32(int32(v)>>31)
		low, high = min(low, int32(v)), max(high, v)
	}
	// A gap takes at least a bit, so a page's size bounds its number of positions.
	firstWidth, gapWidth := bits.Len32(high&^firstFlag), bits.Len32(gaps|1)
	// Rows of one pattern, such as log lines, have a term at nearly one position.
	base := min(uint32(low)&^firstFlag, math.MaxUint16)
	baseWidth := bits.Len32(high&^firstFlag - base)
	if firstWidth < 16 && gapWidth < 16 && (firstWidth-baseWidth)*n <= 24 {
		w.widths, base = append(w.widths, byte(gapWidth<<4|firstWidth)), 0
	} else {
		firstWidth = baseWidth
		w.widths = wire.AppendInt(append(w.widths, 0, byte(firstWidth), byte(gapWidth)), base)
	}
	w.bits.putPositions(values, base, uint(firstWidth), uint(gapWidth))
	w.blocks++
}

func (w *pageWriter) full() bool {
	return len(w.bits.buf) >= pageSize || w.blocks == maxPagePostings/BlockSize
}

// finish appends the page to dst and starts another.
func (w *pageWriter) finish(dst []byte) []byte {
	dst = append(append(dst, w.widths...), w.bits.finish()...)
	w.widths, w.bits.buf, w.blocks = w.widths[:0], w.bits.buf[:0], 0
	return dst
}

// A page is the positions of some blocks, still packed, as the cache keeps them.
type page struct {
	data   []byte // padding follows
	groups []kernel.Group
	wide   bool // some gaps pass kernel.MaxNarrowWidth
}

// decodePage returns page number i of the part, and its size in memory.
func (p *part) decodePage(i int, data []byte) (*page, int, error) {
	from, to := p.pages[i].rank, p.pages[i+1].rank
	pg := &page{groups: make([]kernel.Group, (to-from+kernel.GroupSize-1)/kernel.GroupSize)}
	in := wire.Reader{Rest: data}
	var bit uint64
	var base uint16
	var firstWidth, gapWidth byte
	for g := range pg.groups {
		if g%(BlockSize/kernel.GroupSize) == 0 {
			widths := in.Byte()
			if firstWidth, gapWidth, base = widths&15, widths>>4, 0; widths == 0 {
				firstWidth, gapWidth, base = in.Byte(), in.Byte(), uint16(in.Int(math.MaxUint16))
			}
			if firstWidth > 31 || gapWidth > 31 || gapWidth == 0 {
				in.Fail()
			}
			pg.wide = pg.wide || gapWidth > kernel.MaxNarrowWidth
		}
		rank := from + g*kernel.GroupSize
		n := min(kernel.GroupSize, to-rank)
		pg.groups[g] = kernel.Group{Bit: uint32(bit), Base: base, FirstWidth: firstWidth, GapWidth: gapWidth}
		bit += uint64(n)*uint64(firstWidth) + p.extrasBefore(rank, n)*uint64(gapWidth)
	}
	if in.Bad || (bit+7)/8 != uint64(len(in.Rest)) {
		return nil, 0, blockio.Corruptf("a page of positions is malformed")
	}
	pg.data = make([]byte, len(in.Rest), len(in.Rest)+kernel.Padding)
	copy(pg.data, in.Rest)
	return pg, cap(pg.data) + 8*len(pg.groups) + 64, nil
}

// locate writes a place for each of the first hits that the page holds, and returns how many
// places and positions that makes. The page starts at rank first of the container's part.
func (pg *page) locate(c *Container, first int, hits []Hit, places []kernel.Place) (n, positions int) {
	shift, places := int(c.rank)-first, places[:len(hits)]
	if wide := c.part.wide; wide != nil {
		return kernel.LocateGo(pg.data, pg.groups, wide[first:], shift, hits, places)
	}
	return kernel.Locate(pg.data, pg.groups, c.part.extras[first:], shift, hits, places)
}
