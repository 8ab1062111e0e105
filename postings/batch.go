package postings

import (
	"math"

	"github.com/tarn/tarn/postings/internal/kernel"
)

const (
	// Chunk is the most documents in a Batch: enough to pay for a call to each
	// kernel, and few enough to stay in the first-level cache.
	Chunk = 1024

	batchMask = kernel.BatchRoom - 1
)

// A Batch is some ascending documents of one container, with a value for each: a
// rank, the bits of a score, or whatever its user keeps there.
type Batch struct {
	Key    int
	N      int
	docs   [kernel.BatchRoom]uint16
	values [kernel.BatchRoom]uint32
	hits   [Chunk]Hit
}

// Docs returns the low 16 bits of the documents.
func (b *Batch) Docs() []uint16 { return b.docs[:b.N] }

// Values returns the documents' values.
func (b *Batch) Values() []uint32 { return b.values[:b.N] }

// Hits returns room for the hits of a probe of the batch.
func (b *Batch) Hits() []Hit { return b.hits[:] }

// Load makes b hold docs, each with its index as a Hit.
func (b *Batch) Load(key int, docs []uint16) {
	b.Key, b.N = key, copy(b.docs[:Chunk], docs)
	for i := range b.N {
		b.values[i&batchMask] = Hit(i) << 16
	}
}

// Keep narrows b to the hits of a probe.
func (b *Batch) Keep(hits []Hit) {
	if len(hits) == b.N {
		return
	}
	for i, hit := range hits {
		from := hit >> 16 & batchMask
		b.docs[i&batchMask], b.values[i&batchMask] = b.docs[from], b.values[from]
	}
	b.N = len(hits)
}

// KeepRanks narrows b to the hits of a probe, and makes them its values.
func (b *Batch) KeepRanks(hits []Hit) {
	for i, hit := range hits {
		b.docs[i&batchMask], b.values[i&batchMask] = b.docs[hit>>16&batchMask], hit
	}
	b.N = len(hits)
}

// Drop removes the hits of a probe from b.
func (b *Batch) Drop(hits []Hit) {
	if len(hits) == 0 {
		return
	}
	const dropped = math.MaxUint32 // neither a rank nor a score
	for _, hit := range hits {
		b.values[hit>>16&batchMask] = dropped
	}
	n := int(hits[0] >> 16)
	for i := n; i < b.N; i++ {
		value := b.values[i&batchMask]
		b.docs[n&batchMask], b.values[n&batchMask] = b.docs[i&batchMask], value
		n += int((uint64(value) - dropped) >> 63)
	}
	b.N = n
}

// AtLeast keeps the documents whose scores reach least.
func (b *Batch) AtLeast(least float32) {
	if least > 0 {
		b.N = kernel.AtLeast(&b.docs, &b.values, b.N, math.Float32bits(least))
	}
}

// scoreBits returns an integer that sorts as the score does. Negative scores give 0.
func scoreBits(score float32) uint32 { return uint32(max(int32(math.Float32bits(score)), 0)) }

// Gather fills b with documents from one rank up to at most another, with their ranks as
// values, and returns the rank to go on from. It passes over each block whose best
// saturation, times weight, is below least.
func (c *Container) Gather(b *Batch, from, to int, weight, least float32) int {
	base := int(c.rank)
	at, end := base+from, base+to
	best := c.part.best[:(end+BlockSize-1)/BlockSize]
	b.Key, b.N = int(c.key), 0
	for at < end && b.N <= Chunk-BlockSize {
		block := at / BlockSize
		if weight*best[block] < least {
			if block += 1 + kernel.FirstAtLeast(best[block+1:], weight, least); block >= len(best) {
				return to
			}
		}
		stop, limit := block+1, min(len(best), block+(Chunk-b.N)/BlockSize)
		for stop < limit && weight*best[stop] >= least {
			stop++
		}
		first, next := max(at, block*BlockSize)-base, min(end, stop*BlockSize)-base
		kernel.Prefetch(c.part.extras[base+first:][:min(next-first, 4*BlockSize)])
		c.decode(first, next, b.docs[b.N:])
		kernel.CountUp(b.values[b.N:][:next-first], uint32(first))
		b.N, at = b.N+next-first, base+next
	}
	return at - base
}

// Outnumbers reports whether Gather would probably give more than n documents between two
// ranks, or take longer than probing for them just to find that out.
func (c *Container) Outnumbers(n, from, to int, weight, least float32) bool {
	if n >= to-from || n < (to-from)/BlockSize {
		return n < to-from
	}
	for _, best := range c.part.best[(int(c.rank)+from)/BlockSize : (int(c.rank)+to+BlockSize-1)/BlockSize] {
		if n -= BlockSize * kernel.Less(int(scoreBits(least))-1, int(math.Float32bits(weight*best))); n < 0 {
			return true
		}
	}
	return false
}
