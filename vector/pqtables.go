package vector

import "math"

// pqTables are a share of the distances to all codewords. Beside the exact tables are ones of bytes,
// which fit in registers: an entry is about its table's lowest plus step times its byte.
type pqTables struct {
	ready  bool
	exact  []table
	lows   []float32
	bytes  [][codewords]byte
	floor  float32 // the sum of the lows, less what rounding may cost
	step   float32
	extent float32 // the sum of each table's greatest magnitude
}

// queryTables returns the share of a search's query, which it works out once.
func (e *pqEncoding) queryTables(s *search) *pqTables {
	p := &s.tables
	if p.ready {
		return p
	}
	p.ready, p.exact = true, resize(p.exact, len(e.codebooks))
	factor := float32(-2)
	if e.metric == InnerProduct {
		factor = -1
	}
	copy(s.spare, s.query)
	e.fill(p.exact, s.spare, factor)
	p.round()
	return p
}

// round sets the rest from the exact tables.
func (p *pqTables) round() {
	n := len(p.exact)
	p.lows, p.bytes = resize(p.lows, n), resize(p.bytes, n)
	var floor, extent float32
	widest := float32(tiny)
	for t := range p.exact {
		low, high := span(p.exact[t][:])
		p.lows[t], floor = low, floor+low
		widest, extent = max(widest, high-low), extent+max(-low, high)
	}
	p.step, p.extent = widest/float32(min(math.MaxUint8, math.MaxUint16/n)), extent
	p.floor = floor - float32(n)*p.step*halfStep - float32(n+8)*roundoff*extent
	for t := range p.exact {
		narrow(p.bytes[t][:], p.exact[t][:], p.lows[t], 1/p.step)
	}
}

// estimate sets the rough distances of so many rows to their own terms plus their entries in the
// tables of bytes. No distance is below its rough one plus floor. extent bounds the own terms.
func (p *pqTables) estimate(s *search, codes []byte, rows int, own []float32, toAnchor, extent float32) (floor float32) {
	s.sums, s.rough = resize(s.sums, len(own)), resize(s.rough, len(own))
	clear(s.sums)
	lookUp(p.bytes, codes, rows, s.sums)
	widen(s.rough, own, s.sums, p.step)
	return p.floor + toAnchor - 4*roundoff*(max(toAnchor, -toAnchor)+extent)
}
