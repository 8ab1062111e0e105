package bm25

import (
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/postings"
)

// An aligner is the scratch memory for matching the positions of phrases.
type aligner struct {
	positions   postings.Positions
	spots       []postings.Spot
	live        postings.Batch // the candidates that may still match, with their hits as values
	anchors     [postings.Chunk]postings.Hit
	kept        [postings.Chunk]postings.Hit
	frequencies [postings.Chunk + 1]uint32
	sloppy      sloppyMatcher
	planned     bool // whether the pages of all phrases were asked for
}

// align narrows a batch, whose documents have all the words, to those that have the
// phrase. It returns their frequencies, which are valid until the next call.
func (p *phrase) align(b *postings.Batch) []uint32 {
	a, kept := &p.s.aligner, 0
	if !a.planned && p.s.fetcher.Distant() && b.N > 0 && p.wantPositions(b) {
		p.s.planPositions()
	}
	for at := 0; at < b.N && !p.s.fetcher.Stopped(); {
		a.live.Load(b.Key, b.Docs()[at:])
		taken := p.alignWithAnchor(a.frequencies[kept:])
		if a.live.N > 0 && !p.anchorDecides() {
			taken = p.alignTogether(a.frequencies[kept:], taken)
		}
		for i, hit := range a.live.Values() {
			a.kept[kept+i] = hit + hitAt(at)
		}
		at, kept = at+taken, kept+a.live.N
	}
	b.Keep(a.kept[:kept])
	return a.frequencies[:kept]
}

// anchorDecides reports whether the words match wherever each is near enough to the anchor.
// That is so with no slop, or with just two words that cannot share a position.
func (p *phrase) anchorDecides() bool {
	return p.slop == 0 || len(p.words) == 2 && p.words[0].text != p.words[1].text && p.field.Step > 0
}

// locate finds a word in every live candidate. If it cannot, it leaves none alive.
func (p *phrase) locate(w *word, room []postings.Hit) (*postings.Container, []postings.Hit) {
	live := &p.s.aligner.live
	if c := w.list.At(live.Key); c != nil {
		if hits := c.Probe(live.Docs(), room); len(hits) == live.N {
			return c, hits
		}
	}
	p.s.fetcher.Fail(blockio.Corruptf("the documents of the term %q are out of order", w.text))
	live.N = 0
	return nil, nil
}

// alignWithAnchor takes as many live candidates as fit in memory, and returns their
// number. It leaves alive those in which every word is within the slop of some position of
// the anchor, and writes how many such positions each has.
func (p *phrase) alignWithAnchor(frequencies []uint32) (taken int) {
	a, anchor := &p.s.aligner, &p.rarest[p.anchor]
	own, anchors := p.locate(anchor, a.anchors[:])
	if own == nil {
		return 0
	}
	taken = own.Few(anchors)
	a.live.N, anchors = taken, anchors[:taken]
	var spots []postings.Spot
	for i := 0; i < len(p.rarest) && a.live.N > 0 && !p.s.fetcher.Stopped(); i++ {
		w := &p.rarest[i]
		if w == anchor {
			continue
		}
		c, hits := p.locate(w, a.live.Hits())
		if c == nil {
			break
		}
		if w.list.PrefetchPositions(c, hits); anchors != nil { // the first two words wait together
			anchor.list.PrefetchPositions(own, anchors)
			a.spots = a.positions.Expand(a.spots[:0], &anchor.list, own, anchors)
			spots, anchors = a.spots, nil
		}
		spots = a.positions.Match(spots, &w.list, c, hits, w.offset-anchor.offset, p.slop)
		a.tally(spots, frequencies)
	}
	return taken
}

// tally leaves alive the candidates that own spots, renumbers the spots to suit, and
// writes how many different ones each has.
func (a *aligner) tally(spots []postings.Spot, frequencies []uint32) {
	owners, n, count, last := a.live.Hits(), 0, uint32(0), ^postings.Spot(0)
	for i, spot := range spots {
		// fresh is 1 at an owner's first spot, and then clears the count. A branch would mispredict.
		fresh := uint32(((spot^last)>>32 + 0xffffffff) >> 32)
		if count &= fresh - 1; spot != last {
			count++
		}
		n += int(fresh)
		owners[n-1], frequencies[n-1] = hitAt(int(spot>>32)), count
		spots[i], last = postings.Spot(n-1)<<32|spot&0xffffffff, spot
	}
	a.live.Keep(owners[:n])
}

// wantPositions adds to the next round the pages that aligning a batch needs, and reports
// whether any was not at hand.
func (p *phrase) wantPositions(b *postings.Batch) (missing bool) {
	for _, w := range p.rarest {
		if c := w.list.At(b.Key); c != nil && w.list.WantPositions(c, c.Probe(b.Docs(), b.Hits())) {
			missing = true
		}
	}
	return missing
}

// planPositions asks for the pages of every candidate of every phrase, so that a distant
// source gives them in one round.
func (s *search) planPositions() {
	s.aligner.planned = true
	set := s.takeSet()
	for _, p := range s.phrases.taken() {
		for key := 0; key < s.keys && !s.fetcher.Stopped(); key++ {
			set.Fill(key)
			p.intersect(set)
			s.filter.narrow(set, true)
			s.eachBatch(set.Container(), func(b *postings.Batch) { p.wantPositions(b) })
		}
	}
	s.giveBackSet(set)
}
