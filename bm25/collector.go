package bm25

import (
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/tarn/tarn/postings"
)

// maxHeap is the largest limit for which a heap is kept. A larger one gathers twice as
// many hits and then selects, which raises the need later but costs less for each.
const maxHeap = 16

// A rankKey is a score's bits above a document's inverted number. Better hits are larger.
type rankKey uint64

func keyOf(score float32, doc uint32) rankKey {
	return rankKey(math.Float32bits(score))<<32 | rankKey(^doc)
}

func (k rankKey) score() float32 { return math.Float32frombits(uint32(k >> 32)) }
func (k rankKey) doc() uint32    { return ^uint32(k) }

// above returns the least score that is greater than x.
func above(x float32) float32 { return math.Nextafter32(x, nothing) }

// A Threshold is a score that the top K of several archives is known to reach. The zero
// value knows nothing yet. It is safe for concurrent use.
type Threshold struct {
	bits atomic.Uint32
}

// Raise says that K hits reach a score.
func (t *Threshold) Raise(score float32) {
	for {
		old := t.bits.Load()
		if score <= math.Float32frombits(old) || t.bits.CompareAndSwap(old, math.Float32bits(score)) {
			return
		}
	}
}

func (t *Threshold) score() float32 {
	if t == nil {
		return 0
	}
	return math.Float32frombits(t.bits.Load())
}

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
}

func (c *collector) reset(s *search, r *Request) {
	*c = collector{filter: &s.filter, threshold: r.Threshold, limit: min(r.Limit, s.Rows+1), ceiling: math.MaxUint64, keys: c.keys}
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
	scores, base := b.Values(), ^firstDoc(b.Key)
	for i, doc := range b.Docs() {
		if key := rankKey(scores[i])<<32 | rankKey(base^uint32(doc)); key > c.floor && key <= c.ceiling {
			c.push(key)
		}
	}
	if c.threshold != nil {
		c.floor = max(c.floor, keyOf(c.threshold.score(), math.MaxUint32))
	}
}

func (c *collector) push(key rankKey) {
	if c.isHeap {
		siftDown(c.keys, 0, key)
		c.floor = max(c.floor, c.keys[0])
		return
	}
	c.keys = append(c.keys, key)
	switch n := len(c.keys); {
	case n == c.limit && n <= maxHeap:
		for i := n/2 - 1; i >= 0; i-- {
			siftDown(c.keys, i, c.keys[i])
		}
		c.isHeap, c.floor = true, max(c.floor, c.keys[0])
	case n >= 2*c.limit:
		c.trim()
	}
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

// lessKey is 1 if a < b and else 0, without a branch. No score sets a key's top bit.
func lessKey(a, b rankKey) int { return int((a - b) >> 63) }

// trim cuts the keys down to the limit.
func (c *collector) trim() {
	if len(c.keys) <= c.limit {
		return
	}
	keys, last := c.keys, c.limit-1
	for depth := 4 * bits.Len(uint(len(keys))); len(keys) > 1; depth-- {
		if depth == 0 {
			sortKeys(keys, 0)
			break
		}
		pivot := partition(keys)
		if pivot == last {
			break
		} else if pivot > last {
			keys = keys[:pivot]
		} else {
			keys, last = keys[pivot+1:], last-pivot-1
		}
	}
	c.keys = c.keys[:c.limit]
	c.floor = max(c.floor, c.keys[c.limit-1])
}

// sorted returns the hits, best first.
func (c *collector) sorted() []rankKey {
	c.trim()
	sortKeys(c.keys, 4*bits.Len(uint(len(c.keys))))
	return c.keys
}

// partition moves the keys above some pivot before it and the rest after, with no branch
// to mispredict, and returns the pivot's index.
func partition(keys []rankKey) int {
	last := len(keys) - 1
	at := len(keys) / 2
	low, high := at/2, at+last/4
	pivot := max(min(keys[low], keys[at]), min(max(keys[low], keys[at]), keys[high]))
	if keys[low] == pivot {
		at = low
	}
	if keys[high] == pivot {
		at = high
	}
	keys[at], at = keys[last], 0
	for i, key := range keys[:last] {
		keys[i], keys[at] = keys[at], key
		at += lessKey(pivot, key)
	}
	keys[last], keys[at] = keys[at], pivot
	return at
}

// sortKeys sorts from the largest. Past a depth it distrusts its pivots.
func sortKeys(keys []rankKey, depth int) {
	for ; len(keys) > 12; depth-- {
		if depth == 0 {
			slices.Sort(keys)
			slices.Reverse(keys)
			return
		}
		pivot := partition(keys)
		sortKeys(keys[:pivot], depth-1)
		keys = keys[pivot+1:]
	}
	for i, key := range keys {
		for j, other := range keys[:i] {
			keys[j], key = max(other, key), min(other, key)
		}
		keys[i] = key
	}
}
