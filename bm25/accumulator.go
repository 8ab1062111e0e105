package bm25

import (
	"math"

	"github.com/tarn/tarn/postings"
)

// A combination is how an accumulator joins two scores of one document.
type combination bool

const (
	adding      combination = false
	keepingBest combination = true
)

// An accumulator is a sink that joins the scores which several nodes give in one container.
type accumulator struct {
	s       *search
	how     combination
	least   float32
	touched *postings.Set
	scores  [postings.ContainerDocs]float32 // all 0 between uses
}

func (a *accumulator) begin(s *search, key int, how combination, least float32) {
	if a.touched == nil {
		a.touched = postings.NewSet()
	}
	a.s, a.how, a.least = s, how, least
	a.touched.Clear(key)
}

func (a *accumulator) need(uint32) float32  { return a.least }
func (a *accumulator) sift(*postings.Batch) {}

func (a *accumulator) take(b *postings.Batch) {
	docs, scores := b.Docs(), b.Values()
	if a.touched.Add(docs); a.how == adding {
		for i, doc := range docs {
			a.scores[doc] += math.Float32frombits(scores[i])
		}
		return
	}
	for i, doc := range docs {
		a.scores[doc] = math.Float32frombits(max(math.Float32bits(a.scores[doc]), scores[i]))
	}
}

// drain visits the documents in order with their scores, and empties a.
func (a *accumulator) drain(visit func(*postings.Batch)) {
	a.s.eachBatch(a.touched.Container(), func(b *postings.Batch) {
		scores := b.Values()
		for i, doc := range b.Docs() {
			scores[i], a.scores[doc] = math.Float32bits(a.scores[doc]), 0
		}
		visit(b)
	})
}
