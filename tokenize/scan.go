package tokenize

import (
	"math/bits"
	"slices"
	"strings"
)

// wordsAtOnce is how many words are looked up together: enough for their cache misses to overlap.
const wordsAtOnce = 256

// A Stream collects the tokens of scanned values.
type Stream struct {
	Terms     []uint32
	Positions []uint32
	TooLong   int64 // bytes of text dropped as over-long
}

// Scan appends the tokens of one value to s, and returns how many are counted. It keeps no
// reference to text.
//
// If the analyzer is ordinal, Terms gains an entry for each position up to the last kept token, 0
// for a dropped one, and Positions is left alone. Otherwise both gain an entry for each kept token;
// positions start from 0 and never decrease.
func (v *Vocabulary) Scan(s *Stream, text string) (length int) {
	first := len(s.Terms)
	if v.analyzer.tokenizer == simpleTokenizer {
		for at := 0; at < len(text); {
			v.batch.bounds, at = nextRuns(v.batch.bounds, text, at)
			length += v.appendBatch(s, text)
		}
	} else {
		text, _ = compose(text)
		split := splitter{analyzer: v.analyzer, text: text, cutter: v.cutter}
		for v.batch = split.next(v.batch); v.batch.len() > 0; v.batch = split.next(v.batch) {
			length += v.appendBatch(s, text)
		}
		v.cutter = split.cutter
	}
	for len(s.Terms) > first && s.Terms[len(s.Terms)-1] == 0 {
		s.Terms = s.Terms[:len(s.Terms)-1]
	}
	return length
}

// nextRuns finds the runs of ASCII letters, digits and non-ASCII bytes in text from at, 64 bytes at
// a time, and returns where it stopped. Nearly every run is one word of the simple tokenizer.
func nextRuns(bounds []int, text string, at int) ([]int, int) {
	bounds = bounds[:cap(bounds)]
	n, inRun := 0, uint64(0)
	for ; at < len(text) && n+65 <= len(bounds); at += 64 {
		lanes := runBits(text[at:])
		for edges := lanes ^ (lanes<<1 | inRun); edges != 0; edges &= edges - 1 {
			bounds[n] = at + bits.TrailingZeros64(edges)
			n++
		}
		inRun = lanes >> 63
	}
	switch {
	case inRun == 0:
		return bounds[:n], at
	case at < len(text):
		return bounds[:n-1], bounds[n-1] // the next batch takes the unfinished run
	default:
		return append(bounds[:n], len(text)), at
	}
}

// runBits returns a bit for each of the first 64 bytes of text that belongs to a run.
func runBits(text string) (lanes uint64) {
	if len(text) >= 64 {
		return runLanes(load64(text)) | runLanes(load64(text[8:]))<<8 |
			runLanes(load64(text[16:]))<<16 | runLanes(load64(text[24:]))<<24 |
			runLanes(load64(text[32:]))<<32 | runLanes(load64(text[40:]))<<40 |
			runLanes(load64(text[48:]))<<48 | runLanes(load64(text[56:]))<<56
	}
	var padded [64]byte
	copy(padded[:], text)
	return runBits(string(padded[:]))
}

// appendBatch appends the terms of v.batch to s, and returns how many of its tokens are counted.
func (v *Vocabulary) appendBatch(s *Stream, text string) (length int) {
	first, bounds := len(s.Terms), v.batch.bounds
	v.entries = slices.Grow(v.entries[:0], v.batch.len())[:v.batch.len()]
	for i := range v.entries {
		length += v.appendToken(s, text[bounds[2*i]:bounds[2*i+1]])
	}
	if positions := v.batch.positions; len(positions) > 0 {
		kept := s.Terms[:first]
		for i, term := range s.Terms[first:] {
			if term != 0 {
				kept, s.Positions = append(kept, term), append(s.Positions, uint32(positions[i]))
			}
		}
		s.Terms = kept
	}
	return length
}

// appendToken appends the term of a token, or the terms of a run.
func (v *Vocabulary) appendToken(s *Stream, token string) (length int) {
	if v.analyzer.tokenizer != simpleTokenizer || isASCII(token) {
		return v.appendWord(s, token)
	}
	token, _ = compose(token)
	for start, end := nextWord(token, 0); start < end; start, end = nextWord(token, end) {
		length += v.appendWord(s, token[start:end])
	}
	return length
}

func (v *Vocabulary) appendWord(s *Stream, word string) (length int) {
	var e entry
	if v.analyzer.lowerCase && isASCII(word) {
		word = strings.ToLower(word)
	}
	if word != "" {
		e = entry(v.words.get(word))
	}
	if e == 0 {
		e = v.learn(s, word)
	}
	s.Terms = append(s.Terms, e.term())
	return int(e & counted)
}
