package scalarindex

import (
	"iter"
	"unsafe"

	"github.com/tarn/tarn/internal/predicate"
)

// A directory lists sorted blocks. No value of block i is above limits[i], or below the limit
// before. The blocks that have no limit may hold any value from the last limit up.
type directory struct {
	blocks []extent
	limits predicate.Values
}

const directoryEntrySize = int(unsafe.Sizeof(extent{}) + unsafe.Sizeof(predicate.Value{}))

// within yields, once each and in order, the blocks that may hold values between some edges.
func (d *directory) within(edges predicate.Values) iter.Seq[int] {
	return func(yield func(int) bool) {
		for edge, next := 0, 0; edge < len(edges); edge += 2 {
			from, to := d.limits.Seek(0, edges[edge]), len(d.blocks)
			if edge+1 < len(edges) {
				if last := d.limits.Seek(from, edges[edge+1]); last < len(d.limits) {
					to = last + 1
				}
			}
			for next = max(from, next); next < to; next++ {
				if !yield(next) {
					return
				}
			}
		}
	}
}
