package vector

import "math"

// pqTables are a query's share of its distances. Beside the exact tables are ones of bytes,
// which fit in registers: an entry is about its table's lowest plus step times its byte.
type pqTables struct {
	ready bool
	exact []table
	lows  []float32
	bytes [][codewords]byte
	floor float32 // the sum of the lows, less what rounding may cost
	step  float32
}

func (p *pqTables) prepare(e *pqEncoding, s *search) {
	n := len(e.codebooks)
	p.ready, p.exact, p.lows, p.bytes = true, resize(p.exact, n), resize(p.lows, n), resize(p.bytes, n)
	factor := float32(-2)
	if e.metric == InnerProduct {
		factor = -1
	}
	copy(s.spare, s.query)
	e.fill(p.exact, s.spare, factor)
	var floor, extent float32
	widest := float32(tiny)
	for t := range p.exact {
		low, high := span(p.exact[t][:])
		p.lows[t], floor = low, floor+low
		widest, extent = max(widest, high-low), extent+max(-low, high)
	}
	p.step = widest / float32(min(math.MaxUint8, math.MaxUint16/n))
	p.floor = floor - float32(n)*p.step*halfStep - float32(n+8)*roundoff*extent
	for t := range p.exact {
		narrow(p.bytes[t][:], p.exact[t][:], p.lows[t], 1/p.step)
	}
}

// A pqList holds the codes of its rows, a subvector at a time.
type pqList struct {
	*pqEncoding
	ids    []int64
	anchor []float32
	codes  []byte
	own    []float32 // each row's share of its distance, and zeros up to a multiple of lookUpLanes
	extent float32   // the greatest magnitude in own
}

func (l *pqList) size() int { return 8*len(l.ids) + 4*len(l.own) + 4*len(l.anchor) }

func (l *pqList) scan(s *search) {
	p, n := &s.tables, len(l.ids)
	if !p.ready {
		p.prepare(l.pqEncoding, s)
	}
	toAnchor := square(s.query, l.anchor)
	if l.metric == InnerProduct {
		toAnchor = -dot(s.query, l.anchor)
	}
	s.sums, s.rough = resize(s.sums, len(l.own)), resize(s.rough, len(l.own))
	clear(s.sums)
	lookUp(p.bytes, l.codes, n, s.sums)
	widen(s.rough, l.own, s.sums, p.step)
	floor := p.floor + toAnchor - 4*roundoff*(max(toAnchor, -toAnchor)+l.extent)
	for _, i := range s.atMost(s.best.worst-floor, n) {
		if s.rough[i] <= s.best.worst-floor && s.allows(l.ids[i]) {
			s.best.offer(toAnchor+l.own[i]+l.total(p.exact, int(i)), l.ids[i])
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
