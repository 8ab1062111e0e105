package postings

import (
	"slices"

	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/postings/internal/kernel"
)

// A Spot is a position in the low 32 bits and, above it, its owner: the index of
// its document in some list of candidates.
type Spot = kernel.Spot

// Positions reads the positions of lists. The zero value is ready for use.
//
// Its methods take the hits of a Probe of the list's current container in which
// every document was found, at most Chunk of them.
type Positions struct {
	places [Chunk]kernel.Place
}

// Expand appends a spot for each position of each hit.
func (r *Positions) Expand(dst []Spot, l *List, c *Container, hits []Hit) []Spot {
	for at := 0; at < len(hits); {
		pg, n, positions := r.locate(l, c, hits, at)
		if pg == nil {
			break
		}
		expand := kernel.Expand
		if pg.wide {
			expand = kernel.ExpandGo
		}
		dst = slices.Grow(dst, positions+8)
		expand(pg.data[:cap(pg.data)], r.places[at:at+n], at, l.field.Step, dst[len(dst):cap(dst)])
		dst, at = dst[:len(dst)+positions], at+n
	}
	return dst
}

// Match keeps the spots whose owner's hit has a position shift further on, give or
// take a slop of under 2^30. The spots must ascend.
func (r *Positions) Match(spots []Spot, l *List, c *Container, hits []Hit, shift, slop int) []Spot {
	kept := 0
	for at, rest := 0, spots; at < len(hits); {
		pg, n, _ := r.locate(l, c, hits, at)
		if pg == nil {
			break
		}
		match := kernel.Match
		if pg.wide {
			match = kernel.MatchGo
		}
		at += n
		inPage, _ := slices.BinarySearch(rest, Spot(at)<<32)
		kept += match(pg.data[:cap(pg.data)], r.places[:at], rest[:inPage], spots[kept:], shift-slop, uint32(2*slop), l.field.Step)
		rest = rest[inPage:]
	}
	return spots[:kept]
}

// locate fills in the places of the hits, from number at on, that share a page. It
// returns that page, or nil after a failure, and the numbers of hits and positions.
func (r *Positions) locate(l *List, c *Container, hits []Hit, at int) (pg *page, n, positions int) {
	i := c.pageOf(hits[at])
	if pg = l.loadPage(c.part, i); pg == nil {
		return nil, 0, 0
	}
	if n, positions = pg.locate(c, c.part.pages[i].rank, hits[at:], r.places[at:]); n == 0 {
		l.fetcher.Fail(blockio.Corruptf("a page of positions does not fit its postings"))
		return nil, 0, 0
	}
	return pg, n, positions
}

func (c *Container) pageOf(hit Hit) int {
	rank, i := int(c.rank)+int(uint16(hit)), 0
	for c.part.pages[i+1].rank <= rank {
		i++
	}
	return i
}

// loadPage returns page i of the list's current part, or nil after a failure.
func (l *List) loadPage(p *part, i int) *page {
	if p.inline != nil {
		return p.inline
	}
	if l.pageRef != &p.pages[i] {
		block := l.pageBlock(p, i)
		if l.page = blockio.Cached[page](l.fetcher, block.Offset); l.page == nil {
			l.page = blockio.Load[page](l.fetcher, block, p.pageDecoder(i))
		}
		l.pageRef = &p.pages[i]
	}
	return l.page
}

func (l *List) pageBlock(p *part, i int) blockio.Block {
	return blockio.Block{Offset: l.parts[l.at].positions + p.pages[i].offset, Size: p.pages[i+1].offset - p.pages[i].offset}
}

func (p *part) pageDecoder(i int) blockio.Decoder {
	return func(data []byte) (any, int, error) { return p.decodePage(i, data) }
}

// WantPositions adds to the next round the pages of some hits in the list's current
// container, and reports whether any was not at hand.
func (l *List) WantPositions(c *Container, hits []Hit) (missing bool) {
	if c.part.inline != nil {
		return false
	}
	end := 0
	for _, hit := range hits {
		if int(c.rank)+int(uint16(hit)) < end {
			continue
		}
		i := c.pageOf(hit)
		end = c.part.pages[i+1].rank
		if block := l.pageBlock(c.part, i); blockio.Cached[page](l.fetcher, block.Offset) == nil {
			l.fetcher.Want(block, c.part.pageDecoder(i))
			missing = true
		}
	}
	return missing
}
