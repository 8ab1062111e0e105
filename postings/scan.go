package postings

import (
	"github.com/tarn/tarn/internal/blockio"
)

// maxSpots is how many positions are expanded at a time, if more than one
// document's. It bounds memory when documents are very long.
const maxSpots = 1 << 16

// Few returns how many of the first hits, at least one, to expand together.
func (c *Container) Few(hits []Hit) int {
	if c.part.wide == nil { // at most 256 positions each
		return len(hits)
	}
	spots := 0
	for i, hit := range hits {
		if spots += int(c.Frequency(hit)); spots > maxSpots && i > 0 {
			return i
		}
	}
	return len(hits)
}

// A Scanner reads whole lists, and checks all that a search trusts of them. The zero
// value is ready for use.
type Scanner struct {
	list        List
	batch       Batch
	positions   Positions
	occurrences []Occurrence
}

// Scan calls visit with all the occurrences of a record's list, some at a time and in
// order. If the field keeps no positions they are made up. norms gives those of a key;
// if it is nil, score bounds are not checked.
func (s *Scanner) Scan(fetcher *blockio.Fetcher, field *Field, r *Record, norms func(key int) Norms, visit func([]Occurrence)) {
	if r.inline {
		var err error
		s.occurrences, err = field.readInline(s.occurrences[:0], r)
		fetcher.Fail(err)
		visit(s.occurrences)
		return
	}
	fail := func(fault string) { fetcher.Fail(blockio.Corruptf("the posting list at byte %d %s", r.offset, fault)) }
	s.list.Open(fetcher, field, r)
	s.list.Want()
	docs, last := 0, -1
	for c := s.list.Seek(0); c != nil && !fetcher.Stopped(); c = s.list.Seek(c.Key() + 1) {
		for rank := 0; rank < c.Len() && fetcher.Err() == nil; {
			rank = c.Gather(&s.batch, rank, c.Len(), 1, 0)
			for _, low := range s.batch.Docs() {
				doc := c.Key()<<16 | int(low)
				if doc <= last || doc >= field.Docs {
					fail("is out of order or out of range")
					return
				}
				last = doc
			}
			if norms != nil && !s.bounded(c, norms(c.Key())) {
				fail("has a score above its stored bound")
			}
			if !s.expand(c, visit) {
				fail("has positions out of order or out of range")
			}
		}
		docs += c.Len()
	}
	if docs != r.Docs && !fetcher.Stopped() {
		fail("is not as long as its record says")
	}
}

// bounded reports whether the bound of each block covers the batch's postings.
func (s *Scanner) bounded(c *Container, norms Norms) bool {
	for i, rank := range s.batch.Values() {
		best := c.part.best[(c.rank+int32(rank))/BlockSize]
		if s.list.field.Scale.Saturation(c.Frequency(rank), norms[s.batch.docs[i]]) > best {
			return false
		}
	}
	return true
}

// expand visits the occurrences of the batch, and reports whether they were sound.
func (s *Scanner) expand(c *Container, visit func([]Occurrence)) bool {
	for docs, ranks := s.batch.Docs(), s.batch.Values(); len(docs) > 0; {
		n, spots := c.Few(ranks), s.occurrences[:0]
		if s.list.field.Positions {
			s.list.WantPositions(c, ranks)
			spots = s.positions.Expand(spots, &s.list, c, ranks[:n])
		} else {
			for i, rank := range ranks[:n] {
				for position := range c.Frequency(rank) {
					if spots = append(spots, Spot(i)<<32|Spot(position)); len(spots) == maxSpots {
						s.emit(c, docs, spots, visit)
						if spots = spots[:0]; s.list.fetcher.Stopped() {
							return true
						}
					}
				}
			}
		}
		for i, spot := range spots {
			if uint32(spot) > MaxPosition || i > 0 && spot < spots[i-1] {
				return false
			}
		}
		s.emit(c, docs, spots, visit)
		s.occurrences, docs, ranks = spots, docs[n:], ranks[n:]
	}
	return true
}

// emit turns spots among docs into occurrences, and visits them.
func (s *Scanner) emit(c *Container, docs []uint16, spots []Spot, visit func([]Occurrence)) {
	for i, spot := range spots {
		spots[i] = Occurrence(c.key)<<48 | Occurrence(docs[spot>>32])<<32 | spot&0xffffffff
	}
	visit(spots)
}
