package vector

import (
	"encoding/binary"
	"slices"
)

// A sketch has four bits of each value in a list. Memory is slower than arithmetic, so a search
// goes through those, and scores only the rows that they cannot rule out.
//
// With m the middle of the rows, the distance from a query q to a row x is
//
//	|q - m|² + |x - m|² + 2(m - q)·(x - m)   for L2, and
//	distance(q, m)             - q·(x - m)   for the others.
//
// The last term is taken from the sketch, and the most that it can be wrong by is allowed for.
type sketch struct {
	metric  Metric
	cells   grid // of x - m, with 16 codes
	middle  []float32
	nibbles []byte    // in blocks
	own     []float32 // |x - m|² for L2, and 0 for the others

	length float32 // |m|

	// These hold for every row.
	radius float32 // bounds |x - m|
	reach  float32 // bounds the distance from its point in cells
	spread float32 // bounds the sum of its codes' distances from middleCell
}

const middleCell = 7.5

func sketchSize(rows, dimension int) int {
	return roundUp(rows, lanes)*(4+roundUp(dimension, 2*quad)/2) + 3*4*dimension
}

func newSketch(metric Metric, rows vectors, n int) *sketch {
	fine, codes := rows.rounded()
	d := len(fine.step)
	k := &sketch{metric: metric, middle: fine.at((codewords - 1) / 2.0)}
	k.length = length(k.middle)
	k.cells = grid{slices.Clone(fine.step), slices.Clone(fine.step)}
	stretch(k.cells.origin, -16*middleCell)
	stretch(k.cells.step, 16)
	k.own = make([]float32, roundUp(n, lanes))
	k.nibbles = make([]byte, len(k.own)*roundUp(d, 2*quad)/2)
	offset, point, coarse := make([]float32, d), make([]float32, d), make([]byte, roundUp(d, 2*quad))
	for i := range n {
		clear(coarse[copy(coarse, codes[i*d:][:d]):])
		k.spread = max(k.spread, k.pack(i, coarse))
		subtract(offset, rows.vector(i, offset), k.middle)
		expand(point, coarse, k.cells.origin, k.cells.step)
		own := dot(offset, offset)
		if k.radius, k.reach = max(k.radius, own), max(k.reach, square(offset, point)); metric == L2 {
			k.own[i] = own
		}
	}
	// A square that is too small for a float32 was counted as 0.
	k.radius, k.reach = sqrt(k.radius+tiny), sqrt(k.reach+tiny)
	return k
}

// pack cuts a row's codes to their high halves, and puts those in the blocks, eight at a time.
// It returns the sum of their distances from middleCell.
func (k *sketch) pack(row int, codes []byte) float32 {
	const ones = 0x0101010101010101
	at, sum := quad*blockIndex(row, len(codes)/(2*quad)), uint64(0)
	for j := 0; j < len(codes); j, at = j+8, at+quad*lanes {
		eight := binary.LittleEndian.Uint64(codes[j:]) >> 4 & (15 * ones)
		binary.LittleEndian.PutUint64(codes[j:], eight)
		binary.LittleEndian.PutUint32(k.nibbles[at:], uint32(eight|eight>>28))
		// A code's distance is 1/2 plus its low three bits, inverted if its high bit is clear.
		beyond := (eight ^ (^eight>>3&ones)*7) & (7 * ones)
		sum += beyond * ones >> 56
	}
	return float32(sum) + float32(len(codes))/2
}

// estimate sets the rough distances, A row's distance is within slack of its rough one plus base.
func (k *sketch) estimate(s *search) (base, slack float32) {
	v := s.spare
	toMiddle := k.metric.distance(s.query, k.middle)
	// extent bounds the sum of a distance's terms, and so its rounding errors.
	var factor, size, extent float32
	if k.metric == L2 {
		subtract(v, k.middle, s.query)
		factor, size = 2, sqrt(toMiddle+tiny)
		extent = (size + k.radius) * (size + k.radius)
	} else {
		copy(v, s.query)
		factor, size = -1, sqrt(dot(v, v)+tiny)
		extent = size * (k.length + k.radius)
	}
	if k.metric == Cosine {
		extent++
	}
	s.weights, s.rough = resize(s.weights, roundUp(len(v), 2*quad)), resize(s.rough, len(k.own))
	unit, sum := k.cells.weigh(s.weights, v)
	nibbleDots(s.rough, k.own, k.nibbles, s.weights, factor*unit)
	slack = max(factor, -factor)*(size*k.reach+unit*halfStep*k.spread) + 2*float32(len(v)+8)*roundoff*extent
	return toMiddle - factor*unit*middleCell*float32(sum), slack
}
