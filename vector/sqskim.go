package vector

// sqTerms are a search's memory for skimming ivf-sq. A squared distance or a dot product is a
// polynomial in a row's codes, which can be summed for a whole block where it lies.
type sqTerms struct {
	linear, quadratic []float32 // for each dimension
	squares           []float32 // for each row
	row               sqRows    // just the one that is being scored
}

func (e *sqEncoding) skim(s *search, from stored) (func(int) float32, float32, error) {
	p, d, codes := &s.skimming.sq, len(s.query), from.codes
	one, n := &p.row, len(codes)/d
	p.linear, p.quadratic, one.codes = resize(p.linear, d), resize(p.quadratic, d), resize(one.codes, d)
	s.rough = resize(s.rough, roundUp(n, lanes))
	e.place(one, from)
	var slack float32
	switch e.metric {
	case L2:
		slack = p.squaresTo(s.rough, s.query, one.grid, codes)
	case InnerProduct:
		slack = p.negatedDots(s.rough, s.query, one.grid, codes)
	case Cosine:
		p.squares = resize(p.squares, len(s.rough))
		clear(s.spare)
		squareSlack, dotSlack := p.squaresTo(p.squares, s.spare, one.grid, codes), p.negatedDots(s.rough, s.query, one.grid, codes)
		for i, square := range p.squares[:n] {
			s.rough[i] = 1 - max(dotSlack-s.rough[i], tiny)/sqrt(max(square-squareSlack, 0))
		}
		slack = 2 * sumError(d)
	}
	return func(i int) float32 {
		first := i / lanes * lanes
		at, width := first*d+i-first, min(lanes, n-first)
		for j := range one.codes {
			one.codes[j] = codes[at+j*width]
		}
		return e.metric.distance(s.query, one.vector(0, s.spare))
	}, slack, nil
}

// squaresTo sets out to the rows' squared distances from v, and returns how wrong they can be.
func (p *sqTerms) squaresTo(out, v []float32, g grid, codes []byte) (slack float32) {
	subtract(p.linear, g.origin, v)
	toOrigin := dot(p.linear, p.linear)
	multiply(p.linear, p.linear, g.step)
	stretch(p.linear, 2)
	multiply(p.quadratic, g.step, g.step)
	p.sum(out, toOrigin, codes)
	// No row is farther from v than reach, and rounding its values moves it by no more than shift.
	reach, shift := sqrt(toOrigin+tiny)+diagonal(g), roundoff*(longest(g.origin)+diagonal(g))
	return sumError(len(v))*reach*reach + shift*(2*reach+shift)
}

// negatedDots is like squaresTo for the rows' dot products with -v.
func (p *sqTerms) negatedDots(out, v []float32, g grid, codes []byte) (slack float32) {
	multiply(p.linear, v, g.step)
	stretch(p.linear, -1)
	clear(p.quadratic)
	p.sum(out, -dot(v, g.origin), codes)
	return sumError(len(v)) * longest(v) * (longest(g.origin) + diagonal(g))
}

func (p *sqTerms) sum(out []float32, constant float32, codes []byte) {
	d := len(p.linear)
	for first, n := 0, len(codes)/d; first < n; first += lanes {
		width := min(lanes, n-first)
		polynomial((*[lanes]float32)(out[first:]), p.linear, p.quadratic, codes[first*d:][:width*d+lanes], width, constant)
	}
}

// sumError bounds how far apart two ways of summing over so many dimensions can come out, as a
// share of the terms' magnitudes.
func sumError(dimension int) float32 { return float32(dimension+16) * roundoff }

// longest bounds the length of v, even if its squares are too small for a float32.
func longest(v []float32) float32 { return sqrt(dot(v, v) + tiny) }

// diagonal bounds the distance from a grid's origin to any of its points.
func diagonal(g grid) float32 { return (codewords - 1) * longest(g.step) }
