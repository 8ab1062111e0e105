package vector

import (
	"encoding/binary"
	"math"
	"slices"
)

// A matrix is some vectors of one dimension, one after another.
type matrix struct {
	values    []float32
	dimension int
}

func newMatrix(rows, dimension int) matrix {
	return matrix{make([]float32, rows*dimension), dimension}
}

func (m matrix) rows() int { return len(m.values) / m.dimension }

func (m matrix) row(i int) []float32 { return m.values[i*m.dimension:][:m.dimension] }

// slice returns n rows, without copying them.
func (m matrix) slice(first, n int) matrix {
	return matrix{m.values[first*m.dimension:][:n*m.dimension], m.dimension}
}

// pick copies some rows.
func (m matrix) pick(rows []int) matrix {
	picked := newMatrix(len(rows), m.dimension)
	for i, row := range rows {
		copy(picked.row(i), m.row(row))
	}
	return picked
}

// columns copies n dimensions of every row.
func (m matrix) columns(first, n int) matrix {
	part := newMatrix(m.rows(), n)
	for i := range m.rows() {
		copy(part.row(i), m.row(i)[first:])
	}
	return part
}

// bounds returns the least and the greatest value of each dimension, or zeros if m is empty.
func (m matrix) bounds() (low, high []float32) {
	low, high = make([]float32, m.dimension), make([]float32, m.dimension)
	copy(low, m.values)
	copy(high, m.values)
	for i := range m.rows() {
		for j, x := range m.row(i) {
			if x < low[j] {
				low[j] = x
			} else if x > high[j] {
				high[j] = x
			}
		}
	}
	return low, high
}

// blocks lays the rows out for the kernels. Copies of the last row fill the last block.
func (m matrix) blocks() []float32 {
	rows := m.rows()
	blocks := make([]float32, roundUp(rows, lanes)*m.dimension)
	for i := range roundUp(rows, lanes) {
		at := blockIndex(i, m.dimension)
		for j, x := range m.row(min(i, rows-1)) {
			blocks[at+j*lanes] = x
		}
	}
	return blocks
}

// blockIndex returns where a row's first value is among blocks. The others follow, lanes apart.
func blockIndex(row, dimension int) int { return row/lanes*lanes*dimension + row%lanes }

// normalize scales v to length 1, unless it is all zeros.
func normalize(v []float32) {
	var sum float64 // in which the square of a tiny value is not 0
	for _, x := range v {
		sum += float64(x) * float64(x)
	}
	if sum > 0 {
		scale := 1 / math.Sqrt(sum)
		for i, x := range v {
			v[i] = float32(float64(x) * scale)
		}
	}
}

func subtract(v, other []float32) {
	for i, x := range other {
		v[i] -= x
	}
}

func length(v []float32) float32 { return sqrt(dot(v, v)) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// resize returns n elements of any value, in s's memory if that has room.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func appendFloats(dst []byte, values []float32) []byte {
	dst = slices.Grow(dst, 4*len(values))
	for _, x := range values {
		dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(x))
	}
	return dst
}

// decodeFloats decodes and checks stored values, which may be differences between vectors.
func decodeFloats(data []byte) ([]float32, error) {
	values := make([]float32, len(data)/4)
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
	return values, checkValues(values, 4*MaxValue)
}
