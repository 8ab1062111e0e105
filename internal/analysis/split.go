package analysis

import (
	"unicode/utf8"

	"github.com/tarn/tarn/internal/analysis/jieba"
)

// A batch is some consecutive tokens of a text, before any filter.
type batch struct {
	bounds    []int // the start and the end of each token, in bytes
	positions []int // of each token; empty if the analyzer is ordinal
}

func (b batch) len() int { return len(b.bounds) / 2 }

// A splitter runs an analyzer's tokenizer over a composed text.
type splitter struct {
	analyzer   *Analyzer
	text       string
	atOnce     int // how many tokens make a batch; a gram's sizes or a block of jieba's may overshoot
	at         int // bytes already split
	characters int // in text[:at]; kept only if positions need it
	done       bool
	cutter     jieba.Cutter // may be given, to reuse its memory
}

// next returns the next tokens in the memory of b, or none at the end.
func (s *splitter) next(b batch) batch {
	b.bounds, b.positions = b.bounds[:0], b.positions[:0]
	if s.done {
		return b
	}
	switch s.analyzer.tokenizer {
	case rawTokenizer:
		b.bounds, s.done = append(b.bounds, 0, len(s.text)), true
	case ngramTokenizer:
		b = s.grams(b)
	case jiebaTokenizer:
		b = s.chineseWords(b)
	default:
		b = s.words(b)
	}
	return b
}

func (s *splitter) words(b batch) batch {
	for b.len() < s.atOnce && !s.done {
		var start int
		if s.analyzer.tokenizer == whitespaceTokenizer {
			start, s.at = nextField(s.text, s.at)
		} else {
			start, s.at = nextWord(s.text, s.at)
		}
		if start < s.at {
			b.bounds = append(b.bounds, start, s.at)
		}
		s.done = s.at == len(s.text)
	}
	return b
}

// nextWord finds the first run of letters and digits from at. It is empty if there is none.
func nextWord(text string, at int) (start, end int) {
	start = at
	for at < len(text) {
		inWord, size := isWordASCII(text[at]), 1
		if text[at] >= utf8.RuneSelf {
			var r rune
			r, size = utf8.DecodeRuneInString(text[at:])
			inWord = isWordRune(r)
		}
		if !inWord {
			if start < at {
				break
			}
			start += size
		}
		at += size
	}
	return start, at
}

// nextField finds the first run without white space from at. It is empty if there is none.
func nextField(text string, at int) (start, end int) {
	for at < len(text) && isSpace(text[at]) {
		at++
	}
	for end = at; end < len(text) && !isSpace(text[end]); {
		end++
	}
	return at, end
}

func (s *splitter) grams(b batch) batch {
	a, text, at := s.analyzer, s.text, s.at
	end := at // of the shortest gram
	for range a.minGram {
		if end == len(text) {
			return b
		}
		end += runeSize(text[end])
	}
	for b.len() < s.atOnce {
		b.bounds = append(b.bounds, at, end)
		if a.minGram < a.maxGram || a.native {
			b.positions = append(b.positions, s.characters)
			for n, longer := a.minGram, end; n < a.maxGram && longer < len(text); n++ {
				longer += runeSize(text[longer])
				b.bounds, b.positions = append(b.bounds, at, longer), append(b.positions, s.characters)
			}
			if !a.native {
				s.characters++
			}
		}
		if end == len(text) || a.prefixOnly {
			s.done = true
			break
		}
		at, end = at+runeSize(text[at]), end+runeSize(text[end])
	}
	s.at = at
	return b
}

// runeSize returns the size of the valid character that starts with the given byte.
func runeSize(first byte) int {
	if first < utf8.RuneSelf {
		return 1
	}
	return max(2, int(first>>4)-11)
}

func (s *splitter) chineseWords(b batch) batch {
	a, at := s.analyzer, s.at
	s.cutter.Dictionary = a.dictionary()
	switch {
	case !a.searchMode:
		s.cutter.Mode = jieba.Exact
	case a.ordinalPosition:
		s.cutter.Mode = jieba.Search
	default:
		s.cutter.Mode = jieba.SearchByStart
	}
	for b.len() < s.atOnce/2 && s.at < len(s.text) { // half, so that overshooting seldom allocates
		b.bounds, s.at = s.cutter.Append(b.bounds, s.text, s.at)
	}
	if !a.ordinalPosition {
		for i := range b.len() {
			s.characters += utf8.RuneCountInString(s.text[at:b.bounds[2*i]])
			b.positions, at = append(b.positions, s.characters), b.bounds[2*i]
		}
		s.characters += utf8.RuneCountInString(s.text[at:s.at])
	}
	return b
}
