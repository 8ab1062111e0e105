package bm25

import (
	"math"

	"github.com/tarn/tarn/postings"
)

// A node is a query bound to an archive. A nil node matches nothing.
type node interface {
	// cost estimates the number of matches. Clauses are summed from the lowest.
	cost() int64
	// bound returns the highest score in a container, or absent.
	bound(key int) float32
	// guess returns a score that rank matches probably reach, or 0.
	guess(rank int) float32
	// lead gives out the matches with keys from one up to another, each once and in any
	// order. It may leave out those that out does not need or that the filter refuses.
	lead(from, to int, out sink)
	// probe returns a hit for each of docs that matches, using the room in hits. Unless
	// scores is nil, it adds each one's score to the bits there.
	probe(key int, docs []uint16, scores []uint32, hits []postings.Hit) []postings.Hit
	// narrow keeps the matches among a set.
	narrow(set *postings.Set)
}

// A gate turns away documents before they are scored.
type gate interface {
	// need returns the least score that is of use from a document on, to the end of its
	// container. It never falls, for that document, during a search.
	need(doc uint32) float32
	// sift drops those that can be told more cheaply than by a score to be of no use.
	sift(b *postings.Batch)
}

// A sink is where a node's matches go.
type sink interface {
	gate
	// take gets documents with the bits of their scores, and may change the batch.
	take(b *postings.Batch)
}

// absent is the bound of a container that has no match.
const absent = -1

// nothing is the need that no score meets.
var nothing = float32(math.Inf(1))

// hitAt returns the hit of a document by its index among those asked for, and indexOf the reverse.
func hitAt(index int) postings.Hit { return postings.Hit(index) << 16 }
func indexOf(hit postings.Hit) int { return int(hit >> 16) }

func firstDoc(key int) uint32 { return uint32(key) << 16 }

// lastDoc returns the last document of a batch that is not empty.
func lastDoc(b *postings.Batch) uint32 { return firstDoc(b.Key) | uint32(b.Docs()[b.N-1]) }

func addScore(bits *uint32, score float32) {
	*bits = math.Float32bits(math.Float32frombits(*bits) + score)
}

// keepMatches narrows a batch to a node's matches.
func keepMatches(b *postings.Batch, n node) {
	if b.N > 0 {
		b.Keep(n.probe(b.Key, b.Docs(), nil, b.Hits()))
	}
}

// dropMatches removes a node's matches from a batch.
func dropMatches(b *postings.Batch, n node) {
	if b.N > 0 {
		b.Drop(n.probe(b.Key, b.Docs(), nil, b.Hits()))
	}
}

// report ends a probe that worked on a copy of the documents: b holds the matches, with
// their hits as values. Unless scores is nil, it adds the matches' own to them.
func report(b *postings.Batch, own, scores []uint32, hits []postings.Hit) []postings.Hit {
	if scores != nil {
		for i, hit := range b.Values() {
			addScore(&scores[indexOf(hit)], math.Float32frombits(own[i]))
		}
	}
	return hits[:copy(hits, b.Values())]
}
