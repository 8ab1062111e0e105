package vector

import (
	"slices"
	"sync/atomic"
)

// sketchAfter is the scan at which a list is sketched, which takes about as long as so many
// scans without a sketch. A process that searches once, or whose cache is too small, never pays.
const sketchAfter = 3

// batchRows is how many rows are fetched from memory at once.
var batchRows = 8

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
		for batch := range slices.Chunk(s.near, batchRows) {
			l.scoreBatch(s, batch)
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

func (l *rowList) scanSketch(s *search, k *sketch) {
	floor := k.estimate(s)
	near := s.atMost(s.best.worst-floor, len(l.ids))
	batch := near[:0]
	for _, i := range near {
		if s.rough[i] > s.best.worst-floor || !s.allows(l.ids[i]) {
			continue
		}
		if batch = append(batch, i); len(batch) == batchRows {
			l.scoreBatch(s, batch)
			batch = batch[:0]
		}
	}
	l.scoreBatch(s, batch)
}

func (l *rowList) scoreBatch(s *search, rows []int32) {
	for _, i := range rows {
		prefetch(l.rows.memory(int(i)))
	}
	for _, i := range rows {
		l.score(s, int(i))
	}
}

func (l *rowList) score(s *search, i int) {
	if distance := l.metric.distance(s.query, l.rows.vector(i, s.spare)); distance <= s.best.worst {
		s.best.offer(distance, l.ids[i])
	}
}
