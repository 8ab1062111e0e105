package vector

import (
	"math"
	"slices"
)

// pqEncoding replaces each subvector by the nearest codeword in that subvector's codebook.
//
// A row stands for its list's anchor plus its codewords. The anchor is the centroid if the
// codes are residual, and zero if not. With q the query, a the anchor and r the codewords,
//
//	|q - a - r|² = |q - a|² + (|r|² + 2(a - c)·r) - 2(q - c)·r
//
// for any c. The middle term is kept with each row, and the last comes from tables that serve
// all lists. c is the anchors' mean, which keeps precision for data that is far from zero.
type pqEncoding struct {
	metric    Metric
	residual  bool
	centroids matrix
	center    []float32
	subsize   int
	codebooks [][]float32 // in blocks
	norms     []table     // each codeword's squared length
}

// A table has a number for each codeword of one subvector.
type table = [codewords]float32

// newPQEncoding takes all codebooks, one after another.
func newPQEncoding(metric Metric, residual bool, centroids, codebooks matrix) *pqEncoding {
	e := &pqEncoding{metric: metric, residual: residual, centroids: centroids, subsize: codebooks.dimension}
	e.center, e.norms = make([]float32, centroids.dimension), make([]table, codebooks.rows()/codewords)
	for t := range e.norms {
		e.codebooks = append(e.codebooks, codebooks.slice(t*codewords, codewords).blocks())
		blockSquares(e.center[:e.subsize], e.codebooks[t], e.norms[t][:])
	}
	if residual && metric != InnerProduct {
		for i, x := range centroids.values {
			e.center[i%centroids.dimension] += x / float32(centroids.rows())
		}
	}
	return e
}

func (e *pqEncoding) encode(number int, rows matrix) []byte {
	n := rows.rows()
	for i := 0; e.residual && i < n; i++ {
		subtract(rows.row(i), e.centroids.row(number))
	}
	codes, scratch := make([]byte, n*len(e.codebooks)), make([]float32, codewords)
	for t, codebook := range e.codebooks {
		for i := range n {
			codes[t*n+i] = byte(nearest(rows.row(i)[t*e.subsize:][:e.subsize], codebook, scratch))
		}
	}
	return codes
}

// fill sets tables to the dot products of factor * (v - center) with the codewords. It changes v.
func (e *pqEncoding) fill(tables []table, v []float32, factor float32) {
	for j, c := range e.center {
		v[j] = factor * (v[j] - c)
	}
	for t, codebook := range e.codebooks {
		blockDots(v[t*e.subsize:][:e.subsize], codebook, tables[t][:])
	}
}

func (e *pqEncoding) decode(number int, ids []int64, codes []byte) (list, error) {
	l := &pqList{pqEncoding: e, ids: ids, anchor: make([]float32, len(e.center)), own: make([]float32, len(ids))}
	l.codes = slices.Concat(codes, make([]byte, lookUpLanes))
	if e.residual {
		copy(l.anchor, e.centroids.row(number))
	}
	if e.metric != InnerProduct {
		tables := make([]table, len(e.codebooks))
		e.fill(tables, slices.Clone(l.anchor), 2)
		for t := range tables {
			for i, code := range codes[t*len(ids):][:len(ids)] {
				l.own[i] += tables[t][code] + e.norms[t][code]
			}
		}
	}
	return l, nil
}

// pqTables are a query's share of its distances. Beside the exact tables are ones of bytes,
// which fit in registers: an entry is at least its table's lowest plus step times its byte.
type pqTables struct {
	ready bool
	exact []table
	lows  []float32
	bytes [][codewords]byte
	floor float32 // the sum of the lows, less what rounding may cost
	step  float32
	sums  []uint16
}

func (p *pqTables) prepare(e *pqEncoding, s *search) {
	n := len(e.codebooks)
	p.ready, p.exact, p.lows, p.bytes = true, resize(p.exact, n), resize(p.lows, n), resize(p.bytes, n)
	factor := float32(-2)
	if e.metric == InnerProduct {
		factor = -1
	}
	s.weights = append(s.weights[:0], s.query...)
	e.fill(p.exact, s.weights, factor)
	var floor, magnitude float32
	widest := float32(1e-30) // so that a step can be divided by
	for t := range p.exact {
		low, high := span(p.exact[t][:])
		p.lows[t], floor = low, floor+low
		widest, magnitude = max(widest, high-low), magnitude+max(-low, high)
	}
	p.floor = floor - float32(n+8)*roundoff*magnitude
	p.step = widest / float32(min(math.MaxUint8, math.MaxUint16/n))
	for t := range p.exact {
		narrow(&p.exact[t], p.lows[t], 1/p.step, &p.bytes[t])
	}
}

// A pqList holds the codes of its rows, a subvector at a time.
type pqList struct {
	*pqEncoding
	ids    []int64
	anchor []float32
	codes  []byte
	own    []float32 // each row's share of its distance
}

func (l *pqList) size() int { return 12*len(l.ids) + len(l.codes) + 4*len(l.anchor) }

func (l *pqList) scan(s *search) {
	p, n := &s.tables, len(l.ids)
	if !p.ready {
		p.prepare(l.pqEncoding, s)
	}
	toAnchor := square(s.query, l.anchor)
	if l.metric == InnerProduct {
		toAnchor = -dot(s.query, l.anchor)
	}
	p.sums = resize(p.sums, roundUp(n, lookUpLanes))
	clear(p.sums)
	lookUp(p.bytes, l.codes, n, p.sums)
	floor, step := p.floor, p.step
	for i, sum := range p.sums[:n] {
		start := toAnchor + l.own[i]
		if start+(floor+step*float32(sum)) <= s.best.worst && s.allows(l.ids[i]) {
			s.best.offer(start+l.total(p.exact, i), l.ids[i])
		}
	}
}

// total adds up a row's entries in some tables.
func (l *pqList) total(tables []table, row int) (sum float32) {
	for t := range tables {
		sum += tables[t][l.codes[row]]
		row += len(l.ids)
	}
	return sum
}
