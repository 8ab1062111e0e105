package bm25

import (
	"math"

	"github.com/tarn/tarn/internal/segment"
	"github.com/tarn/tarn/postings"
)

// A field is a field of the archive under the statistics of a search.
type field struct {
	*segment.Field
	s       *search
	rows    int64
	average float32
	scale   *postings.Scale
	// stretch makes a stored bound hold under these statistics.
	stretch float32

	key   int
	norms postings.Norms // of that key
}

// field returns the search's view of field i.
func (s *search) field(i int) *field {
	stored := &s.Fields[i]
	for _, f := range s.fields.taken() {
		if f.Field == stored {
			return f
		}
	}
	f := s.fields.take()
	own := segment.Average(stored.Tokens, int64(s.Rows))
	*f = field{Field: stored, s: s, rows: int64(s.Rows), average: own, scale: stored.Scale, stretch: 1, key: -1}
	if s.statistics != nil && s.pass == searching {
		f.rows = s.statistics.rows
		if f.average = segment.Average(s.statistics.tokens[i], f.rows); f.average != own {
			f.scale = postings.NewScale(s.Options.K1, s.Options.B, f.average)
			if f.stretch = 1.00001; own > 0 { // the margin is for rounding
				f.stretch *= max(1, f.average/own)
			}
		}
	}
	return f
}

// idf returns the weight of a term that so many rows hold.
func (f *field) idf(holders int64) float32 {
	odds := (float32(max(f.rows-holders, 0)) + 0.5) / (float32(holders) + 0.5)
	return float32(math.Log(float64(1 + odds)))
}

func (f *field) normsOf(key int) postings.Norms {
	if f.key != key {
		f.key, f.norms = key, f.Norms(&f.s.fetcher, key)
	}
	return f.norms
}

func (f *field) scorer(key int, weight float32) postings.Scorer {
	return f.scale.Scorer(weight, f.normsOf(key))
}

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
