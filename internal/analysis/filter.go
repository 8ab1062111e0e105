package analysis

import (
	"cmp"
	"slices"
	"strings"
)

// MaxTermBytes is the size of the longest term.
const MaxTermBytes = 65530

// maxWordBytes is the size of the longest word that folding could shrink to a term. Stemmers take
// quadratic time on some words, so they must not see longer ones.
const maxWordBytes = 3 * MaxTermBytes

// emptyStem is the term of a word that is all suffix, since no term is empty. As in Paimon's native
// engine, such words find each other.
const emptyStem = "∅"

// A Word is what the filters made of a token.
type Word struct {
	Term    string // what is indexed and searched for
	Written string // lower-cased and folded, but not stemmed
	Dropped Reason
	Counted bool // whether it adds to its row's length
}

// A Reason says why a token was dropped.
type Reason uint8

// The reasons, as package tokenize describes them.
const (
	Kept Reason = iota
	TooLong
	StopWord
	NoLetters
)

// filter runs a word that a tokenizer found through every filter, and fills in t.
func (s *settings) filter(t *Word, word string) {
	if len(word) >= s.maxLength || len(word) > maxWordBytes {
		t.Term, t.Written, t.Dropped = word, word, TooLong
		return
	}
	written := word
	if !isPlain(word) {
		word = s.lower(word)
		written = s.fold(word)
	}
	if s.native {
		s.filterNatively(t, word, written)
		return
	}
	stopped := s.isStopWord(word)
	t.Term, t.Written, t.Counted = written, written, !stopped
	if s.stem {
		if stem := s.language.stem(word); stem != word {
			t.Term, t.Counted = cmp.Or(s.fold(stem), emptyStem), !s.isStopWord(stem)
		}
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
	switch {
	case !s.lowerCase:
		return word
	case s.native:
		return toLowerNatively(word)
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
	return added || s.language.stopList()[word]
}
