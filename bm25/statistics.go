package bm25

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/tarn/tarn/internal/segment"
	"github.com/tarn/tarn/query"
)

// Statistics are what one query's scores depend on, summed over several archives that
// have the same options. A search that uses them scores as one archive of all the rows
// would. If the query Expands, first Nominate from every archive; then Count every one;
// then search. The archives of each step may be taken concurrently.
type Statistics struct {
	query query.Query

	mu       sync.Mutex
	rows     int64
	tokens   []int64          // by field
	holders  []int64          // for each count that compiling the query makes
	nominees []map[string]int // for each expansion: its terms, with their least edits
}

// NewStatistics returns the statistics of no archives.
func NewStatistics(q query.Query) *Statistics { return &Statistics{query: q} }

// Expands reports whether a query's terms depend on what an archive holds.
func Expands(q query.Query) bool {
	switch q := q.(type) {
	case *query.Match:
		return q.Fuzziness != 0
	case *query.MultiMatch:
		return q.Fuzziness != 0
	case *query.Boolean:
		return slices.ContainsFunc(slices.Concat(q.Must, q.Should, q.MustNot), Expands)
	case *query.Boost:
		return Expands(q.Positive) || Expands(q.Negative)
	case *query.Prefix, *query.Wildcard:
		return true
	}
	return false
}

// Nominate adds the terms of an archive that the query's expansions reach.
func (st *Statistics) Nominate(ctx context.Context, seg *segment.Segment) error {
	return st.gather(ctx, seg, nominating)
}

// Count adds an archive's rows.
func (st *Statistics) Count(ctx context.Context, seg *segment.Segment) error {
	st.mu.Lock()
	st.rows += int64(seg.Rows)
	for i := range seg.Fields {
		*grownTo(&st.tokens, i) += seg.Fields[i].Tokens
	}
	st.mu.Unlock()
	return st.gather(ctx, seg, counting)
}

func (st *Statistics) gather(ctx context.Context, seg *segment.Segment, pass pass) error {
	r := Request{Query: st.query, Statistics: st}
	s := begin(ctx, seg, &r)
	s.pass = pass
	s.prepare(&r, false)
	return s.end(&r)
}

func grownTo[T any](values *[]T, i int) *T {
	if i >= len(*values) {
		*values = append(*values, make([]T, i+1-len(*values))...)
	}
	return &(*values)[i]
}

// holders turns a number of rows in this archive into the number under the search's
// statistics. It is 0 while they are still being gathered.
func (s *search) holders(here int64) int64 {
	st := s.statistics
	if st == nil {
		return here
	}
	i := s.counts
	switch s.counts++; {
	case s.pass == counting:
		st.mu.Lock()
		defer st.mu.Unlock()
		*grownTo(&st.holders, i) += here
	case s.pass == searching && i < len(st.holders):
		return st.holders[i]
	}
	return 0
}

// A nominee is a term that an expansion may stand for.
type nominee struct {
	term  string
	edits int
}

// nominees returns, in order, the terms that find nominates in this archive, or in all
// those of the search's statistics.
func (s *search) nominees(f *field, find func(nominate func(term []byte, edits int))) []nominee {
	st, i := s.statistics, s.nominations
	s.nominations++
	found := make(map[string]int)
	switch {
	case st == nil || s.pass == nominating:
		find(func(term []byte, edits int) {
			if least, known := found[string(term)]; !known || edits < least {
				found[string(term)] = edits
			}
		})
	case i < len(st.nominees):
		found = st.nominees[i]
	}
	if s.pass == nominating {
		st.merge(i, found)
		return nil
	}

	nominees := make([]nominee, 0, len(found))
	for _, term := range slices.Sorted(maps.Keys(found)) {
		nominees = append(nominees, nominee{term, found[term]})
		if s.fetcher.Distant() {
			f.Terms.Want(&s.fetcher, term)
		}
	}
	return nominees
}

func (st *Statistics) merge(i int, found map[string]int) {
	st.mu.Lock()
	defer st.mu.Unlock()
	all := grownTo(&st.nominees, i)
	if *all == nil {
		*all = found
		return
	}
	for term, edits := range found {
		if least, known := (*all)[term]; !known || edits < least {
			(*all)[term] = edits
		}
	}
}
