//go:build peers

package reference

import (
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"github.com/tarn/tarn/tokenize"
)

// A sampler draws queries from the rows of an index. It keeps to those on which Tarn does not differ
// from the native engine by design.
type sampler struct {
	*rand.Rand
	rows     []row
	columns  []string
	analyzer *tokenize.Analyzer
	phrases  bool
	// disputed holds the terms of tokens that one engine indexes and the other drops.
	disputed map[string]bool
}

func newSampler(options *tokenize.Options, rows []row, phrases bool) *sampler {
	s := &sampler{
		Rand: rand.New(rand.NewPCG(1, uint64(len(rows)))), rows: rows,
		analyzer: options.Fields[0].Analyzer, phrases: phrases, disputed: map[string]bool{},
	}
	for _, f := range options.Fields {
		s.columns = append(s.columns, f.Name)
	}
	var tokens []tokenize.Token
	for _, r := range rows {
		for _, f := range r.Fields {
			tokens = s.analyzer.Tokens(tokens[:0], f.Text)
			for _, token := range tokens {
				if isDisputed(token) {
					s.disputed[token.Term] = true
				}
			}
		}
	}
	return s
}

func isDisputed(t tokenize.Token) bool { return t.Counted != (t.Dropped == tokenize.Kept) }

func pick[T any](s *sampler, items ...T) T { return items[s.IntN(len(items))] }

// excerpt returns up to n adjacent tokens of a random value as they are written, and that value's column.
func (s *sampler) excerpt(n int) (text, column string) {
	for {
		f := pick(s, pick(s, s.rows...).Fields...)
		tokens := s.analyzer.Tokens(nil, f.Text)
		if len(tokens) == 0 {
			continue
		}
		first := s.IntN(len(tokens))
		last := min(first+s.IntN(n), len(tokens)-1)
		text = f.Text[tokens[first].Start:max(tokens[first].End, tokens[last].End)]
		disputed := slices.ContainsFunc(s.analyzer.Tokens(nil, text), func(t tokenize.Token) bool {
			return isDisputed(t) || t.Dropped == tokenize.Kept && s.disputed[t.Term]
		})
		if !disputed && strings.ContainsFunc(text, unicode.IsLetter) {
			return text, f.Name
		}
	}
}

// query returns a query with at most depth levels above its leaves.
func (s *sampler) query(depth int) object {
	switch kind := s.IntN(8); {
	case depth > 0 && kind < 4:
		return s.boolean(depth)
	case depth > 0 && kind == 4:
		return object{"boost": object{
			"positive": s.query(depth - 1), "negative": s.query(depth - 1), "negative_boost": pick(s, 0, 0.2, 0.5, 1),
		}}
	case s.phrases && s.IntN(3) == 0:
		text, column := s.excerpt(4)
		return object{"match_phrase": object{"query": text, "column": column}}
	default:
		return s.match()
	}
}

func (s *sampler) match() object {
	text, column := s.excerpt(pick(s, 1, 3, 3, 12))
	fields := object{"query": text, "column": column, "boost": pick(s, 1, 1, 0.3, 2.5)}
	switch kind := s.IntN(6); {
	case kind < 2:
		fields["operator"] = "And"
	case kind == 2:
		delete(fields, "column")
	case kind == 3:
		boosts := make([]float64, len(s.columns))
		for i := range boosts {
			boosts[i] = pick(s, 1, 0.5, 3)
		}
		return object{"multi_match": object{"query": text, "columns": s.columns, "boosts": boosts}}
	}
	return object{"match": fields}
}

func (s *sampler) boolean(depth int) object {
	clauses := map[string][]object{}
	for i := range 1 + s.IntN(4) {
		occur := pick(s, "must", "should", "should", "must_not")
		if i == 0 && occur == "must_not" {
			occur = "should"
		}
		clauses[occur] = append(clauses[occur], s.query(depth-1))
	}
	return object{"boolean": clauses}
}
