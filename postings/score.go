package postings

// A Scorer scores postings of one container.
type Scorer struct {
	Weight float32
	Scale  *Scale
	Norms  Norms // of Field.NormsSize
}

// Of returns the score of a document in which the term occurs so often.
func (s Scorer) Of(frequency uint32, doc uint16) float32 {
	return s.Scale.score(s.Weight, frequency, s.Norms[doc])
}

// The conversion keeps the product from fusing with a later sum, as it would on some CPUs.
func (s *Scale) score(weight float32, frequency uint32, norm byte) float32 {
	return float32(weight * s.Saturation(frequency, norm))
}

// Score turns the ranks in b into scores, and keeps those that reach least.
func (s Scorer) Score(b *Batch, c *Container, least float32) {
	if wide := c.part.wide; wide != nil {
		scoreGo(s, b.Docs(), b.Values(), wide[c.rank:])
	} else {
		score(s, b.Docs(), b.Values(), c.part.extras[c.rank:])
	}
	b.AtLeast(least)
}

// Add adds to scores, which stand beside docs, the score of each hit among docs.
func (s Scorer) Add(scores []uint32, docs []uint16, c *Container, hits []Hit) {
	if wide := c.part.wide; wide != nil {
		addScoresGo(s, docs, scores, wide[c.rank:], hits)
	} else {
		addScores(s, docs, scores[:len(docs)], c.part.extras[c.rank:], hits)
	}
}
