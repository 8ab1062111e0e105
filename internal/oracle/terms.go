package oracle

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/tokenize"
)

// token scores one token of a match: in each row, the best of its expansions.
func (f *field) token(token tokenize.Token, q *query.Match) scores {
	expansions := f.expand(token, q)
	holders := 0
	for term := range expansions {
		holders = max(holders, len(f.postings[term]))
	}
	best := noScores(len(f.lengths))
	for term, edits := range expansions {
		weight := boostOf(q.Boost) * f.idf(holders) / float64(1+edits)
		for _, p := range f.postings[term] {
			best[p.document] = max(best[p.document], f.bm25(weight, len(p.positions), p.document))
		}
	}
	return best
}

// expand returns the terms that a token stands for, each with its number of edits.
func (f *field) expand(token tokenize.Token, q *query.Match) map[string]int {
	allowed := allowedEdits(q.Fuzziness, token.Term)
	if allowed == 0 {
		return map[string]int{token.Term: 0}
	}
	edits := map[string]int{}
	try := func(asked, word, term string) {
		a, w := []rune(asked), []rune(word)
		fixed := a[:min(q.PrefixLength, len(a))]
		if len(w) < len(fixed) || !slices.Equal(fixed, w[:len(fixed)]) {
			return
		}
		distance := editDistance(a, w)
		if before, ok := edits[term]; distance <= allowed && (!ok || distance < before) {
			edits[term] = distance
		}
	}
	for term := range f.postings {
		try(token.Term, term, term)
	}
	for s := range f.written {
		try(token.Written, s.word, s.term)
	}

	ranked := slices.SortedFunc(maps.Keys(edits), func(a, b string) int {
		return cmp.Or(edits[a]-edits[b], len(f.postings[b])-len(f.postings[a]), strings.Compare(a, b))
	})
	for _, term := range ranked[min(cmp.Or(q.MaxExpansions, 50), len(ranked)):] {
		delete(edits, term)
	}
	return edits
}

func allowedEdits(fuzziness query.Fuzziness, term string) int {
	switch length := len([]rune(term)); {
	case fuzziness != query.Auto:
		return int(fuzziness)
	case length <= 2:
		return 0
	case length <= 5:
		return 1
	}
	return 2
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours,
// editing no character twice.
func editDistance(a, b []rune) int {
	width := len(b) + 1
	table := make([]int, (len(a)+1)*width)
	d := func(i, j int) int { return table[i*width+j] }
	for i := range len(a) + 1 {
		for j := range width {
			least := i + j
			if i > 0 && j > 0 {
				least = 1 + min(d(i-1, j), d(i, j-1), d(i-1, j-1))
				if a[i-1] == b[j-1] {
					least = min(least, d(i-1, j-1))
				}
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				least = min(least, 1+d(i-2, j-2))
			}
			table[i*width+j] = least
		}
	}
	return d(len(a), len(b))
}

// pattern gives the boost to every row with a term that fits, or whose written word does.
func (f *field) pattern(asTyped []rune, boost float32) scores {
	var normalized []rune
	for start, end := 0, 0; start < len(asTyped); start = end {
		for end < len(asTyped) && asTyped[end] >= 0 {
			end++
		}
		normalized = append(normalized, []rune(f.analyzer.Normalize(string(asTyped[start:end])))...)
		if end < len(asTyped) {
			normalized, end = append(normalized, asTyped[end]), end+1
		}
	}
	found := noScores(len(f.lengths))
	try := func(word, term string) {
		if w := []rune(word); fits(asTyped, w) || fits(normalized, w) {
			for _, p := range f.postings[term] {
				found[p.document] = boostOf(boost)
			}
		}
	}
	for term := range f.postings {
		try(term, term)
	}
	for s := range f.written {
		try(s.word, s.term)
	}
	return found
}

// A pattern is characters that stand for themselves, and these.
const (
	anyRun rune = -1 - iota
	anyCharacter
)

func prefixPattern(text string) []rune { return append([]rune(text), anyRun) }

func wildcardPattern(text string) (pattern []rune) {
	for rest := []rune(text); len(rest) > 0; rest = rest[1:] {
		switch {
		case rest[0] == '*':
			rest[0] = anyRun
		case rest[0] == '?':
			rest[0] = anyCharacter
		case rest[0] == '\\' && len(rest) > 1:
			rest = rest[1:]
		}
		pattern = append(pattern, rest[0])
	}
	return pattern
}

func fits(pattern, word []rune) bool {
	// soFar[n] says whether the pattern so far fits the first n characters.
	soFar, next := make([]bool, len(word)+1), make([]bool, len(word)+1)
	soFar[0] = true
	for _, r := range pattern {
		for n := range next {
			if r == anyRun {
				next[n] = soFar[n] || n > 0 && next[n-1]
			} else {
				next[n] = n > 0 && soFar[n-1] && (r == word[n-1] || r == anyCharacter)
			}
		}
		soFar, next = next, soFar
	}
	return soFar[len(word)]
}
