package bm25

import (
	"math"
	"sync/atomic"
)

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
