package segment

// A rowOrder gives the rows of some runs in the order of their ids. It is a heap of
// each run's next row.
type rowOrder struct {
	runs []*run
	ids  []window // by run
	heap []nextRow
	err  error
}

type nextRow struct {
	id       int64
	run, row int
}

// newRowOrder needs the runs sorted by their first ids, which makes a heap.
func (f *finisher) newRowOrder() *rowOrder {
	o := &rowOrder{runs: f.runs}
	for i, r := range f.runs {
		o.ids = append(o.ids, window{extent: r.ids, size: f.budget.readAhead(len(f.runs)) / 8})
		o.heap = append(o.heap, nextRow{o.readID(i, 0), i, 0})
	}
	return o
}

// readID returns the id of each row of a run in turn.
func (o *rowOrder) readID(run, row int) int64 {
	w := &o.ids[run]
	if w.done() {
		return o.runs[run].firstID + int64(row)
	}
	data, err := w.peek(8)
	if err != nil {
		o.err = err
	}
	w.unread = data[8:]
	return int64(le.Uint64(data))
}

// next returns the next row, which must exist, and the first failure so far.
func (o *rowOrder) next() (nextRow, error) {
	top := &o.heap[0]
	next := *top
	if top.row++; top.row < o.runs[top.run].rows {
		top.id = o.readID(top.run, top.row)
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
	return next, o.err
}
