package bm25

import (
	"encoding/binary"
	"slices"

	"github.com/tarn/tarn/internal/segment"
	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/tokenize"
)

// A crossing is the columns of a cross_fields match that cut its text at the same places, so
// that a token of one has its counterpart in the others.
type crossing struct {
	columns int
	tokens  []crossedToken
}

// A crossedToken is a token in any column of its crossing.
type crossedToken struct {
	anywhere *boolean
	// keptBy is how many columns keep it, and lastColumn counts up to the last of those.
	keptBy, lastColumn int
}

// crossFields compiles the sum of a match's crossings.
func (s *search) crossFields(q *query.MultiMatch) node {
	type place struct{ crossing, start, end int }
	var crossings []crossing
	byCuts, byPlace := make(map[string]int), make(map[place]int)
	mixed := slices.ContainsFunc(s.Options.Fields, func(f tokenize.Field) bool { return f.Analyzer != s.Options.Fields[0].Analyzer })
	for i, name := range q.Columns {
		match, f := q.Column(i), s.column(name)
		if f == nil || s.fetcher.Stopped() {
			return nil
		}
		tokens, cuts := s.analyze(f, q.Text), ""
		if len(tokens) == 0 {
			continue
		}
		if mixed {
			cuts = cutsOf(f.Field, q.Text)
		}
		n := indexFor(byCuts, cuts, &crossings)
		c := &crossings[n]
		c.columns++
		for _, token := range tokens {
			at := indexFor(byPlace, place{n, token.Start, token.End}, &c.tokens)
			t := &c.tokens[at]
			if t.anywhere == nil {
				t.anywhere = s.newBoolean(0)
			}
			if t.lastColumn < c.columns { // composing can give two tokens of a column one place
				t.keptBy, t.lastColumn = t.keptBy+1, c.columns
			}
			t.anywhere.should(s.token(f, &token, 1, &match))
		}
	}
	sum := s.newBoolean(0)
	for _, c := range crossings {
		sum.should(c.settle(s.newBoolean(0)))
	}
	return sum.settle()
}

// settle requires the tokens that every column keeps. A row may have any other in a column
// that dropped it, so those only add to the score.
func (c crossing) settle(all *boolean) node {
	for _, t := range c.tokens {
		if t.keptBy == c.columns {
			all.must(t.anywhere.settle())
		} else {
			all.should(t.anywhere.settle())
		}
	}
	return all.settle()
}

// cutsOf encodes where a field's words start and end in a text, the dropped ones too.
func cutsOf(f *segment.Field, text string) string {
	var cuts []byte
	for token := range f.Analyzer.TokensSeq(text) {
		if token.Dropped != tokenize.NoLetters {
			cuts = binary.AppendUvarint(binary.AppendUvarint(cuts, uint64(token.Start)), uint64(token.End))
		}
	}
	return string(cuts)
}

// indexFor returns where a key's value is in a list, to which it adds a zero one for a new key.
func indexFor[K comparable, V any](indexes map[K]int, key K, values *[]V) int {
	i, known := indexes[key]
	if !known {
		i = len(*values)
		indexes[key] = i
		grownTo(values, i)
	}
	return i
}
