package bm25

import (
	"math"
	"math/bits"
	"slices"
)

// A rankKey is a score's bits above a document's inverted number. Better hits are larger.
type rankKey uint64

func keyOf(score float32, doc uint32) rankKey {
	return rankKey(math.Float32bits(score))<<32 | rankKey(^doc)
}

func (k rankKey) score() float32 { return math.Float32frombits(uint32(k >> 32)) }
func (k rankKey) doc() uint32    { return ^uint32(k) }

// lessKey is 1 if a < b and else 0, without a branch. No score sets a key's top bit.
func lessKey(a, b rankKey) int { return int((a - b) >> 63) }

const (
	// fewKeys is how many are quicker to sort by insertion than to spread over buckets.
	fewKeys = 16
	// maxBucketBits keeps the buckets' counts in the first-level cache.
	maxBucketBits = 11
)

// A sorter orders keys from the largest. It spreads them over buckets of equal width, about
// one for each key, and does the same within each bucket that is still crowded. Each round
// narrows the range by at least 5 bits, so no keys take more than linear time.
type sorter struct {
	spare []rankKey
	ends  []uint32 // of the buckets, for each round in progress
}

// arrange moves into keys[from:to] what sorting would, with larger keys before it and smaller after.
func (s *sorter) arrange(keys []rankKey, from, to int) {
	if len(keys) <= fewKeys {
		insertionSort(keys)
		return
	}
	outer := len(s.ends)
	ends := s.spread(keys)
	first, _ := slices.BinarySearch(ends, uint32(from+1))
	start := 0
	if first > 0 {
		start = int(ends[first-1])
	}
	unsorted := start // from here to start, only neighbours in small buckets are out of order
	for i := first; i < len(ends) && start < to; i++ {
		end := int(ends[i])
		if end-start > fewKeys {
			insertionSort(keys[unsorted:start])
			s.arrange(keys[start:end], max(from-start, 0), min(to, end)-start)
			unsorted = end
		}
		start = end
	}
	insertionSort(keys[unsorted:start])
	s.ends = s.ends[:outer]
}

// spread puts the keys in order of their buckets, and returns where each ends. If the keys
// are in order already it returns no buckets.
func (s *sorter) spread(keys []rankKey) []uint32 {
	low, high, rises := keys[0], keys[0], 0
	for i, key := range keys[1:] {
		low, high, rises = min(low, key), max(high, key), rises|lessKey(keys[i], key)
	}
	if rises == 0 {
		return nil
	}
	shift := uint(max(bits.Len64(uint64(high-low))-min(bits.Len(uint(len(keys))), maxBucketBits), 0)) % 64
	outer := len(s.ends)
	s.ends = append(s.ends, make([]uint32, (high-low)>>shift+1)...)
	s.spare = append(s.spare[:0], keys...)
	ends := s.ends[outer:]
	for _, key := range keys {
		ends[(high-key)>>shift]++
	}
	var start uint32
	for i, count := range ends {
		ends[i], start = start, start+count
	}
	for _, key := range s.spare {
		end := &ends[(high-key)>>shift]
		keys[*end] = key
		*end++
	}
	return ends
}

func insertionSort(keys []rankKey) {
	for i, key := range keys {
		for ; i > 0 && keys[i-1] < key; i-- {
			keys[i] = keys[i-1]
		}
		keys[i] = key
	}
}
