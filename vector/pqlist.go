package vector

// A pqList holds the codes of its rows, a subvector at a time.
type pqList struct {
	*pqEncoding
	number int
	ids    []int64
	codes  []byte
	own    []float32 // each row's share of its distance, and zeros up to a multiple of lookUpLanes
	extent float32   // the greatest magnitude in own
}

func (l *pqList) size() int { return 8*len(l.ids) + 4*len(l.own) }

func (l *pqList) scan(s *search) {
	p, n := l.queryTables(s), len(l.ids)
	toAnchor := l.toAnchor(s.query, l.anchor(l.number))
	floor := p.estimate(s, l.codes, n, l.own, toAnchor, l.extent)
	for _, i := range s.atMost(s.best.worst-floor, n) {
		if s.rough[i] <= s.best.worst-floor && s.allows(l.ids[i]) {
			s.best.offer(toAnchor+l.own[i]+total(p.exact, l.codes, n, int(i)), l.ids[i])
		}
	}
}

// pqTerms are a search's memory for skimming ivf-pq.
type pqTerms struct {
	own  []table
	both pqTables // own plus the query's
}

// skim has no row's own term at hand, so it folds that into the query's tables.
func (e *pqEncoding) skim(s *search, from stored) (func(int) float32, float32, error) {
	codes, anchor := from.codes, e.anchor(from.number)
	query, p, n := e.queryTables(s), &s.skimming.pq, len(codes)/len(e.codebooks)
	tables, extent := query, float32(0)
	if p.own = p.own[:0]; e.metric != InnerProduct {
		tables = &p.both
		p.own, tables.exact = resize(p.own, len(e.codebooks)), resize(tables.exact, len(e.codebooks))
		copy(s.spare, anchor)
		e.fillOwn(p.own, s.spare)
		for t := range p.own {
			add(tables.exact[t][:], p.own[t][:], query.exact[t][:])
		}
		tables.round()
		// The two may cancel each other, but their rounding errors do not.
		extent = float32(len(p.own)) * (2*query.extent + tables.extent)
	}
	s.rough = resize(s.rough, roundUp(n, lookUpLanes))
	clear(s.rough)
	toAnchor := e.toAnchor(s.query, anchor)
	floor := tables.estimate(s, codes[:len(codes)+lookUpLanes], n, s.rough, toAnchor, extent)
	return func(i int) float32 { return toAnchor + total(p.own, codes, n, i) + total(query.exact, codes, n, i) }, -floor, nil
}
