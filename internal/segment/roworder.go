package segment

// A rowOrder gives the rows of some runs in the order of their ids. It is a heap of
// each run's next row.
type rowOrder struct {
	runs []*run
	heap []nextRow
}

type nextRow struct {
	id       int64
	run, row int
}

// newRowOrder takes runs that are sorted by their first ids, which makes a heap.
func newRowOrder(runs []*run) *rowOrder {
	o := &rowOrder{runs: runs}
	for i, r := range runs {
		o.heap = append(o.heap, nextRow{r.firstID, i, 0})
	}
	return o
}

// next returns the next row, which must exist.
func (o *rowOrder) next() (run, row int) {
	top := &o.heap[0]
	run, row = top.run, top.row
	if top.row++; top.row < o.runs[run].rows {
		top.id = o.runs[run].id(top.row)
	} else {
		*top, o.heap = o.heap[len(o.heap)-1], o.heap[:len(o.heap)-1]
	}
	for parent, child := 0, 1; child < len(o.heap); parent, child = child, 2*child+1 {
		if child+1 < len(o.heap) && o.heap[child+1].id < o.heap[child].id {
			child++
		}
		if o.heap[parent].id <= o.heap[child].id {
			break
		}
		o.heap[parent], o.heap[child] = o.heap[child], o.heap[parent]
	}
	return run, row
}
