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
	for t := range e.norms {
		e.codebooks = append(e.codebooks, codebooks.slice(t*codewords, codewords).blocks())
		for code := range codewords {
			word := codebooks.row(t*codewords + code)
			e.norms[t][code] = dot(word, word)
		}
	}
	if residual && metric != InnerProduct {
		for i, x := range centroids.values {
			e.center[i%centroids.dimension] += x / float32(centroids.rows())
		}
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

func (e *pqEncoding) decode(number int, ids []int64, codes []byte) (list, error) {
	l := &pqList{pqEncoding: e, ids: ids, anchor: make([]float32, len(e.center)), own: make([]float32, roundUp(len(ids), lookUpLanes))}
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
	l.extent = magnitude(l.own)
	return l, nil
}
