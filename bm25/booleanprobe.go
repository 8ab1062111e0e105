package bm25

import "github.com/tarn/tarn/postings"

// A boolean probes each clause that is not a term just once, or the work would grow with the
// square of the query's depth.

func (b *boolean) probe(key int, docs []uint16, scores []uint32, hits []postings.Hit) []postings.Hit {
	live, sums := b.s.batches.take(), b.s.batches.take()
	live.Load(key, docs)
	for _, c := range b.clauses {
		if _, cheap := c.node.(*term); c.required && (cheap || scores == nil) {
			keepMatches(live, c.node)
		}
	}
	if scores == nil {
		b.keepEnough(live)
	}
	for _, n := range b.excluded {
		dropMatches(live, n)
	}
	if sums.N = 0; scores != nil && live.N > 0 {
		b.sum(live, sums)
	}
	hits = report(live, sums.Values(), scores, hits)
	b.s.batches.giveBack()
	b.s.batches.giveBack()
	return hits
}

// sum narrows a batch to the documents that match the clauses, and gives sums their scores.
func (b *boolean) sum(live, sums *postings.Batch) {
	counts := b.s.batches.take()
	zeroValues(sums, live.N)
	zeroValues(counts, live.N)
	for i := 0; i < len(b.clauses) && live.N > 0; i++ {
		c := b.clauses[i]
		switch hits := c.probe(live.Key, live.Docs(), sums.Values(), counts.Hits()); {
		case c.required:
			live.Keep(hits)
			sums.Keep(hits)
			counts.Keep(hits)
		case b.minShould > 0:
			countHits(counts, hits)
		}
	}
	if b.minShould > 0 {
		hits := b.enough(counts)
		live.Keep(hits)
		sums.Keep(hits)
	}
	b.s.batches.giveBack()
}

// keepEnough keeps the documents that match minShould clauses which are not required.
func (b *boolean) keepEnough(batch *postings.Batch) {
	if b.minShould == 0 || batch.N == 0 {
		return
	}
	counts := b.s.batches.take()
	zeroValues(counts, batch.N)
	for _, c := range b.clauses {
		if !c.required {
			countHits(counts, c.probe(batch.Key, batch.Docs(), nil, counts.Hits()))
		}
	}
	batch.Keep(b.enough(counts))
	b.s.batches.giveBack()
}

// enough returns a hit for each count that reaches minShould.
func (b *boolean) enough(counts *postings.Batch) []postings.Hit {
	hits, n := counts.Hits(), 0
	for i, count := range counts.Values() {
		hits[n] = hitAt(i)
		n += int(uint32(b.minShould-1-int(count)) >> 31)
	}
	return hits[:n]
}

// zeroValues readies a batch to hold a value for each of n documents of another.
func zeroValues(b *postings.Batch, n int) {
	b.N = n
	clear(b.Values())
}

func countHits(counts *postings.Batch, hits []postings.Hit) {
	values := counts.Values()
	for _, hit := range hits {
		values[indexOf(hit)]++
	}
}
