package vector

import (
	"encoding/binary"
	"slices"
)

// vectors are the rows of a list.
type vectors interface {
	// vector returns a row, for which it may use room.
	vector(i int, room []float32) []float32
	// memory returns where a row is.
	memory(i int) []byte
	// size returns the bytes that they hold.
	size() int
}

// A sketch is a list of ivf-flat or ivf-sq. Memory is slower than arithmetic, so a search goes
// through four bits of each value, and scores only the rows that those cannot rule out.
//
// With m the middle of the rows, the distance from a query q to a row x is
//
//	|q - m|² + |x - m|² + 2(m - q)·(x - m)   for L2, and
//	distance(q, m)             - q·(x - m)   for the others.
//
// The last term is taken from the sketch, and the most that it can be wrong by is allowed for.
type sketch struct {
	metric  Metric
	ids     []int64
	rows    vectors
	cells   grid // of x - m, with 16 codes
	middle  []float32
	nibbles []byte    // in blocks
	own     []float32 // |x - m|² for L2, and 0 for the others

	// These hold for every row.
	radius float32 // bounds |x - m|
	reach  float32 // bounds the distance from its point in cells
	spread float32 // bounds the sum of its codes' distances from middleCell
}

const middleCell = 7.5

// batchRows is how many rows are fetched from memory at once.
var batchRows = 8

// newSketch takes the rows' codes in a grid that has 256, a row at a time.
func newSketch(metric Metric, ids []int64, rows vectors, fine grid, codes []byte) *sketch {
	d := len(fine.step)
	k := &sketch{metric: metric, ids: ids, rows: rows, middle: fine.at((codewords - 1) / 2.0)}
	k.cells = grid{slices.Clone(fine.step), slices.Clone(fine.step)}
	stretch(k.cells.origin, -16*middleCell)
	stretch(k.cells.step, 16)
	k.own = make([]float32, roundUp(len(ids), lanes))
	k.nibbles = make([]byte, len(k.own)*roundUp(d, 2*quad)/2)
	offset, point, coarse := make([]float32, d), make([]float32, d), make([]byte, roundUp(d, 2*quad))
	for i := range ids {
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

func (k *sketch) size() int {
	return k.rows.size() + 8*len(k.ids) + len(k.nibbles) + 4*len(k.own) + 16*len(k.middle)
}

// estimate sets the rough distances, and returns a floor: a row's distance is at least their sum.
func (k *sketch) estimate(s *search) (floor float32) {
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
		extent = size * (length(k.middle) + k.radius)
	}
	if k.metric == Cosine {
		extent++
	}
	s.weights, s.rough = resize(s.weights, roundUp(len(v), 2*quad)), resize(s.rough, len(k.own))
	unit, sum := k.cells.weigh(s.weights, v)
	nibbleDots(s.rough, k.own, k.nibbles, s.weights, factor*unit)
	slack := max(factor, -factor)*(size*k.reach+unit*halfStep*k.spread) + 2*float32(len(v)+8)*roundoff*extent
	return toMiddle - factor*unit*middleCell*float32(sum) - slack
}

func (k *sketch) scan(s *search) {
	if s.sparse {
		s.near = s.appendAllowed(s.near[:0], k.ids)
		for batch := range slices.Chunk(s.near, batchRows) {
			k.score(s, batch)
		}
		return
	}
	floor := k.estimate(s)
	near := s.atMost(s.best.worst-floor, len(k.ids))
	batch := near[:0]
	for _, i := range near {
		if s.rough[i] > s.best.worst-floor || !s.allows(k.ids[i]) {
			continue
		}
		if batch = append(batch, i); len(batch) == batchRows {
			k.score(s, batch)
			batch = batch[:0]
		}
	}
	k.score(s, batch)
}

func (k *sketch) score(s *search, rows []int32) {
	for _, i := range rows {
		prefetch(k.rows.memory(int(i)))
	}
	for _, i := range rows {
		if distance := k.metric.distance(s.query, k.rows.vector(int(i), s.spare)); distance <= s.best.worst {
			s.best.offer(distance, k.ids[i])
		}
	}
}
