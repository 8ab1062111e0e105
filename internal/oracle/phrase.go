package oracle

import (
	"slices"

	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/tokenize"
)

func (f *field) phrase(q *query.Phrase) scores {
	tokens := f.kept(q.Text)
	if len(tokens) < 2 {
		return f.match(&query.Match{Text: q.Text, Boost: q.Boost})
	}
	weight := 0.0
	for _, token := range tokens {
		weight += boostOf(q.Boost) * f.idf(len(f.postings[token.Term]))
	}
	found := noScores(len(f.lengths))
	s := phraseSearch{tokens: tokens, slop: min(q.Slop, 1<<30), positions: make([][]int, len(tokens))}
	for _, first := range f.postings[tokens[0].Term] {
		for i, token := range tokens {
			s.positions[i] = f.positions(token.Term, first.document)
		}
		if frequency := s.frequency(); frequency > 0 {
			found[first.document] = f.bm25(weight, frequency, first.document)
		}
	}
	return found
}

func (f *field) positions(term string, document int) []int {
	list := f.postings[term]
	if i, ok := slices.BinarySearchFunc(list, document, func(p posting, d int) int { return p.document - d }); ok {
		return list[i].positions
	}
	return nil
}

// phraseSearch tries every way to place a phrase's tokens in one row.
type phraseSearch struct {
	tokens    []tokenize.Token
	slop      int
	positions [][]int // where the row holds each token
}

// frequency counts the positions of the first token that belong to a match.
func (s *phraseSearch) frequency() int {
	if slices.ContainsFunc(s.positions, func(p []int) bool { return p == nil }) {
		return 0
	}
	count := 0
	placed := make([]int, 0, len(s.tokens))
	for i, position := range s.positions[0] {
		displacement := position - s.tokens[0].Position
		if (i == 0 || position != s.positions[0][i-1]) && s.completes(append(placed, position), displacement, displacement) {
			count++
		}
	}
	return count
}

// completes reports whether the other tokens can follow those placed, whose
// displacements run from least to most.
func (s *phraseSearch) completes(placed []int, least, most int) bool {
	next := len(placed)
	if next == len(s.tokens) {
		return true
	}
	wanted := s.tokens[next].Position
	from, _ := slices.BinarySearch(s.positions[next], most-s.slop+wanted)
	for _, position := range s.positions[next][from:] {
		displacement := position - wanted
		if displacement > least+s.slop {
			break
		}
		if !s.taken(placed, position) && s.completes(append(placed, position), min(least, displacement), max(most, displacement)) {
			return true
		}
	}
	return false
}

// taken reports whether a token from elsewhere in the phrase stands at position.
func (s *phraseSearch) taken(placed []int, position int) bool {
	for i, p := range placed {
		if p == position && s.tokens[i].Position != s.tokens[len(placed)].Position {
			return true
		}
	}
	return false
}
