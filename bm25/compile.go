package bm25

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/tarn/tarn/postings"
	"github.com/tarn/tarn/query"
)

// maxTerms bounds the terms of a query once they are expanded.
const maxTerms = 1 << 20

// A pass is the reason for compiling a query. Only searching makes a tree worth keeping.
type pass uint8

const (
	searching  pass = iota
	rehearsing      // to ask for the blocks that the next pass will read
	nominating      // to add the terms of expansions to shared statistics
	counting        // to add the numbers of rows to them
	checking        // only to find faults
)

// A compiler is the state of one pass over a query. Every pass visits every leaf in the
// same order, whatever the archive holds, so shared statistics can number them.
type compiler struct {
	pass       pass
	statistics *Statistics
	// matchesOnly says that clauses which can only change a score may be left out.
	matchesOnly bool

	counts, nominations int // how many were made so far
	tokenCount          int
	sumOfWeights        float64
	bitmapMemory        int64
}

// rehearse adds to the next round the blocks that compiling a query will read and, if
// scoring, the norms of its fields.
func (s *search) rehearse(q query.Query, scoring bool) {
	saved := s.compiler
	s.pass = rehearsing
	s.node(q)
	if scoring {
		for _, f := range s.fields.taken() {
			f.WantNorms(&s.fetcher)
		}
	}
	s.compiler, s.fields.used, s.booleans.used = saved, 0, 0
}

func (s *search) compile(q query.Query) node {
	root := s.node(q)
	if s.sumOfWeights > math.MaxFloat32/4 {
		s.fetcher.Fail(errors.New("the boosts of the query are so large that scores would overflow"))
	}
	return root
}

func (s *search) node(q query.Query) node {
	if s.fetcher.Stopped() {
		return nil
	}
	switch q := q.(type) {
	case *query.Match:
		return s.inColumn(q.Column, func(f *field) node { return s.match(f, q) })
	case *query.MultiMatch:
		return s.multiMatch(q)
	case *query.Phrase:
		return s.phrase(q)
	case *query.Boolean:
		return s.boolean(q)
	case *query.Boost:
		return s.boost(q)
	case *query.Prefix:
		return s.patternInColumn(q.Column, &prefixes, q.Text, q.Boost)
	case *query.Wildcard:
		return s.patternInColumn(q.Column, &wildcards, q.Text, q.Boost)
	case *query.MatchAll:
		return s.matchAll(q.Boost)
	}
	s.fetcher.Fail(fmt.Errorf("a %T is not a query that can be run", q))
	return nil
}

// scoreOnly compiles a clause that has no say in which rows match.
func (s *search) scoreOnly(q query.Query) node {
	if s.matchesOnly {
		defer func(p pass) { s.pass = p }(s.pass)
		s.pass = checking
	}
	return s.node(q)
}

// column returns the field that a name means, or nil after a failure.
func (s *search) column(name string) *field {
	i, err := s.Options.Field(name)
	if err != nil {
		s.fetcher.Fail(err)
		return nil
	}
	return s.field(i)
}

// inColumn compiles a leaf for one column or, with no name, sums it over all fields.
func (s *search) inColumn(name string, leaf func(*field) node) node {
	switch {
	case name != "":
		if f := s.column(name); f != nil {
			return leaf(f)
		}
		return nil
	case len(s.Fields) == 1:
		return leaf(s.field(0))
	}
	b := s.newBoolean(0)
	for i := 0; i < len(s.Fields) && !s.fetcher.Stopped(); i++ {
		b.should(leaf(s.field(i)))
	}
	return b.settle()
}

func (s *search) patternInColumn(name string, kind *patternKind, text string, boost float32) node {
	return s.inColumn(name, func(f *field) node {
		if !s.admit(1) {
			return nil
		}
		return s.pattern(f, kind, text, boost)
	})
}

// lookUp returns a term with no weight yet, or nil if no row holds it.
func (s *search) lookUp(f *field, text string) *term {
	switch s.pass {
	case rehearsing:
		f.Terms.Want(&s.fetcher, text)
	case counting, searching:
		record := f.Terms.Find(&s.fetcher, text)
		if holders := s.holders(int64(record.Docs)); holders > 0 {
			return s.newTerm(f, text, record, holders, 0)
		}
	}
	return nil
}

func (s *search) newTerm(f *field, text string, record postings.Record, holders int64, weight float32) *term {
	if s.terms.used == maxTerms {
		s.fetcher.Fail(fmt.Errorf("the query expands past the limit of %d terms", maxTerms))
	}
	t := s.terms.take()
	t.field, t.text, t.record, t.holders, t.weight = f, text, record, holders, weight
	return t
}

// weigh returns the highest score that a term could have.
func (s *search) weigh(boost, idf float32) float32 {
	weight := cmp.Or(boost, 1) * idf * (s.Options.K1 + 1)
	s.sumOfWeights += float64(weight)
	return weight
}

func (s *search) boolean(q *query.Boolean) node {
	b := s.newBoolean(q.MinimumShouldMatch)
	for _, clause := range q.Must {
		b.must(s.node(clause))
	}
	for _, clause := range q.Should {
		if len(q.Must) > 0 && q.MinimumShouldMatch == 0 {
			b.should(s.scoreOnly(clause))
		} else {
			b.should(s.node(clause))
		}
	}
	for _, clause := range q.MustNot {
		b.mustNot(s.node(clause))
	}
	return b.settle()
}

func (s *search) boost(q *query.Boost) node {
	positive, negative := s.node(q.Positive), s.scoreOnly(q.Negative)
	if positive == nil || negative == nil {
		return positive
	}
	d := &demotion{node: positive, s: s, negative: negative, factor: query.DefaultNegativeBoost}
	if q.NegativeBoost != nil {
		d.factor = max(*q.NegativeBoost, 0) // not -0, whose bits would sort above every score
	}
	return d
}
