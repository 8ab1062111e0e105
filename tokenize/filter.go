package tokenize

import (
	"slices"
	"strings"
)

// MaxTermBytes is the size of the longest term.
const MaxTermBytes = 65530

// filter runs a word that a tokenizer found through every filter, and fills in all of t but its place.
func (s *settings) filter(t *Token, word string) {
	if len(word) >= s.maxLength {
		t.Term, t.Written, t.Dropped = word, word, TooLong
		return
	}
	plain := isLowerASCII(word) // neither lower-casing nor folding has anything to do
	if !plain {
		word = s.lower(word)
	}
	stopped := s.isStopWord(word)
	t.Term, t.Written, t.Counted = word, word, !stopped
	if s.stem {
		if stem := s.language.stem(word); stem != word {
			t.Counted = !s.isStopWord(stem)
			if stem != "" {
				t.Term = stem
			}
		}
	}
	if !plain {
		t.Term, t.Written = s.fold(t.Term), s.fold(word)
	}
	switch {
	case len(t.Term) > MaxTermBytes:
		t.Dropped, t.Counted = TooLong, false
	case stopped:
		t.Dropped = StopWord
	case word == "" || s.tokenizer == jiebaTokenizer && !strings.ContainsFunc(word, isWordRune):
		t.Dropped = NoLetters
	}
}

func (s *settings) lower(word string) string {
	if !s.lowerCase {
		return word
	}
	return toLower(word)
}

func (s *settings) fold(word string) string {
	if !s.folding {
		return word
	}
	return foldToASCII(word)
}

func (s *settings) isStopWord(word string) bool {
	if !s.removeStopWords {
		return false
	}
	_, added := slices.BinarySearch(s.stopWords, word)
	return added || s.language.isStopWord(word)
}
