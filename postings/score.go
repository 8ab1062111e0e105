package postings

import "github.com/tarn/tarn/postings/internal/kernel"

// A Scorer scores postings of one container.
type Scorer struct{ kernel kernel.Scorer }

// Scorer returns the scorer of a term with a weight, in the container that has the norms.
func (s *Scale) Scorer(weight float32, norms Norms) Scorer {
	return Scorer{kernel.Scorer{Weight: weight, Scale: (*[256]float32)(s), Norms: norms}}
}

// Of returns the score of a document in which the term occurs so often.
func (s Scorer) Of(frequency uint32, doc uint16) float32 { return s.kernel.Of(frequency, doc) }

// Score turns the ranks in b into scores, and keeps those that reach least.
func (s Scorer) Score(b *Batch, c *Container, least float32) {
	if wide := c.part.wide; wide != nil {
		kernel.ScoreGo(s.kernel, b.Docs(), b.Values(), wide[c.rank:])
	} else {
		kernel.Score(s.kernel, b.Docs(), b.Values(), c.part.extras[c.rank:])
	}
	b.AtLeast(least)
}

// Add adds to scores, which stand beside docs, the score of each hit among docs.
func (s Scorer) Add(scores []uint32, docs []uint16, c *Container, hits []Hit) {
	if wide := c.part.wide; wide != nil {
		kernel.AddScoresGo(s.kernel, docs, scores, wide[c.rank:], hits)
	} else {
		kernel.AddScores(s.kernel, docs, scores[:len(docs)], c.part.extras[c.rank:], hits)
	}
}
