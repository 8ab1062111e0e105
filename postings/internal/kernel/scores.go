package kernel

import (
	"math"
)

// A Scorer holds what the scores of one container's postings depend on, beside their frequencies.
type Scorer struct {
	Weight float32
	Scale  *[256]float32 // by norm
	Norms  []byte        // by document
}

// Saturation is BM25's factor for a frequency in a document with a norm.
func Saturation(scale *[256]float32, frequency uint32, norm byte) float32 {
	tf := float32(frequency)
	return tf / (tf + scale[norm])
}

// Of returns the score of a document in which the term occurs so often.
func (s Scorer) Of(frequency uint32, doc uint16) float32 {
	return score(s.Scale, s.Weight, frequency, s.Norms[doc])
}

// The conversion keeps the product from fusing with a later sum, as it would on some CPUs.
func score(scale *[256]float32, weight float32, frequency uint32, norm byte) float32 {
	return float32(weight * Saturation(scale, frequency, norm))
}

// An Extra is a frequency less one. The twins take only bytes.
type Extra interface{ byte | uint32 }

// ScoreGo replaces the rank of each document, which must be within extras, by its score.
// Here and below, the documents must be within the norms.
func ScoreGo[E Extra](s Scorer, docs []uint16, values []uint32, extras []E) {
	weight, scale, norms, values := s.Weight, s.Scale, s.Norms, values[:len(docs)]
	for i, doc := range docs {
		values[i] = math.Float32bits(score(scale, weight, uint32(extras[uint16(values[i])])+1, norms[doc]))
	}
}

// AddScoresGo adds each hit's score to its document's. Hits must be within the slices.
func AddScoresGo[E Extra](s Scorer, docs []uint16, scores []uint32, extras []E, hits []Hit) {
	weight, scale, norms, scores := s.Weight, s.Scale, s.Norms, scores[:len(docs)]
	for _, hit := range hits {
		i := hit >> 16
		own := score(scale, weight, uint32(extras[uint16(hit)])+1, norms[docs[i]])
		scores[i] = math.Float32bits(math.Float32frombits(scores[i]) + own)
	}
}

// atLeastGo moves to the front those of the first n documents whose values, which are
// below 2^31, reach least, and returns how many.
func atLeastGo(docs *[BatchRoom]uint16, values *[BatchRoom]uint32, n int, least uint32) (kept int) {
	for i, value := range values[:n] {
		docs[kept&batchMask], values[kept&batchMask] = docs[i&batchMask], value
		kept += int((least - 1 - value) >> 31)
	}
	return kept
}

// countUpGo numbers values from first. They must have 8 to spare.
func countUpGo(values []uint32, first uint32) {
	for i := 0; i < len(values); i += 4 {
		four := (*[4]uint32)(values[i : i+4])
		four[0], four[1], four[2], four[3] = first, first+1, first+2, first+3
		first += 4
	}
}

// firstAtLeastGo returns the index of the first value which, times weight, reaches least. If
// none does it returns their number or more. Padding must follow the values.
func firstAtLeastGo(values []float32, weight, least float32) int {
	for i, value := range values {
		if weight*value >= least {
			return i
		}
	}
	return len(values)
}
