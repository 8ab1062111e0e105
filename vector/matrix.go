package vector

import (
	"math"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"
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

// resize makes m so many rows of any values.
func (m *matrix) resize(rows, dimension int) {
	m.values, m.dimension = resize(m.values, rows*dimension), dimension
}

func (m matrix) gather(into matrix, rows []int32) error {
	for i, row := range rows {
		copy(into.row(i), m.row(int(row)))
	}
	return nil
}

// columns sets part to n dimensions of every row.
func (m matrix) columns(part *matrix, first, n int) {
	part.resize(m.rows(), n)
	for i := range m.rows() {
		copy(part.row(i), m.row(i)[first:])
	}
}

// bounds returns the least and the greatest value of each dimension. m must have rows.
func (m matrix) bounds() (low, high []float32) {
	low, high = slices.Clone(m.row(0)), slices.Clone(m.row(0))
	for row := range slices.Chunk(m.values, m.dimension) {
		minimum(low, low, row)
		maximum(high, high, row)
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

// blockIndex returns where a row's first item is among blocks. The others follow, lanes apart.
func blockIndex(row, items int) int { return row/lanes*lanes*items + row%lanes }

// normalize scales v to length 1, unless it is all zeros.
func normalize(v []float32) {
	sum := dot(v, v)
	for ; sum < 0x1p-60; sum = dot(v, v) { // The squares of tiny values lose their digits.
		if magnitude(v) == 0 {
			return
		}
		stretch(v, 0x1p30)
	}
	stretch(v, 1/sqrt(sum))
}

func length(v []float32) float32 { return sqrt(dot(v, v)) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// upTo returns the numbers from 0 to n-1.
func upTo[T int32 | int64](n int) []T {
	numbers := make([]T, n)
	for i := range numbers {
		numbers[i] = T(i)
	}
	return numbers
}

// resize returns n elements of any value, in s's memory if that has room.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// bytesOf returns the memory of some floats.
func bytesOf(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

// littleEndian turns the memory of some floats into a file's byte order, or back.
func littleEndian(values []float32) []byte {
	data := bytesOf(values)
	if cpu.IsBigEndian {
		for value := range slices.Chunk(data, 4) {
			slices.Reverse(value)
		}
	}
	return data
}

// alignedBytes returns n bytes that end where a float could, and if they are many, a cache line.
func alignedBytes(n int) []byte {
	data := bytesOf(make([]float32, roundUp(n, 64)/4))
	return data[len(data)-n:]
}

// decodeFloats turns aligned bytes into the floats that they stand for, in place, and checks those.
// They may be differences between vectors.
func decodeFloats(data []byte) ([]float32, error) {
	values := unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/4)
	littleEndian(values)
	return values, checkValues(values, 4*MaxValue)
}
