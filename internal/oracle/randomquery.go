package oracle

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tarn/tarn/query"
)

// RandomQuery returns a tree of up to depth levels that x can answer. Its words come
// from the rows, of which there must be some, so that most queries match.
func (x *Index) RandomQuery(random *rand.Rand, depth int) query.Query {
	return querySource{x, random}.tree(depth)
}

type querySource struct {
	x      *Index
	random *rand.Rand
}

func (s querySource) tree(depth int) query.Query {
	if depth <= 1 || s.oneIn(4) {
		return s.leaf()
	}
	if s.oneIn(5) {
		factor := pick(s.random, nil, new(float32(0)), new(float32(0.2)), new(float32(1)))
		return &query.Boost{Positive: s.tree(depth - 1), Negative: s.tree(depth - 1), NegativeBoost: factor}
	}
	trees := func(counts ...int) []query.Query {
		var clauses []query.Query
		for range pick(s.random, counts...) {
			clauses = append(clauses, s.tree(depth-1))
		}
		return clauses
	}
	q := &query.Boolean{Must: trees(0, 0, 0, 1, 1, 2), Should: trees(0, 1, 2, 2, 3, 4), MustNot: trees(0, 0, 0, 0, 1, 2)}
	if q.Must == nil && q.Should == nil {
		q.Must = trees(1, 2, 3)
	}
	if s.oneIn(4) {
		q.MinimumShouldMatch = s.random.IntN(len(q.Should) + 2)
	}
	return q
}

func (s querySource) leaf() query.Query {
	value := s.value()
	column := pick(s.random, value.Field, value.Field, "")
	switch s.random.IntN(16) {
	case 0, 1, 2, 3:
		if fields, _ := s.x.columns(value.Field); fields[0].analyzer.WithPositions() {
			return s.phrase(value)
		}
	case 4, 5:
		return s.multiMatch()
	case 6:
		word := []rune(s.word(value))
		return &query.Prefix{Text: string(word[:s.random.IntN(len(word)+1)]), Column: column, Boost: s.boost()}
	case 7:
		return &query.Wildcard{Text: s.wildcard(s.word(value)), Column: column, Boost: s.boost()}
	case 8:
		if s.oneIn(2) {
			return &query.MatchAll{Boost: s.boost()}
		}
	}
	q := s.match(value)
	q.Column, q.Boost = column, s.boost()
	return q
}

func (s querySource) match(value Value) *query.Match {
	q := &query.Match{Operator: pick(s.random, query.Or, query.Or, query.And)}
	words := make([]string, pick(s.random, 1, 1, 1, 2, 2, 2, 3, 3, 4, 9))
	if s.oneIn(5) {
		q.Fuzziness = pick(s.random, 1, 2, query.Auto)
		q.MaxExpansions = pick(s.random, 0, 0, 1, 2, 5)
		q.PrefixLength = pick(s.random, 0, 0, 0, 1, 2, 30)
		words = words[:min(len(words), 3)]
	}
	for i := range words {
		if q.Operator == query.Or || s.oneIn(4) {
			value = s.value()
		}
		words[i] = s.word(value)
		if s.oneIn(30) || q.Fuzziness != 0 && s.oneIn(2) {
			words[i] = s.misspell(words[i])
		}
	}
	if s.oneIn(5) {
		q.MinimumShouldMatch = s.random.IntN(len(words) + 2)
	}
	q.Text = strings.Join(words, " ")
	return q
}

func (s querySource) multiMatch() query.Query {
	m := s.match(s.value())
	q := &query.MultiMatch{Text: m.Text, Operator: m.Operator, CrossFields: s.oneIn(2)}
	q.Fuzziness, q.MaxExpansions, q.PrefixLength = m.Fuzziness, m.MaxExpansions, m.PrefixLength
	q.MinimumShouldMatch = m.MinimumShouldMatch
	boosted := s.oneIn(2)
	for range 1 + s.random.IntN(3) {
		q.Columns = append(q.Columns, pick(s.random, s.x.Fields()...))
		if boosted {
			q.Boosts = append(q.Boosts, s.boost())
		}
	}
	return q
}

func (s querySource) phrase(value Value) query.Query {
	words, separator := s.pieces(value)
	start := s.random.IntN(len(words))
	words = words[start:min(len(words), start+pick(s.random, 1, 2, 2, 2, 3, 3, 4))]
	switch i := s.random.IntN(len(words)); s.random.IntN(8) {
	case 0:
		words[0], words[i] = words[i], words[0]
	case 1:
		words = append(words, words[i])
	case 2:
		words = append(words, s.word(s.value()))
	}
	slop := pick(s.random, 0, 0, 0, 0, 1, 2, 3)
	return &query.Phrase{Text: strings.Join(words, separator), Column: value.Field, Slop: slop, Boost: s.boost()}
}

func (s querySource) value() Value {
	return pick(s.random, pick(s.random, s.x.rows...).Values...)
}

// pieces cuts a value at its spaces or, if it is Chinese, into pairs of characters.
func (s querySource) pieces(value Value) (pieces []string, separator string) {
	text := []rune(value.Text)
	if len(text) == 0 || text[0] < '一' || strings.Contains(value.Text, " ") {
		return strings.Split(value.Text, " "), " "
	}
	for pair := range slices.Chunk(text, 2) {
		pieces = append(pieces, string(pair))
	}
	return pieces, ""
}

func (s querySource) word(value Value) string {
	words, _ := s.pieces(value)
	return pick(s.random, words...)
}

func (s querySource) misspell(word string) string {
	letters := []rune(word + "s")
	i := s.random.IntN(len(letters))
	switch next := min(i+1, len(letters)-1); s.random.IntN(4) {
	case 0:
		letters[i], letters[next] = letters[next], letters[i]
	case 1:
		letters[i] = pick(s.random, 'a', 'é', '湖')
	case 2:
		letters = slices.Delete(letters, i, i+1)
	default:
		letters = slices.Insert(letters, i, 'e')
	}
	return strings.TrimSuffix(string(letters), "s")
}

func (s querySource) wildcard(word string) string {
	var pattern strings.Builder
	for _, r := range word {
		letter := string(r)
		pattern.WriteString(pick(s.random, letter, letter, letter, letter, letter, `\`+letter, "?", "*", letter+"*"))
	}
	return pattern.String()
}

func (s querySource) boost() float32 {
	return pick[float32](s.random, 0, 0, 0, 0, 0.01, 0.5, 2, 7.3)
}

func (s querySource) oneIn(n int) bool {
	return s.random.IntN(n) == 0
}
