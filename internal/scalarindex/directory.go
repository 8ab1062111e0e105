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
	sketch // of the limits
}

const directoryEntrySize = int(unsafe.Sizeof(extent{})+unsafe.Sizeof(predicate.Value{})) + 8

func newDirectory(blocks []extent, limits predicate.Values) *directory {
	d := &directory{blocks: blocks, limits: limits}
	if len(limits) > 0 {
		d.sketch = newSketch(len(limits), &limits[0], &limits[len(limits)-1])
	}
	for i := range limits {
		d.add(&limits[i], 0)
	}
	return d
}

// seek returns the first block that may hold a value at or above v.
func (d *directory) seek(v *predicate.Value) int {
	from, to := d.around(v)
	return d.limits[:to].Seek(from, *v)
}

// A blockRun is some blocks in a row, and the edges of a condition that may concern them.
type blockRun struct {
	from, to int
	edges    predicate.Values
}

// runs yields, once each and in order, the blocks that may hold values between some edges.
func (d *directory) runs(edges predicate.Values) iter.Seq[blockRun] {
	return func(yield func(blockRun) bool) {
		for edge, done := 0, 0; edge < len(edges) && done < len(d.blocks); edge += 2 {
			from, to := d.seek(&edges[edge]), len(d.blocks)
			if edge+1 < len(edges) {
				last := from
				if last < len(d.limits) && predicate.Compare(d.limits[last], edges[edge+1]) < 0 {
					last = d.seek(&edges[edge+1])
				}
				if last < len(d.limits) {
					to = last + 1
				}
			}
			if from = max(from, done); from < to && !yield(blockRun{from, to, edges[edge:]}) {
				return
			}
			done = max(done, to)
		}
	}
}
