package analysis

import (
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/tarn/tarn/internal/analysis/jieba"
)

const (
	wordsAtOnce = 256     // words that are looked up together: enough for their cache misses to overlap
	largeText   = 1 << 20 // the scratch memory of a text above this size is let go
)

// Scratch is the memory that Scan reuses from one text to the next.
type Scratch struct {
	marked markedText
	batch  batch
	probes []slot
	cutter jieba.Cutter
	piece  []byte
}

// NewScratch returns memory for any number of vocabularies.
func NewScratch() *Scratch { return &Scratch{batch: batch{bounds: make([]int, 0, 2*wordsAtOnce)}} }

// A Stream collects the tokens of scanned values.
type Stream struct {
	Terms     []uint32
	Positions []uint32
	TooLong   int64 // bytes of text dropped as over-long
	// End is the position after the kept tokens of the last value, unless the analyzer is ordinal.
	// A word takes up a position for each of its characters, and a gram takes one.
	End uint32
}

// Scan appends the tokens of one value to s, and returns how many are counted. It keeps no
// reference to text.
//
// If the analyzer is ordinal, Terms gains an entry for each position up to the last kept token, 0
// for a dropped one, and Positions is left alone. Otherwise both gain an entry for each kept token;
// positions start from 0 and never decrease.
func (v *Vocabulary) Scan(s *Stream, text string) (length int) {
	first := len(s.Terms)
	s.End = 0
	if v.analyzer.tokenizer == simpleTokenizer {
		v.marked.set(text, v.analyzer.lowerCase)
		for at := 0; at < len(text); {
			v.batch.bounds, at = v.marked.nextRuns(v.batch.bounds, at)
			length += v.appendBatch(s, text, false)
		}
	} else {
		text, _ = v.analyzer.compose(text)
		v.marked.set(text, v.analyzer.lowerCase)
		hasNUL := strings.IndexByte(text, 0) >= 0
		split := splitter{analyzer: v.analyzer, text: text, atOnce: wordsAtOnce, cutter: v.cutter}
		for v.batch = split.next(v.batch); v.batch.len() > 0; v.batch = split.next(v.batch) {
			length += v.appendBatch(s, text, hasNUL)
		}
		v.cutter = split.cutter
	}
	for len(s.Terms) > first && s.Terms[len(s.Terms)-1] == 0 {
		s.Terms = s.Terms[:len(s.Terms)-1]
	}
	if len(text) > largeText {
		*v.Scratch = *NewScratch()
	}
	return length
}

// appendBatch appends the terms of v.batch to s, and returns how many of its tokens are counted.
// hasNUL says that a token may hold NUL.
func (v *Vocabulary) appendBatch(s *Stream, text string, hasNUL bool) (length int) {
	first, bounds := len(s.Terms), v.batch.bounds
	v.probes = slices.Grow(v.probes[:0], v.batch.len())[:v.batch.len()]
	if hasNUL {
		clear(v.probes)
	} else {
		v.words.glance(v.probes, v.marked.keys, bounds)
	}
	for i := 0; i < len(v.probes); i++ {
		n, added := appendKnown(s, v.probes[i:])
		length += added
		if i += n; i < len(v.probes) {
			length += v.appendToken(s, text, bounds[2*i], bounds[2*i+1])
		}
	}
	if positions := v.batch.positions; len(positions) > 0 {
		s.End = max(s.End, v.batchEnd(s.Terms[first:], text))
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

// batchEnd is Stream.End for v.batch alone, given its terms.
func (v *Vocabulary) batchEnd(terms []uint32, text string) uint32 {
	bounds, furthest := v.batch.bounds, -1
	for i := len(terms) - 1; i >= 0; i-- {
		switch {
		case terms[i] == 0:
		case !v.analyzer.CutsWords():
			return uint32(v.batch.positions[i] + 1)
		case furthest < 0 || bounds[2*i+1] > bounds[2*furthest+1]:
			furthest = i
		}
	}
	if furthest < 0 {
		return 0
	}
	return uint32(v.batch.positions[furthest] + utf8.RuneCountInString(text[bounds[2*furthest]:bounds[2*furthest+1]]))
}

// appendKnown appends the terms of the n probes before the first that found nothing.
func appendKnown(s *Stream, probes []slot) (n, length int) {
	terms := slices.Grow(s.Terms, len(probes))
	room := terms[len(terms):][:len(probes)]
	for ; n < len(probes) && probes[n].value != 0; n++ {
		e := entry(probes[n].value)
		room[n] = e.term()
		length += int(e & counted)
	}
	s.Terms = terms[:len(terms)+n]
	return n, length
}

// appendToken appends the term of a token, or the terms of a run, that a glance did not find.
func (v *Vocabulary) appendToken(s *Stream, text string, start, end int) (length int) {
	// Only whole, composed words are learned, so a run that is known is one of them.
	key := v.marked.key(start, end)
	if e := v.find(key); e != 0 {
		return s.append(e)
	}
	if v.analyzer.tokenizer != simpleTokenizer || isASCII(key) {
		return s.append(v.learn(s, key))
	}
	run, _ := v.analyzer.compose(text[start:end])
	for start, end := nextWord(run, 0); start < end; start, end = nextWord(run, end) {
		key := v.pieceKey(run[start:end])
		e := v.find(key)
		if e == 0 {
			e = v.learn(s, key)
		}
		length += s.append(e)
	}
	return length
}

// pieceKey returns the key of a word that was cut from a run. It is valid until the next call.
func (v *Vocabulary) pieceKey(word string) string {
	if !v.analyzer.lowerCase {
		return word
	}
	v.piece = append(v.piece[:0], word...)
	for i, b := range v.piece {
		if isUpperASCII(b) {
			v.piece[i] += 'a' - 'A'
		}
	}
	return unsafe.String(&v.piece[0], len(v.piece))
}

func (s *Stream) append(e entry) (length int) {
	s.Terms = append(s.Terms, e.term())
	return int(e & counted)
}
