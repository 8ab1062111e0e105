package bm25

import (
	"math"

	"github.com/tarn/tarn/postings"
)

// A demotion is a node whose scores are multiplied, by at most 1, where another matches.
type demotion struct {
	node
	s        *search
	negative node
	factor   float32
}

func (d *demotion) guess(rank int) float32 { return d.node.guess(3 * rank) }

func (d *demotion) lead(from, to int, out sink) { d.node.lead(from, to, demoter{out, d}) }

func (d *demotion) probe(key int, docs []uint16, scores []uint32, hits []postings.Hit) []postings.Hit {
	if scores == nil {
		return d.node.probe(key, docs, nil, hits)
	}
	b := d.s.batches.take()
	b.Load(key, docs)
	clear(b.Values())
	hits = d.node.probe(key, docs, b.Values(), hits)
	b.Keep(hits)
	d.demote(b)
	for i, hit := range hits {
		addScore(&scores[indexOf(hit)], math.Float32frombits(b.Values()[i]))
	}
	d.s.batches.giveBack()
	return hits
}

func (d *demotion) demote(b *postings.Batch) {
	scores := b.Values()
	for _, hit := range d.negative.probe(b.Key, b.Docs(), nil, b.Hits()) {
		scores[indexOf(hit)] = math.Float32bits(math.Float32frombits(scores[indexOf(hit)]) * d.factor)
	}
}

// A demoter stands between a demotion's node and its sink.
type demoter struct {
	sink
	demotion *demotion
}

func (d demoter) take(b *postings.Batch) {
	d.demotion.demote(b)
	d.sink.take(b)
}
