package bm25

import "github.com/tarn/tarn/postings"

// A term is the node of one posting list.
type term struct {
	field   *field
	text    string
	record  postings.Record
	list    postings.List
	holders int64 // under the search's statistics
	weight  float32
}

func (t *term) cost() int64 { return t.holders }

func (t *term) bound(key int) float32 { return t.boundFor(key, t.weight) }

func (t *term) boundFor(key int, weight float32) float32 {
	if c := t.list.At(key); c != nil {
		return weight * t.field.stretch * c.Best()
	}
	return absent
}

func (t *term) guess(rank int) float32 { return t.weight * t.list.Guess(rank) }

func (t *term) lead(from, to int, out sink) {
	t.walk(from, to, t.weight, out, func(c *postings.Container, b *postings.Batch, need float32) {
		if t.field.scorer(b.Key, t.weight).Score(b, c, need); b.N > 0 {
			out.take(b)
		}
	})
}

// walk visits those of the term's documents that pass a gate and a selective filter,
// and whose blocks could meet the gate's need at some weight. Their values are ranks.
func (t *term) walk(from, to int, weight float32, g gate, visit func(c *postings.Container, b *postings.Batch, need float32)) {
	s := t.field.s
	b := s.batches.take()
	weight *= t.field.stretch
	for c := t.next(from, to); c != nil; c = t.next(c.Key()+1, to) {
		need, decoded := g.need(firstDoc(c.Key())), 0
		leader := s.filter.leader(c.Key())
		cursor, end := c.Ranks(leader)
		// The filter leads if probing for its documents is quicker than decoding.
		if leader != nil && weight*c.Best() >= need && c.Outnumbers(leader.Len(), cursor, end, weight, need) {
			cursor = 0
		} else {
			leader = nil
		}
		for weight*c.Best() >= need && !s.fetcher.Stopped() {
			if leader != nil {
				cursor = leader.Next(b, cursor)
			} else {
				cursor = c.Gather(b, cursor, end, weight, need)
				decoded += b.N
			}
			if b.N == 0 {
				break
			}
			last := lastDoc(b)
			if leader != nil {
				b.KeepRanks(c.Probe(b.Docs(), b.Hits()))
				s.filter.dropDeleted(b)
			} else if s.filter.selective {
				s.filter.apply(b)
			}
			if g.sift(b); b.N > 0 {
				s.work.RowsScored += int64(b.N)
				visit(c, b, need)
			}
			if leader == nil && cursor == end {
				break
			}
			need = g.need(last)
		}
		s.work.BlocksScored += int64(decoded+postings.BlockSize-1) / postings.BlockSize
		s.work.BlocksSkipped += int64(c.Len()-decoded) / postings.BlockSize
	}
	s.batches.giveBack()
}

// next returns the first container with a key from one up to another, or nil.
func (t *term) next(from, to int) *postings.Container {
	if from+1 == to {
		return t.list.At(from)
	}
	if from < to {
		if c := t.list.Seek(from); c != nil && c.Key() < to {
			return c
		}
	}
	return nil
}

func (t *term) probe(key int, docs []uint16, scores []uint32, hits []postings.Hit) []postings.Hit {
	c := t.list.At(key)
	switch {
	case c == nil:
		return hits[:0]
	case scores == nil:
		return c.Find(docs, hits)
	}
	if hits = c.Probe(docs, hits); len(hits) > 0 {
		t.field.scorer(key, t.weight).Add(scores, docs, c, hits)
	}
	return hits
}

func (t *term) narrow(set *postings.Set) { set.And(t.list.At(set.Key())) }
