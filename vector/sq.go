package vector

import (
	"math"
	"slices"
)

// sqEncoding rounds each row's residual, its difference from the centroid, to its list's grid.
// A file has the codes in blocks, the last of which has only as many lanes as rows.
type sqEncoding struct {
	metric    Metric
	centroids matrix
	bounds    matrix // the lows and the highs of all residuals, then those of each list; only a writer has them
}

// newSQEncoding returns an encoding whose bounds cover nothing yet.
func newSQEncoding(metric Metric, centroids matrix) *sqEncoding {
	d := centroids.dimension
	empty := slices.Concat(slices.Repeat([]float32{math.MaxFloat32}, d), slices.Repeat([]float32{-math.MaxFloat32}, d))
	return &sqEncoding{metric, centroids, matrix{slices.Repeat(empty, 1+centroids.rows()), d}}
}

func (e *sqEncoding) listBounds(number int) (low, high []float32) {
	return e.bounds.row(2 + 2*number), e.bounds.row(3 + 2*number)
}

// cover widens a list's bounds to a residual. They cover all its rows, so none is clipped.
func (e *sqEncoding) cover(number int, residual []float32) {
	low, high := e.listBounds(number)
	minimum(low, low, residual)
	maximum(high, high, residual)
}

// finish sets the overall bounds, once every row is covered, and returns all bounds.
func (e *sqEncoding) finish(h *header) []float32 {
	for number := range e.centroids.rows() {
		if low, high := e.listBounds(number); low[0] > high[0] { // It has no rows.
			clear(low)
			clear(high)
		}
	}
	low, high := e.bounds.slice(2, 2*e.centroids.rows()).bounds()
	copy(e.bounds.values, slices.Concat(low, high))
	h.bits, h.low, h.high = 8, slices.Min(low), slices.Max(high)
	return e.bounds.values
}

func (e *sqEncoding) encode(number int, p *piece) []byte {
	d := p.rows.dimension
	for row := range slices.Chunk(p.rows.values, d) {
		subtract(row, row, e.centroids.row(number))
	}
	p.codes = resize(p.codes, len(p.rows.values))
	low, high := e.listBounds(number)
	newGrid(low, high, codewords-1).round(p.codes, p.rows)
	for block := range slices.Chunk(p.codes, lanes*d) {
		p.block = append(p.block[:0], block...)
		transpose(block, p.block, len(block)/d)
	}
	return p.codes
}

// place puts some rows on the grid of their list.
func (e *sqEncoding) place(rows *sqRows, from stored) {
	d := e.centroids.dimension
	rows.cover(from.bounds[:d], from.bounds[d:], codewords-1)
	add(rows.origin, rows.origin, e.centroids.row(from.number))
	rows.unit = e.metric == Cosine
}

func (e *sqEncoding) decode(from stored, ids []int64) (list, error) {
	rows := &sqRows{codes: from.codes}
	e.place(rows, from)
	d := e.centroids.dimension
	var held []byte
	for block := range slices.Chunk(from.codes, lanes*d) {
		held = append(held[:0], block...)
		transpose(block, held, d)
	}
	return &rowList{metric: e.metric, dimension: d, ids: ids, rows: rows}, nil
}

// sqRows are points of a grid.
type sqRows struct {
	grid
	codes []byte // a row at a time
	unit  bool   // whether a row is its point scaled to length 1
}

func (r *sqRows) vector(i int, room []float32) []float32 {
	expand(room, r.memory(i), r.origin, r.step)
	if r.unit {
		normalize(room)
	}
	return room
}

func (r *sqRows) memory(i int) []byte { return r.codes[i*len(r.step):][:len(r.step)] }

func (r *sqRows) rounded() (grid, []byte) { return r.grid, r.codes }
