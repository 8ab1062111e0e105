// Package tokenize parses the options of an index, and turns text into terms.
//
// Analysis runs in this order: NFC, tokenizer, length, lower case, stop words, stem, folding.
// [Analyzer.Tokens] shows every token of a text, and serves queries. A [Vocabulary] gives the same
// tokens as term numbers, much faster, and serves indexing.
//
// Options and Analyzers are safe for concurrent use. A Vocabulary belongs to one goroutine.
// Stop lists, folding tables and the Chinese dictionary are loaded when first needed.
package tokenize

import (
	"maps"
	"slices"
	"sync"

	"github.com/tarn/tarn/tokenize/internal/jieba"
)

// An Analyzer turns the text of one field into tokens. It comes from [ParseOptions].
type Analyzer struct {
	settings
	dictionary func() *jieba.Dictionary // for the jieba tokenizer only
}

// A Token is a piece of text and what analysis made of it.
type Token struct {
	Term       string // what is indexed and searched for
	Written    string // the word lower-cased and folded, but not stemmed
	Position   int
	Start, End int    // byte offsets in the caller's text
	Dropped    Reason // zero if the token is kept
	// Counted says that the token adds to its row's length. Lengths are those of Paimon's native
	// engine, so that scores are too: a kept token may be uncounted, and a dropped one counted.
	Counted bool
}

// A Reason says why a token was dropped.
type Reason uint8

// The reasons for dropping a token.
const (
	Kept      Reason = iota
	TooLong          // it reaches max-token-length, or its term would pass MaxTermBytes
	StopWord         // it is on the stop list
	NoLetters        // jieba's spaces and punctuation, and an empty raw value
)

// String returns the reason in a few words.
func (r Reason) String() string {
	return [...]string{"kept", "too long", "stop word", "no letter or digit"}[r]
}

func newAnalyzer(index, own values) (*Analyzer, error) {
	a := new(Analyzer)
	if err := a.parse(index, own); err != nil {
		return nil, err
	}
	if a.tokenizer == jiebaTokenizer {
		a.dictionary = sync.OnceValue(func() *jieba.Dictionary { return jieba.NewDictionary(a.userWords) })
	}
	return a, nil
}

// Tokens appends all the tokens of text to dst, the dropped ones too. Their positions never decrease.
// Their strings may share memory with text.
func (a *Analyzer) Tokens(dst []Token, text string) []Token {
	text, changes := a.compose(text)
	var bounds [2 * tokensAtOnce]int
	split := splitter{analyzer: a, text: text}
	var firsts map[string]int // where each word of a long text first stands in dst
	if a.stem && len(text) > longText {
		firsts = make(map[string]int)
	}
	for b, count := split.next(batch{bounds: bounds[:0]}), 0; b.len() > 0; b = split.next(b) {
		for i := range b.len() {
			start, end := b.bounds[2*i], b.bounds[2*i+1]
			dst = append(dst, Token{Position: count, Start: start, End: end})
			t := &dst[len(dst)-1]
			if first, known := firsts[text[start:end]]; known {
				*t = dst[first]
				t.Position, t.Start, t.End = count, start, end
			} else if a.filter(t, text[start:end]); firsts != nil {
				firsts[text[start:end]] = len(dst) - 1
			}
			if len(b.positions) > 0 {
				t.Position = b.positions[i]
			}
			if changes != nil {
				t.Start, t.End = changes.source(start, end)
			}
			count++
		}
	}
	return dst
}

// longText is the size from which looking a word up is quicker than stemming it again.
const longText = 4 << 10

// tokensAtOnce is small since Tokens clears this much stack for each query.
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
