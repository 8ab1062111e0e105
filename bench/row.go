package main

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tarn/tarn/tokenize"
)

// A row gives its words to one query. When it lacks what is asked for, it returns something of
// the right form and sets lacking, and the query is drawn again from another row.
type row struct {
	random     *rand.Rand
	text       string
	words      []tokenize.Token
	titleWords []tokenize.Token
	used       []string
	lacking    bool
}

func newRow(line string, analyzer *tokenize.Analyzer, random *rand.Rand) *row {
	words := func(text string) []tokenize.Token {
		return slices.DeleteFunc(analyzer.Tokens(nil, text), func(t tokenize.Token) bool { return t.Dropped != tokenize.Kept })
	}
	title, text, titled := strings.Cut(line, "\t")
	if !titled {
		title, text = "", line
	}
	return &row{random: random, text: text, words: words(text), titleWords: words(title)}
}

func (r *row) between(low, high int) int { return low + r.random.IntN(high-low+1) }

// take returns a word that fits and that the query does not have yet, or "".
// A word's chance grows with the number of times that it occurs.
func (r *row) take(words []tokenize.Token, fits func(string) bool) string {
	for _, i := range r.random.Perm(len(words)) {
		if word := words[i].Written; fits(word) && !slices.Contains(r.used, word) {
			r.used = append(r.used, word)
			return word
		}
	}
	r.lacking = true
	return ""
}

func anyWord(string) bool { return true }

// distinct returns from low to high different words.
func (r *row) distinct(low, high int) string {
	words := make([]string, r.between(low, high))
	for i := range words {
		words[i] = r.take(r.words, anyWord)
	}
	return strings.Join(words, " ")
}

func (r *row) titleWord() string { return r.take(r.titleWords, anyWord) }

func (r *row) longWord(letters int) []rune {
	word := r.take(r.words, func(word string) bool { return len([]rune(word)) >= letters })
	if r.lacking {
		return make([]rune, letters)
	}
	return []rune(word)
}

func (r *row) run(n int) []tokenize.Token {
	if len(r.words) < n {
		r.lacking = true
		return make([]tokenize.Token, n)
	}
	return r.words[r.between(0, len(r.words)-n):][:n]
}

// adjacent returns the text of from low to high words in a row.
func (r *row) adjacent(low, high int) string {
	run := r.run(r.between(low, high))
	return strings.ToLower(r.text[run[0].Start:run[len(run)-1].End])
}

// distinctRun returns n different words in a row.
func (r *row) distinctRun(n int) (words []string) {
	for _, token := range r.run(n) {
		r.lacking = r.lacking || slices.Contains(words, token.Written)
		words = append(words, token.Written)
	}
	return words
}
