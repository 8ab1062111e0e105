package vector

import "slices"

// A grid has 256 evenly spaced values in each dimension. A code picks one.
type grid struct{ origin, step []float32 }

func newGrid(low, high []float32) grid {
	g := grid{slices.Clone(low), make([]float32, len(low))}
	for j := range low {
		g.step[j] = (high[j] - low[j]) / (codewords - 1)
	}
	return g
}

// round returns the codes of the points nearest to some rows within the grid, in blocks.
func (g grid) round(rows matrix) []byte {
	codes := make([]byte, roundUp(rows.rows(), lanes)*rows.dimension)
	for i := range rows.rows() {
		at := blockIndex(i, rows.dimension)
		for j, x := range rows.row(i) {
			if step := g.step[j]; step > 0 {
				codes[at+j*lanes] = byte(min(int32((x-g.origin[j])/step+0.5), codewords-1))
			}
		}
	}
	return codes
}

// relane copies blocks of codes, changing how many lanes the last has. In a file it has one for
// each of its rows, and in memory all.
func relane(codes []byte, rows, dimension int, pad bool) []byte {
	from, to := lanes, rows%lanes
	if pad {
		from, to = to, from
	}
	if rows%lanes == 0 {
		return slices.Clone(codes)
	}
	whole := rows / lanes * lanes * dimension
	out := make([]byte, whole+to*dimension)
	copy(out, codes[:whole])
	for j := range dimension {
		copy(out[whole+j*to:][:to], codes[whole+j*from:][:from])
	}
	return out
}

// sqEncoding rounds each row's residual, its difference from the centroid, to its list's grid.
type sqEncoding struct {
	metric    Metric
	centroids matrix
	bounds    matrix // the lows and the highs of all residuals, then those of each list
}

func (e *sqEncoding) listBounds(number int) (low, high []float32) {
	return e.bounds.row(2 + 2*number), e.bounds.row(3 + 2*number)
}

// encode also sets the list's bounds. They are those of all its rows, so none is clipped.
func (e *sqEncoding) encode(number int, rows matrix) []byte {
	for i := range rows.rows() {
		subtract(rows.row(i), e.centroids.row(number))
	}
	low, high := rows.bounds()
	copy(e.bounds.slice(2+2*number, 2).values, slices.Concat(low, high))
	return relane(newGrid(low, high).round(rows), rows.rows(), rows.dimension, false)
}

// finish sets the overall bounds, once every list is encoded, and returns all bounds.
func (e *sqEncoding) finish(h *header) []float32 {
	low, high := e.bounds.bounds()
	copy(e.bounds.values, slices.Concat(low, high))
	h.bits, h.low, h.high = 8, slices.Min(low), slices.Max(high)
	return e.bounds.values
}

func (e *sqEncoding) decode(number int, ids []int64, codes []byte) (list, error) {
	g := newGrid(e.listBounds(number))
	for j, x := range e.centroids.row(number) {
		g.origin[j] += x
	}
	return newSQList(e.metric, g, ids, relane(codes, len(ids), len(g.origin), true)), nil
}

// An sqList holds points of a grid. Every metric comes down to a dot product with the codes.
type sqList struct {
	grid
	metric Metric
	ids    []int64
	codes  []byte // in blocks
	// For L2, each row's squared distance from the origin. For Cosine, 1 / its length, or 0.
	norms []float32
}

func newSQList(metric Metric, g grid, ids []int64, codes []byte) *sqList {
	l := &sqList{grid: g, metric: metric, ids: ids, codes: codes}
	if metric == InnerProduct {
		return l
	}
	l.norms = make([]float32, roundUp(len(ids), lanes))
	for sums := range slices.Chunk(l.norms, lanes) {
		for j, step := range g.step {
			var start float32
			if metric == Cosine {
				start = g.origin[j]
			}
			for lane, code := range codes[:lanes] {
				x := start + step*float32(code)
				sums[lane] += x * x
			}
			codes = codes[lanes:]
		}
	}
	for i, norm := range l.norms {
		if metric == Cosine && norm > 0 {
			l.norms[i] = 1 / sqrt(norm)
		}
	}
	return l
}

func (l *sqList) size() int { return 8*len(l.ids) + len(l.codes) + 4*len(l.norms) + 8*len(l.step) }

// distances returns the distance from the query to each row, in the search's memory.
func (l *sqList) distances(s *search) []float32 {
	q := s.query
	s.weights, s.distances = resize(s.weights, len(q)), resize(s.distances, roundUp(len(l.ids), lanes))
	weights, origin, step := s.weights[:len(q)], l.origin[:len(q)], l.step[:len(q)]
	var toOrigin float32
	if l.metric == L2 {
		toOrigin = square(q, origin)
		for j, x := range q {
			weights[j] = 2 * (origin[j] - x) * step[j]
		}
	} else {
		toOrigin = -dot(q, origin)
		for j, x := range q {
			weights[j] = -x * step[j]
		}
	}
	codeDots(weights, l.codes, s.distances)
	distances := s.distances[:len(l.ids)]
	switch l.metric {
	case L2:
		for i, norm := range l.norms[:len(distances)] {
			distances[i] += toOrigin + norm
		}
	case Cosine:
		for i, norm := range l.norms[:len(distances)] {
			distances[i] = 1 + (distances[i]+toOrigin)*norm
		}
	default:
		for i := range distances {
			distances[i] += toOrigin
		}
	}
	return distances
}

func (l *sqList) scan(s *search) {
	for i, distance := range l.distances(s) {
		if distance <= s.best.worst && s.allows(l.ids[i]) {
			s.best.offer(distance, l.ids[i])
		}
	}
}
