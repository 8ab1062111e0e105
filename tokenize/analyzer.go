// Package tokenize parses the options of an index, and turns text into terms.
//
// Analysis runs in this order: NFC, tokenizer, length, lower case, stop words, stem, folding.
// [Analyzer.Tokens] shows every token of a text.
//
// Options and Analyzers are safe for concurrent use. Stop lists, folding tables and the Chinese
// dictionary are loaded when first needed.
package tokenize

import (
	"iter"

	"github.com/tarn/tarn/internal/analysis"
)

// MaxTermBytes is the size of the longest term.
const MaxTermBytes = analysis.MaxTermBytes

// EmptyNativeTerm is the term that stands for the empty one under the option native-analysis.
// It is not UTF-8, so no text has it, and it sorts after every other term.
const EmptyNativeTerm = analysis.EmptyNativeTerm

// An Analyzer turns the text of one field into tokens. It comes from [ParseOptions].
type Analyzer analysis.Analyzer

func (a *Analyzer) rules() *analysis.Analyzer { return (*analysis.Analyzer)(a) }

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
	Kept      = Reason(analysis.Kept)
	TooLong   = Reason(analysis.TooLong)   // it reaches max-token-length, or its term would pass [MaxTermBytes]
	StopWord  = Reason(analysis.StopWord)  // it is on the stop list
	NoLetters = Reason(analysis.NoLetters) // jieba's spaces and punctuation, and an empty raw value
)

// String returns the reason in a few words.
func (r Reason) String() string {
	return [...]string{"kept", "too long", "stop word", "no letter or digit"}[r]
}

// Tokens appends all the tokens of text to dst, the dropped ones too. Their positions never decrease.
// Their strings may share memory with text.
func (a *Analyzer) Tokens(dst []Token, text string) []Token {
	for token := range a.TokensSeq(text) {
		dst = append(dst, token)
	}
	return dst
}

// TokensSeq yields what [Analyzer.Tokens] would append, one at a time.
func (a *Analyzer) TokensSeq(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		a.rules().Each(text, func(w analysis.Word, position, start, end int) bool {
			return yield(Token{w.Term, w.Written, position, start, end, Reason(w.Dropped), w.Counted})
		})
	}
}

// Normalize writes a prefix or wildcard pattern as the index would: in NFC, and lower-cased and
// folded if the options say so.
func (a *Analyzer) Normalize(pattern string) string { return a.rules().Normalize(pattern) }

// Stems reports whether terms are stems, and so may differ from the words as written.
func (a *Analyzer) Stems() bool { return a.rules().Stems() }

// WithPositions reports whether the index keeps positions, which phrases need.
func (a *Analyzer) WithPositions() bool { return a.rules().WithPositions() }

// Ordinal reports whether token i stands at position i, so that no two tokens share one.
func (a *Analyzer) Ordinal() bool { return a.rules().Ordinal() }

// MaxTokens bounds the number of tokens in a text of the given size, and their positions.
func (a *Analyzer) MaxTokens(textBytes int) int { return a.rules().MaxTokens(textBytes) }
