package vector

import "slices"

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
	locators  []*locator  // of the codebooks; only a writer has them
}

// A table has a number for each codeword of one subvector.
type table = [codewords]float32

// newPQEncoding takes all codebooks, one after another.
func newPQEncoding(metric Metric, residual bool, centroids, codebooks matrix) *pqEncoding {
	e := &pqEncoding{metric: metric, residual: residual, centroids: centroids, subsize: codebooks.dimension}
	e.center, e.norms = make([]float32, centroids.dimension), make([]table, codebooks.rows()/codewords)
	ones, squares := slices.Repeat([]float32{1}, e.subsize), make([]float32, codewords*e.subsize)
	for t := range e.norms {
		codebook := codebooks.slice(t*codewords, codewords).blocks()
		e.codebooks = append(e.codebooks, codebook)
		multiply(squares, codebook, codebook)
		blockDots(ones, squares, e.norms[t][:])
	}
	if residual && metric != InnerProduct {
		for row := range slices.Chunk(centroids.values, centroids.dimension) {
			add(e.center, e.center, row)
		}
		stretch(e.center, 1/float32(centroids.rows()))
	}
	return e
}

// encode returns the codes a row at a time. A file has them a subvector at a time, which takes
// the whole list.
func (e *pqEncoding) encode(number int, p *piece) []byte {
	n, subvectors := p.rows.rows(), len(e.locators)
	for i := 0; e.residual && i < n; i++ {
		subtract(p.rows.row(i), p.rows.row(i), e.centroids.row(number))
	}
	p.codes = resize(p.codes, n*subvectors)
	for t, codebook := range e.locators {
		p.rows.columns(&p.columns, t*e.subsize, e.subsize)
		for i, code := range codebook.locate(p.columns, &p.locating) {
			p.codes[i*subvectors+t] = byte(code)
		}
	}
	return p.codes
}

// fill sets tables to the dot products of factor * (v - center) with the codewords. It changes v.
func (e *pqEncoding) fill(tables []table, v []float32, factor float32) {
	subtract(v, v, e.center)
	stretch(v, factor)
	for t, codebook := range e.codebooks {
		blockDots(v[t*e.subsize:][:e.subsize], codebook, tables[t][:])
	}
}

// anchor returns what a list's codewords are added to.
func (e *pqEncoding) anchor(number int) []float32 {
	if e.residual {
		return e.centroids.row(number)
	}
	return e.center // which is then zero
}

// toAnchor returns the first term of a distance.
func (e *pqEncoding) toAnchor(query, anchor []float32) float32 {
	if e.metric == InnerProduct {
		return -dot(query, anchor)
	}
	return square(query, anchor)
}

// fillOwn sets tables to each codeword's share of the middle term, which InnerProduct lacks. It
// changes anchor.
func (e *pqEncoding) fillOwn(tables []table, anchor []float32) {
	e.fill(tables, anchor, 2)
	for t := range tables {
		add(tables[t][:], tables[t][:], e.norms[t][:])
	}
}

// total adds up a row's entries in some tables, given the codes of so many rows.
func total(tables []table, codes []byte, rows, row int) (sum float32) {
	for t := range tables {
		sum += tables[t][codes[row]]
		row += rows
	}
	return sum
}

func (e *pqEncoding) decode(from stored, ids []int64) (list, error) {
	l := &pqList{pqEncoding: e, number: from.number, ids: ids, own: make([]float32, roundUp(len(ids), lookUpLanes))}
	l.codes = slices.Concat(from.codes, make([]byte, lookUpLanes))
	if e.metric != InnerProduct {
		tables := make([]table, len(e.codebooks))
		e.fillOwn(tables, slices.Clone(e.anchor(from.number)))
		for i := range ids {
			l.own[i] = total(tables, from.codes, len(ids), i)
		}
	}
	l.extent = magnitude(l.own)
	return l, nil
}
