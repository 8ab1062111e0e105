package bm25

import (
	"cmp"
	"fmt"

	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/tokenize"
)

// admit counts more tokens, and reports whether the query is still within the limit.
func (s *search) admit(tokens int) bool {
	if s.tokenCount += tokens; s.tokenCount > query.MaxTokens {
		s.fetcher.Fail(fmt.Errorf("the query is past the limit of %d tokens", query.MaxTokens))
	}
	return s.tokenCount <= query.MaxTokens
}

// analyze returns the tokens of a text that a field keeps. They last until the next call.
func (s *search) analyze(f *field, text string) []tokenize.Token {
	s.tokens = s.tokens[:0]
	all := 0
	for token := range f.Analyzer.TokensSeq(text) {
		if all++; all > query.MaxTokens {
			break
		}
		if token.Dropped == tokenize.Kept {
			s.tokens = append(s.tokens, token)
		}
	}
	if !s.admit(max(all, 1)) {
		return nil
	}
	return s.tokens
}

func (s *search) match(f *field, q *query.Match) node {
	tokens, all := s.analyze(f, q.Text), q.Operator == query.And
	if !all && q.MinimumShouldMatch > 1 { // each repeat of a token counts towards it
		b := s.newBoolean(q.MinimumShouldMatch)
		for i := range tokens {
			b.should(s.token(f, &tokens[i], 1, q))
		}
		return b.settle()
	}
	if len(tokens) == 1 {
		return s.token(f, &tokens[0], 1, q)
	}
	b := s.newBoolean(0)
	for i, repeats := range s.countRepeats(tokens) {
		switch {
		case repeats == 0:
		case all:
			b.must(s.token(f, &tokens[i], repeats, q))
		default:
			b.should(s.token(f, &tokens[i], repeats, q))
		}
	}
	return b.settle()
}

// countRepeats returns, for the first token of each word, how many it has, and 0 for the
// others. The counts last until the next call.
func (s *search) countRepeats(tokens []tokenize.Token) []int {
	const few = 24 // so many are quicker to compare than to hash
	type word struct{ term, written string }
	var firsts map[word]int
	if len(tokens) > few {
		firsts = make(map[word]int)
	}
	s.repeats = append(s.repeats[:0], make([]int, len(tokens))...)
	for i := range tokens {
		w, first := word{tokens[i].Term, tokens[i].Written}, 0
		if firsts == nil {
			for first < i && (tokens[first].Term != w.term || tokens[first].Written != w.written) {
				first++
			}
		} else if earlier, known := firsts[w]; known {
			first = earlier
		} else {
			first, firsts[w] = i, i
		}
		s.repeats[first]++
	}
	return s.repeats
}

// token compiles a token of a match that has it so many times.
func (s *search) token(f *field, token *tokenize.Token, repeats int, q *query.Match) node {
	boost := cmp.Or(q.Boost, 1) * float32(repeats)
	if edits := q.Fuzziness.Edits(token.Term); edits > 0 && s.pass != checking && !s.fetcher.Stopped() {
		return s.fuzzy(f, token, edits, boost, q)
	}
	t := s.lookUp(f, token.Term)
	if t == nil {
		return nil
	}
	t.weight = s.weigh(boost, f.idf(t.holders))
	return t
}

func (s *search) multiMatch(q *query.MultiMatch) node {
	if q.CrossFields && q.Operator == query.And {
		return s.crossFields(q)
	}
	sum := s.newBoolean(0)
	for i, name := range q.Columns {
		if match, f := q.Column(i), s.column(name); f != nil && !s.fetcher.Stopped() {
			sum.should(s.match(f, &match))
		}
	}
	return sum.settle()
}
