// Package analysis holds the tokenizers and filters behind package tokenize, whose Analyzer
// converts to the one here.
//
// [Analyzer.Each] gives every token of a text, and serves queries. A [Vocabulary] gives the same
// tokens as term numbers, much faster, and serves indexing.
package analysis

import (
	"maps"
	"slices"
	"sync"

	"github.com/tarn/tarn/internal/analysis/jieba"
)

// An Analyzer turns the text of one field into tokens. It is safe for concurrent use.
type Analyzer struct {
	settings
	dictionary func() *jieba.Dictionary // for the jieba tokenizer only
}

// New returns the analyzer for the options of an index, overridden by a field's own. Their keys
// are among [Keys], and their values are trimmed.
func New(index, own map[string]string) (*Analyzer, error) {
	a := new(Analyzer)
	if err := a.parse(index, own); err != nil {
		return nil, err
	}
	if a.tokenizer == jiebaTokenizer {
		a.dictionary = sync.OnceValue(func() *jieba.Dictionary { return jieba.NewDictionary(a.userWords) })
	}
	return a, nil
}

// Each calls yield with all the tokens of text, the dropped ones too, and their byte offsets,
// until it returns false. Their positions never decrease. Their strings may share memory with text.
func (a *Analyzer) Each(text string, yield func(w Word, position, start, end int) bool) {
	text, changes := a.compose(text)
	var bounds [2 * tokensAtOnce]int
	split := splitter{analyzer: a, text: text, atOnce: tokensAtOnce}
	var met map[string]Word
	if a.stem && len(text) > longText {
		met = make(map[string]Word)
	}
	for b, count := split.next(batch{bounds: bounds[:0]}), 0; b.len() > 0; b = split.next(b) {
		for i := range b.len() {
			start, end, position := b.bounds[2*i], b.bounds[2*i+1], count
			var w Word
			if word := text[start:end]; met == nil {
				a.filter(&w, word)
			} else if w = met[word]; w.Term == "" {
				a.filter(&w, word)
				met[word] = w
			}
			if len(b.positions) > 0 {
				position = b.positions[i]
			}
			if changes != nil {
				start, end = changes.source(start, end)
			}
			if !yield(w, position, start, end) {
				return
			}
			count++
		}
	}
}

// longText is the size from which looking a word up is quicker than stemming it again.
const longText = 4 << 10

// tokensAtOnce is small since Each clears this much stack for each query.
const tokensAtOnce = 16

// Normalize writes a prefix or wildcard pattern as the index would: in NFC, and lower-cased and
// folded if the options say so.
func (a *Analyzer) Normalize(pattern string) string {
	pattern, _ = a.compose(pattern)
	return a.fold(a.lower(pattern))
}

// Stems reports whether terms are stems, and so may differ from the words as written.
func (a *Analyzer) Stems() bool { return a.stem }

// WithPositions reports whether the index keeps positions, which phrases need.
func (a *Analyzer) WithPositions() bool { return a.withPositions }

// KeepsCounted reports whether every token that adds to a row's length is known to be kept, so
// that a row has at least as many occurrences of terms as its length.
func (a *Analyzer) KeepsCounted() bool {
	if a.native || a.tokenizer == jiebaTokenizer || a.tokenizer == rawTokenizer {
		return false
	}
	if !a.stem || !a.removeStopWords {
		return true
	}
	stopWords := slices.AppendSeq(slices.Clone(a.stopWords), maps.Keys(a.language.stopList()))
	return !slices.ContainsFunc(stopWords, func(word string) bool { return !a.isStopWord(a.language.stem(word)) })
}

// Ordinal reports whether token i stands at position i, so that no two tokens share one.
func (a *Analyzer) Ordinal() bool {
	switch a.tokenizer {
	case ngramTokenizer:
		return a.minGram == a.maxGram && !a.native
	case jiebaTokenizer:
		return a.ordinalPosition
	default:
		return true
	}
}

// CutsWords reports whether tokens are words, rather than grams or whole values.
func (a *Analyzer) CutsWords() bool {
	return a.tokenizer != rawTokenizer && a.tokenizer != ngramTokenizer
}

// MaxTokens bounds the number of tokens in a text of the given size, and their positions.
func (a *Analyzer) MaxTokens(textBytes int) int {
	// NFC gives at most a character for each byte, and a joiner after each 30 marks.
	characters := textBytes + textBytes/16
	sizes := a.maxGram - a.minGram + 1
	switch {
	case a.tokenizer == rawTokenizer:
		return 1
	case a.tokenizer == ngramTokenizer && a.prefixOnly:
		return sizes
	case a.tokenizer == ngramTokenizer:
		return characters * sizes
	case a.tokenizer == jiebaTokenizer && a.searchMode:
		return 2 * characters
	case a.tokenizer == jiebaTokenizer:
		return characters
	default:
		return (textBytes + 1) / 2
	}
}
