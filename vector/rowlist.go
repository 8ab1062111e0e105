package vector

import (
	"math"
	"slices"
	"sync/atomic"
)

// sketchAfter is the scan at which a list is sketched, which takes about as long as so many
// scans without a sketch. A process that searches once, or whose cache is too small, never pays.
const sketchAfter = 3

// vectors are the rows of a list.
type vectors interface {
	// vector returns a row, for which it may use room.
	vector(i int, room []float32) []float32
	// memory returns where a row is.
	memory(i int) []byte
	// rounded returns a grid of 256 codes, and the codes of the rows, a row at a time.
	rounded() (grid, []byte)
}

// A rowList is a list of ivf-flat or ivf-sq, whose rows are scored one by one.
type rowList struct {
	metric    Metric
	dimension int
	ids       []int64
	rows      vectors

	scans  atomic.Int32
	sketch atomic.Pointer[sketch]
}

func (l *rowList) size() int { return 8*len(l.ids) + sketchSize(len(l.ids), l.dimension) }

func (l *rowList) scan(s *search) {
	if s.sparse {
		s.near = s.appendAllowed(s.near[:0], l.ids)
		for _, i := range s.near {
			s.postpone(candidate{l, i, float32(math.Inf(-1))})
		}
		return
	}
	if l.sketch.Load() == nil && l.scans.Add(1) == sketchAfter {
		l.sketch.Store(newSketch(l.metric, l.rows, len(l.ids)))
	}
	if k := l.sketch.Load(); k != nil {
		l.scanSketch(s, k)
		return
	}
	for i, id := range l.ids {
		if s.allows(id) {
			l.score(s, i)
		}
	}
}

// scanSketch scores the rows that are likely to be hits. Those that only might be can wait: by the
// time the other lists are scanned, most are ruled out.
func (l *rowList) scanSketch(s *search, k *sketch) {
	base, slack := k.estimate(s)
	for _, i := range s.atMost(s.best.worst-base+slack, len(l.ids)) {
		switch estimate := base + s.rough[i]; {
		case estimate-slack > s.best.worst || !s.allows(l.ids[i]):
		case estimate <= s.best.worst:
			l.score(s, int(i))
		default:
			s.postpone(candidate{l, i, estimate - slack})
		}
	}
}

func (l *rowList) score(s *search, i int) {
	if distance := l.metric.distance(s.query, l.rows.vector(i, s.spare)); distance <= s.best.worst {
		s.best.offer(distance, l.ids[i])
	}
}

// A candidate is an allowed row that is yet to be scored.
type candidate struct {
	list  *rowList
	row   int32
	least float32 // that its distance can be
}

func (s *search) postpone(c candidate) {
	const mostDoubtful = 4096
	if s.doubtful = append(s.doubtful, c); len(s.doubtful) == mostDoubtful {
		s.settle()
	}
}

// settle scores the postponed rows that may still be hits.
func (s *search) settle() {
	rows := slices.DeleteFunc(s.doubtful, func(c candidate) bool { return c.least > s.best.worst })
	for i := range len(rows) + rowsAhead {
		if i < len(rows) {
			prefetch(rows[i].list.rows.memory(int(rows[i].row)))
		}
		if i >= rowsAhead {
			rows[i-rowsAhead].list.score(s, int(rows[i-rowsAhead].row))
		}
	}
	clear(rows) // or the pool would keep their lists
	s.doubtful = rows[:0]
}
