package oracle

import (
	"math"
	"math/bits"
	"slices"
)

// scores holds a score for every document, or noMatch. A match may score 0.
type scores []float64

const noMatch = -1

func noScores(documents int) scores {
	return slices.Repeat(scores{noMatch}, documents)
}

// sum adds up the parts for the documents that match at least need of them.
func sum(documents int, parts []scores, need int) scores {
	total := noScores(documents)
	for document := range total {
		matches, score := 0, 0.0
		for _, part := range parts {
			if part[document] != noMatch {
				matches++
				score += part[document]
			}
		}
		if matches >= need {
			total[document] = score
		}
	}
	return total
}

// idf is worked in float32, as the definition says. That shows when nearly every row
// holds the term, and 1 plus a tiny number is rounded.
func (f *field) idf(holders int) float64 {
	odds := (float32(len(f.lengths)-holders) + 0.5) / (float32(holders) + 0.5)
	return math.Log(float64(float32(1 + odds)))
}

func (f *field) bm25(weight float64, frequency, document int) float64 {
	relative := 0.0
	if f.tokens > 0 {
		relative = float64(roundLength(f.lengths[document])) / (float64(f.tokens) / float64(len(f.lengths)))
	}
	tf := float64(frequency)
	return weight * (f.k1 + 1) * tf / (tf + f.k1*(1-f.b+f.b*relative))
}

// roundLength keeps the four leading bits of what exceeds 24.
func roundLength(length int) int {
	if length < 24 {
		return length
	}
	dropped := max(bits.Len(uint(length-24))-4, 0)
	return 24 + (length-24)>>dropped<<dropped
}

func boostOf(boost float32) float64 {
	if boost == 0 {
		return 1
	}
	return float64(boost)
}
