package bm25

import (
	"fmt"
	"slices"

	"github.com/tarn/tarn/postings"
)

// maxBacktracking bounds the search for one match among tokens that share positions.
const maxBacktracking = 1 << 20

var errTangled = fmt.Errorf("the phrase is past the limit of %d ways to match a row: lower its slop", maxBacktracking)

// A sloppyMatcher finds where a phrase lies in one document, within its slop. A word's
// displacement is its position less its offset. The words match if their displacements
// differ by at most the slop, and words with different offsets have different positions.
type sloppyMatcher struct {
	words   []word
	slop    int
	ordinal bool // no two terms share a position
	tracks  []track
	steps   int // of backtracking, for this match

	stopped   func() bool // may be nil
	untilAsks int         // how much work may be done before stopped is asked again
}

// interrupted takes note of some work, and reports whether the search is known to have stopped.
func (m *sloppyMatcher) interrupted(work int) bool {
	if m.untilAsks -= work; m.untilAsks >= 0 {
		return false
	}
	if m.stopped != nil && m.stopped() {
		return true
	}
	m.untilAsks = 1 << 16
	return false
}

// A track is one word's positions in a document.
type track struct {
	spots []postings.Spot // less those that are too early for any later match
	pick  int
	rest  []postings.Spot // those of later documents
}

func (t *track) position() int { return int(uint32(t.spots[t.pick])) }

func (m *sloppyMatcher) reset(p *phrase) {
	m.words, m.slop, m.ordinal = p.words, p.slop, p.field.Step > 0
	m.tracks = slices.Grow(m.tracks[:0], len(p.words))[:len(p.words)]
}

// alignTogether follows alignWithAnchor, and checks that the words are also within the
// slop of each other. If memory is short it gives back some of the candidates taken.
func (p *phrase) alignTogether(frequencies []uint32, taken int) int {
	a := &p.s.aligner
	m := &a.sloppy
	m.reset(p)
	m.stopped = p.s.fetcher.Stopped
	a.spots = a.spots[:0]
	for i := range p.words {
		w, t := &p.words[i], &m.tracks[i]
		if i > 0 && w.text == p.words[w.twin].text {
			t.rest = m.tracks[w.twin].rest
			continue
		}
		c, hits := p.locate(w, a.live.Hits())
		if c == nil {
			return taken
		}
		if few := c.Few(hits); few < a.live.N {
			taken, a.live.N = indexOf(a.live.Values()[few]), few
		}
		start := len(a.spots)
		a.spots = a.positions.Expand(a.spots, &w.list, c, hits[:a.live.N])
		t.rest = a.spots[start:]
	}

	kept := a.live.Hits()[:0]
	for owner := range a.live.N {
		for i := range m.tracks {
			t, n := &m.tracks[i], 0
			if twin := p.words[i].twin; twin > 0 {
				t.spots = m.tracks[twin].spots
				continue
			}
			for n < len(t.rest) && int(t.rest[n]>>32) == owner {
				n++
			}
			t.spots, t.rest = t.rest[:n], t.rest[n:]
		}
		if frequency := m.count(nil); frequency > 0 {
			frequencies[len(kept)], kept = frequency, append(kept, hitAt(owner))
		}
		if m.steps > maxBacktracking {
			p.s.fetcher.Fail(errTangled)
		}
		if p.s.fetcher.Err() != nil {
			m.steps, kept = 0, nil
			break
		}
	}
	a.live.Keep(kept)
	return taken
}

// count returns how many positions of the first word belong to a match. At each it calls
// found, unless that is nil, with the tracks' picks on the match.
func (m *sloppyMatcher) count(found func()) (n uint32) {
	first := &m.tracks[0]
	for first.pick = 0; first.pick < len(first.spots) && m.steps <= maxBacktracking && !m.interrupted(len(m.tracks)); first.pick++ {
		if (first.pick == 0 || first.position() != int(uint32(first.spots[first.pick-1]))) && m.matchAt(first.position()) {
			if n++; found != nil {
				found()
			}
		}
	}
	return n
}

// matchAt reports whether there is a match with the first word at an anchor, which must
// be above the one before. Each word picks its first free position in a window of
// displacements, and the window slides on until all of them fit.
func (m *sloppyMatcher) matchAt(anchor int) bool {
	for i := 1; i < len(m.tracks); i++ {
		t := &m.tracks[i]
		for t.pick = 0; len(t.spots) > 0 && t.position()-m.words[i].offset < anchor-m.slop; {
			t.spots = t.spots[1:]
		}
	}
	for low := anchor - m.slop; low <= anchor && !m.interrupted(len(m.tracks)); {
		high := low + m.slop
		for i := 1; i < len(m.tracks); i++ {
			t, w := &m.tracks[i], &m.words[i]
			least := low + w.offset
			if w.twin > 0 {
				least = max(least, m.tracks[w.twin].position()+1)
			}
			for t.pick < len(t.spots) && (t.position() < least || t.position() == anchor && w.offset != 0) {
				t.pick++
			}
			if t.pick == len(t.spots) {
				return false
			}
			high = max(high, t.position()-w.offset)
		}
		if high == low+m.slop {
			m.steps = 0
			return m.ordinal || m.backtrack(1, anchor, anchor)
		}
		low = high - m.slop
	}
	return false
}

// backtrack picks positions for the words from number i on, given the least and greatest
// displacement so far. It is needed only where different terms can share a position.
func (m *sloppyMatcher) backtrack(i, low, high int) bool {
	if i == len(m.tracks) {
		return true
	}
	t, offset := &m.tracks[i], m.words[i].offset
	for t.pick = 0; t.pick < len(t.spots) && t.position()-offset <= low+m.slop; t.pick++ {
		if m.steps++; m.steps > maxBacktracking || m.interrupted(i) {
			return false
		}
		displacement := t.position() - offset
		free := displacement >= high-m.slop
		// Offsets ascend, and no word lies further than high beyond its own.
		for j := i - 1; j >= 0 && free && m.words[j].offset+high >= t.position(); j-- {
			free = m.words[j].offset == offset || m.tracks[j].position() != t.position()
		}
		if free && m.backtrack(i+1, min(low, displacement), max(high, displacement)) {
			return true
		}
	}
	return false
}
