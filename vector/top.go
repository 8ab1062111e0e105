package vector

import (
	"math"
	"slices"
)

// A neighbour is a row or a list, and its distance from a query.
type neighbour struct {
	distance float32
	id       int64
}

func (a neighbour) before(b neighbour) bool {
	return a.distance < b.distance || a.distance == b.distance && a.id < b.id
}

// A top keeps the nearest of the neighbours that it is offered.
type top struct {
	limit int
	heap  []neighbour // the farthest first, once it is full
	worst float32     // nothing farther than this will be kept
}

func (t *top) reset(limit int) {
	t.limit, t.heap, t.worst = limit, t.heap[:0], float32(math.Inf(1))
}

func (t *top) full() bool { return len(t.heap) == t.limit }

func (t *top) offer(distance float32, id int64) {
	n := neighbour{distance, id}
	switch {
	case !t.full():
		if t.heap = append(t.heap, n); !t.full() {
			return
		}
		for i := t.limit/2 - 1; i >= 0; i-- {
			t.sink(i, t.heap[i])
		}
	case n.before(t.heap[0]):
		t.sink(0, n)
	}
	t.worst = t.heap[0].distance
}

// sink puts n at i or below it.
func (t *top) sink(i int, n neighbour) {
	for child := 2*i + 1; child < len(t.heap); i, child = child, 2*child+1 {
		if child+1 < len(t.heap) && t.heap[child].before(t.heap[child+1]) {
			child++
		}
		if !n.before(t.heap[child]) {
			break
		}
		t.heap[i] = t.heap[child]
	}
	t.heap[i] = n
}

// sorted returns the neighbours, the nearest first. t must then be reset.
func (t *top) sorted() []neighbour {
	slices.SortFunc(t.heap, func(a, b neighbour) int {
		if a.before(b) {
			return -1
		}
		return 1 // no two are the same
	})
	return t.heap
}
