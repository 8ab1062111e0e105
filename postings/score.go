package postings

import "math"

// A Scorer scores postings of one container.
type Scorer struct {
	Weight float32
	Scale  *Scale
	Norms  *Norms
}

// Of returns the score of a document in which the term occurs so often. The
// conversion keeps the product from fusing with a later sum, as some CPUs would.
func (s Scorer) Of(frequency uint32, doc uint16) float32 {
	return float32(s.Weight * s.Scale.Saturation(frequency, s.Norms[doc]))
}

// Score turns the ranks in b into scores, and keeps those that reach least.
func (s Scorer) Score(b *Batch, c *Container, least float32) {
	if wide := c.part.wide; wide != nil {
		score(s, b, wide[c.rank:], least)
	} else {
		score(s, b, c.part.extras[c.rank:], least)
	}
}

// Add adds to scores, which stand beside docs, the score of each hit among docs.
func (s Scorer) Add(scores []uint32, docs []uint16, c *Container, hits []Hit) {
	if wide := c.part.wide; wide != nil {
		add(s, scores, docs, wide[c.rank:], hits)
	} else {
		add(s, scores, docs, c.part.extras[c.rank:], hits)
	}
}

func score[E byte | uint32](s Scorer, b *Batch, extras []E, least float32) {
	n, below := 0, int(scoreBits(least))-1
	for i, rank := range b.Values() {
		doc := b.docs[i&batchMask]
		bits := math.Float32bits(s.Of(uint32(extras[uint16(rank)])+1, doc))
		b.docs[n&batchMask], b.values[n&batchMask] = doc, bits
		n += less(below, int(bits))
	}
	b.N = n
}

func add[E byte | uint32](s Scorer, scores []uint32, docs []uint16, extras []E, hits []Hit) {
	scores = scores[:len(docs)]
	for _, hit := range hits {
		i := hit >> 16
		scores[i] = math.Float32bits(math.Float32frombits(scores[i]) + s.Of(uint32(extras[uint16(hit)])+1, docs[i]))
	}
}
