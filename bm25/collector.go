package bm25

import (
	"math"
	"slices"

	"github.com/tarn/tarn/postings"
)

// maxHeap is the largest limit for which a heap is kept. A larger one gathers at least
// twice as many hits and then selects, which raises the need later but costs less for each.
const maxHeap = 16

// above returns the least score that is greater than x.
func above(x float32) float32 { return math.Nextafter32(x, nothing) }

// A collector is the sink that keeps the best hits.
type collector struct {
	filter    *filter
	threshold *Threshold
	limit     int
	lowest    rankKey // a hit has to be above this, by the request's minimum score
	ceiling   rankKey // and at most this, by its cursor

	floor  rankKey // a hit has to be above this now
	keys   []rankKey
	isHeap bool
	sorter sorter
}

func (c *collector) reset(s *search, r *Request) {
	*c = collector{filter: &s.filter, threshold: r.Threshold, limit: min(r.Limit, s.Rows+1), ceiling: math.MaxInt64, keys: c.keys, sorter: c.sorter}
	if r.MinScore != nil && *r.MinScore >= 0 {
		c.lowest = keyOf(max(*r.MinScore, 0), 0)
	}
	if r.After != nil {
		doc, equal := s.Doc(&s.fetcher, r.After.RowID)
		if equal {
			doc++
		}
		if c.ceiling = keyOf(max(r.After.Score, 0), doc); r.After.Score < 0 {
			c.ceiling = 0
		}
	}
}

// start forgets all hits, and from now on takes only those that reach a guess.
func (c *collector) start(guess float32) {
	c.keys, c.isHeap = c.keys[:0], false
	c.floor = max(c.lowest, keyOf(max(guess, c.threshold.score()), math.MaxUint32))
}

// complete reports whether the guess cannot have turned away a hit that belongs.
func (c *collector) complete(guess float32) bool {
	return len(c.keys) >= c.limit || guess <= max(c.lowest.score(), c.threshold.score())
}

func (c *collector) need(doc uint32) float32 {
	switch {
	case c.filter.excludes(int(doc >> 16)):
		return nothing
	case doc >= c.floor.doc(): // a tie would lose
		return math.Float32frombits(min(uint32(c.floor>>32)+1, math.Float32bits(nothing)))
	}
	return c.floor.score()
}

func (c *collector) sift(*postings.Batch) {}

func (c *collector) take(b *postings.Batch) {
	if !c.filter.selective {
		c.filter.apply(b)
	}
	if c.limit <= maxHeap {
		c.pushEach(b)
	} else if c.gather(b); len(c.keys) >= 2*c.limit {
		c.trim()
	}
	if c.threshold != nil {
		c.floor = max(c.floor, keyOf(c.threshold.score(), math.MaxUint32))
	}
}

// gather appends the hits that are between the floor and the ceiling.
func (c *collector) gather(b *postings.Batch) {
	n, floor, ceiling := len(c.keys), c.floor, c.ceiling
	keys, scores, base := slices.Grow(c.keys, b.N)[:n+b.N], b.Values(), ^firstDoc(b.Key)
	for i, doc := range b.Docs() {
		key := rankKey(scores[i])<<32 | rankKey(base^uint32(doc))
		keys[n] = key
		n += lessKey(floor, key) &^ lessKey(ceiling, key)
	}
	c.keys = keys[:n]
}

func (c *collector) pushEach(b *postings.Batch) {
	scores, base := b.Values(), ^firstDoc(b.Key)
	for i, doc := range b.Docs() {
		if key := rankKey(scores[i])<<32 | rankKey(base^uint32(doc)); key > c.floor && key <= c.ceiling {
			c.push(key)
		}
	}
}

func (c *collector) push(key rankKey) {
	if c.isHeap {
		siftDown(c.keys, 0, key)
	} else {
		if c.keys = append(c.keys, key); len(c.keys) < c.limit {
			return
		}
		for i := c.limit/2 - 1; i >= 0; i-- {
			siftDown(c.keys, i, c.keys[i])
		}
	}
	c.isHeap, c.floor = true, max(c.floor, c.keys[0])
}

// siftDown puts a key in place of number i of a heap that has its least key first.
func siftDown(heap []rankKey, i int, key rankKey) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) {
			child += lessKey(heap[child+1], heap[child])
		}
		if heap[child] >= key {
			break
		}
		heap[i] = heap[child]
	}
	heap[i] = key
}

// trim cuts the keys down to the limit.
func (c *collector) trim() {
	if len(c.keys) > c.limit {
		c.sorter.arrange(c.keys, c.limit-1, c.limit)
		c.keys, c.floor = c.keys[:c.limit], max(c.floor, c.keys[c.limit-1])
	}
}

// sorted returns the hits, best first.
func (c *collector) sorted() []rankKey {
	n := min(len(c.keys), c.limit)
	c.sorter.arrange(c.keys, 0, n)
	return c.keys[:n]
}
