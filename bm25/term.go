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

// common reports whether so many rows hold t that scoring would drop more documents than
// intersecting with it would.
func (t *term) common() bool { return 4*t.record.Docs >= t.field.s.Rows }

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

func (t *term) probe(key int, docs []uint16, scores []uint32, hits []postings.Hit) []postings.Hit {
	c := t.at(key, len(docs))
	if c == nil {
		return hits[:0]
	}
	if scores == nil {
		return c.Find(docs, hits)
	}
	if hits = c.Probe(docs, hits); len(hits) > 0 {
		t.field.scorer(key, t.weight).Add(scores, docs, c, hits)
	}
	return hits
}

func (t *term) narrow(set *postings.Set) { set.And(t.at(set.Key(), set.Len())) }

// at returns the container with a key, or nil, for reading about so many documents.
func (t *term) at(key, docs int) *postings.Container {
	c := t.list.At(key)
	if c != nil {
		t.list.Prefetch(docs, !t.field.s.matchesOnly)
	}
	return c
}
