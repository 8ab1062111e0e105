package analysis

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// The option native-analysis gives the tokens of Paimon's native engine where Tarn's differ, so
// that a query meets the terms of an archive which that engine wrote. Text is not put in NFC, the
// two sigmas stay two, stop words are compared with stems and are not lower-cased, tokens with no
// letter are kept, and every gram stands at position 0.

// EmptyNativeTerm stands for the empty term under native-analysis. It is not UTF-8, so no text
// has it, and it sorts after every other term.
const EmptyNativeTerm = "\xff"

// compose prepares a text for the tokenizer. The native engine composes nothing, and takes only valid UTF-8.
func (s *settings) compose(text string) (string, changes) {
	switch {
	case !s.native:
		return compose(text)
	case utf8.ValidString(text):
		return text, nil
	}
	return rewrite(text, func(rest string) (int, string) {
		r, size := utf8.DecodeRuneInString(rest)
		return size, string(r)
	})
}

func toLowerNatively(word string) string {
	pieces := strings.Split(word, "ς")
	for i := range pieces {
		pieces[i] = toLower(pieces[i])
	}
	return strings.Join(pieces, "ς")
}

// filterNatively ends filter, given a word that is lower-cased and the same word folded.
func (s *settings) filterNatively(t *Word, word, written string) {
	if s.stem {
		word = s.language.stem(word)
	}
	t.Term, t.Written = cmp.Or(s.fold(word), EmptyNativeTerm), cmp.Or(written, EmptyNativeTerm)
	switch {
	case s.isStopWord(word):
		t.Dropped = StopWord
	case len(t.Term) > MaxTermBytes:
		t.Dropped = TooLong
	}
	t.Counted = t.Dropped == Kept
}
