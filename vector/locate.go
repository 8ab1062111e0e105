package vector

import (
	"math"
	"slices"
)

// shortVector is the most dimensions at which comparing floats is faster than rounding them first.
const shortVector = 16

// A locator finds the centroid nearest to each of many rows, which is most of a writer's work.
//
// With m the middle of the centroids, the nearest c to a row x has the least
// |c - m|² - 2(x - m)·(c - m). The product is taken in bytes, four times as many of which fit a
// register. The centroids that come within its error of the least are then compared as floats.
type locator struct {
	centroids matrix
	floats    []float32 // in blocks, if the centroids are few and short; then the rest is unset

	grid
	middle []float32
	codes  []byte    // in blocks
	own    []float32 // |c - m|², and infinity in the spare lanes
}

// locating is a thread's memory for locators.
type locating struct {
	owners, near  []int32
	offset, rough []float32
	weights       []byte
	scales        [tile]float32
}

func newLocator(centroids matrix) *locator {
	k, d := centroids.rows(), centroids.dimension
	if k <= codewords && d <= shortVector {
		return &locator{centroids: centroids, floats: centroids.blocks()}
	}
	low, high := centroids.bounds()
	l := &locator{centroids: centroids, grid: newGrid(low, high, math.MaxInt8)}
	l.middle, l.own = l.at(math.MaxInt8/2.0), slices.Repeat([]float32{float32(math.Inf(1))}, roundUp(k, lanes))
	codes, quads := make([]byte, k*d), roundUp(d, quad)/quad
	l.round(codes, centroids)
	l.codes = make([]byte, len(l.own)*quads*quad)
	for c := range k {
		l.own[c] = square(centroids.row(c), l.middle)
		at := quad * blockIndex(c, quads)
		for four := range slices.Chunk(codes[c*d:][:d], quad) {
			copy(l.codes[at:], four)
			at += quad * lanes
		}
	}
	return l
}

// locate returns the number of the centroid nearest to each row, in the memory of room.
func (l *locator) locate(rows matrix, room *locating) []int32 {
	room.owners = resize(room.owners, rows.rows())
	if l.floats != nil {
		for i := range room.owners {
			room.owners[i] = int32(blockNearest(rows.row(i), l.floats))
		}
		return room.owners
	}
	d, width, k := rows.dimension, roundUp(rows.dimension, quad), len(l.own)
	room.offset, room.weights = resize(room.offset, d), resize(room.weights, tile*width)
	room.rough, room.near = resize(room.rough, tile*k), resize(room.near, k)
	scales, doubts := &room.scales, [tile]float32{}
	for first := 0; first < len(room.owners); first += tile {
		n := min(tile, len(room.owners)-first)
		for i := range n {
			subtract(room.offset, l.middle, rows.row(first+i))
			unit, _ := l.weigh(room.weights[i*width:], room.offset)
			scales[i], doubts[i] = 2*unit, 2*doubt(room.offset, unit)
		}
		tileDots(room.rough, l.own, l.codes, room.weights, scales)
		for i := range n {
			rough := room.rough[i*k:][:k]
			least, _ := span(rough)
			near := room.near[:atMost(room.near, rough, least+doubts[i])]
			room.owners[first+i] = l.nearestOf(near, rows.row(first+i))
		}
	}
	return room.owners
}

// doubt returns how far rounding may move one product from another, given the weights before they
// were rounded to units. The errors add up like a random walk, and this is five standard deviations.
func doubt(weights []float32, unit float32) float32 {
	const extremeCode = 64
	stretch(weights, 1/unit)
	return 2 * unit * sqrt(dot(weights, weights)+extremeCode*extremeCode*float32(len(weights)))
}

func (l *locator) nearestOf(near []int32, row []float32) int32 {
	if len(near) == 1 {
		return near[0]
	}
	nearest, least := near[0], float32(math.Inf(1))
	for _, c := range near {
		if distance := square(row, l.centroids.row(int(c))); distance < least {
			nearest, least = c, distance
		}
	}
	return nearest
}
