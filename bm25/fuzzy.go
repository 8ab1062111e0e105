package bm25

import (
	"cmp"
	"slices"

	"github.com/tarn/tarn/fst"
	"github.com/tarn/tarn/internal/segment"
	"github.com/tarn/tarn/postings"
	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/tokenize"
)

// A fuzzy is a token that stands for several terms, and scores the best of them.
type fuzzy struct {
	s          *search
	text       string
	expansions []*term
	total      int64
}

// fuzzy compiles a token that may be some edits away from the terms that it matches.
func (s *search) fuzzy(f *field, token *tokenize.Token, edits int, boost float32, q *query.Match) node {
	nearTerm := fst.Fuzzy(token.Term, edits, q.PrefixLength)
	nearWord := nearTerm
	if token.Written != token.Term {
		nearWord = fst.Fuzzy(token.Written, edits, q.PrefixLength)
	}
	if s.pass == rehearsing {
		f.Terms.WantWalk(&s.fetcher, nearTerm)
		f.Terms.WantWalk(&s.fetcher, nearWord)
		f.Written.WantWalk(&s.fetcher, nearWord)
		return nil
	}

	type expansion struct {
		nominee
		record  postings.Record
		holders int64
	}
	var found []expansion
	for _, n := range s.nominees(f, func(nominate func(term []byte, edits int)) {
		f.Terms.Walk(&s.fetcher, nearTerm, func(e segment.Entry) bool {
			nominate(e.Key, e.Edits)
			return true
		})
		if nearWord != nearTerm {
			f.Terms.Walk(&s.fetcher, nearWord, func(e segment.Entry) bool {
				if e.Written() {
					nominate(e.Key, e.Edits)
				}
				return true
			})
		}
		s.nominateStems(f, nearWord, nominate)
	}) {
		record := f.Terms.Find(&s.fetcher, n.term)
		if holders := s.holders(int64(record.Docs)); holders > 0 {
			found = append(found, expansion{n, record, holders})
		}
	}
	if len(found) == 0 {
		return nil
	}
	slices.SortStableFunc(found, func(a, b expansion) int { return cmp.Or(a.edits-b.edits, cmp.Compare(b.holders, a.holders)) })
	found = found[:min(len(found), cmp.Or(q.MaxExpansions, query.DefaultMaxExpansions))]

	commonest := slices.MaxFunc(found, func(a, b expansion) int { return cmp.Compare(a.holders, b.holders) })
	weight := s.weigh(boost, f.idf(commonest.holders))
	z := &fuzzy{s: s, text: token.Written}
	for _, e := range found {
		z.expansions = append(z.expansions, s.newTerm(f, e.term, e.record, e.holders, weight/float32(1+e.edits)))
		z.total += e.holders
	}
	return z
}

// nominateStems nominates the terms of the written words that an automaton accepts.
func (s *search) nominateStems(f *field, a *fst.Automaton, nominate func(term []byte, edits int)) {
	var stem []byte
	f.Written.Walk(&s.fetcher, a, func(e segment.Entry) bool {
		stem = e.AppendStem(stem[:0])
		nominate(stem, e.Edits)
		return true
	})
}

func (z *fuzzy) cost() int64 { return z.total }

func (z *fuzzy) bound(key int) float32 {
	best := float32(absent)
	for _, t := range z.expansions {
		best = max(best, t.bound(key))
	}
	return best
}

func (z *fuzzy) guess(rank int) (best float32) {
	for _, t := range z.expansions {
		best = max(best, t.guess(rank))
	}
	return best
}

func (z *fuzzy) lead(from, to int, out sink) {
	best := z.s.accumulators.take()
	for key := from; key < to && !z.s.fetcher.Stopped(); key++ {
		best.begin(z.s, key, keepingBest, out.need(firstDoc(key)))
		for _, t := range z.expansions {
			t.lead(key, key+1, best)
		}
		best.drain(out.take)
	}
	z.s.accumulators.giveBack()
}

func (z *fuzzy) probe(key int, docs []uint16, scores []uint32, hits []postings.Hit) []postings.Hit {
	live, one := z.s.batches.take(), z.s.batches.take()
	live.Load(key, docs)
	one.N = len(docs)
	// Each document's best is one above its score's bits, so that 0 means no match.
	best, own := live.Hits()[:len(docs)], one.Values()
	clear(best)
	clear(own)
	for _, t := range z.expansions {
		wanted := own
		if scores == nil {
			wanted = nil
		}
		for _, hit := range t.probe(key, docs, wanted, one.Hits()) {
			best[indexOf(hit)], own[indexOf(hit)] = max(best[indexOf(hit)], own[indexOf(hit)]+1), 0
		}
	}
	found := one.Hits()[:0]
	for i, bits := range best {
		if bits > 0 {
			own[len(found)], found = bits-1, append(found, hitAt(i))
		}
	}
	live.Keep(found)
	hits = report(live, own, scores, hits)
	z.s.batches.giveBack()
	z.s.batches.giveBack()
	return hits
}

func (z *fuzzy) narrow(set *postings.Set) {
	u := z.s.unite(set)
	for _, t := range z.expansions {
		u.add(t)
	}
	u.narrow()
}
