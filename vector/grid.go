package vector

import "math"

const (
	// roundoff is twice the relative error of one operation on float32s.
	roundoff = 0x1p-23
	// tiny is a number that can still be divided by.
	tiny = 1e-30
	// halfStep bounds how far narrow moves a number, its own rounding included.
	halfStep = 0.51
)

// A grid has evenly spaced values in each dimension. A code picks one.
type grid struct{ origin, step []float32 }

// cover makes g the grid whose codes go from 0, at low, to last, at high. It reuses g's memory.
func (g *grid) cover(low, high []float32, last float32) {
	g.origin, g.step = append(g.origin[:0], low...), resize(g.step, len(low))
	subtract(g.step, high, low)
	stretch(g.step, 1/last)
}

func newGrid(low, high []float32, last float32) (g grid) {
	g.cover(low, high, last)
	return g
}

// at returns the point that has one code, which need not be whole, in every dimension.
func (g grid) at(code float32) []float32 {
	point := append([]float32(nil), g.step...)
	stretch(point, code)
	add(point, point, g.origin)
	return point
}

// round sets codes to those of the points nearest to some rows within the grid, a row at a time.
func (g grid) round(codes []byte, rows matrix) {
	inverse, offset := make([]float32, rows.dimension), make([]float32, rows.dimension)
	for j, step := range g.step {
		if step > tiny {
			inverse[j] = 1 / step
		}
	}
	for i := range rows.rows() {
		subtract(offset, rows.row(i), g.origin)
		multiply(offset, offset, inverse)
		narrow(codes[i*rows.dimension:][:rows.dimension], offset, 0, 1)
	}
}

// weigh sets weights to signed bytes, whose dot product with some codes, times unit, is about that
// of v with the codes' steps. It returns their sum too, and sets v to
// what they stand for: v times the steps.
func (g grid) weigh(weights []byte, v []float32) (unit float32, sum int32) {
	multiply(v, v, g.step)
	unit = max(magnitude(v), tiny) / math.MaxInt8
	return unit, narrow(weights[:len(v)], v, 0, 1/unit)
}
