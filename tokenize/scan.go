package tokenize

import (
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
			length += v.appendBatch(s, text, false)
		}
	} else {
		text, _ = compose(text)
		hasNUL := strings.IndexByte(text, 0) >= 0
		split := splitter{analyzer: v.analyzer, text: text, cutter: v.cutter}
		for v.batch = split.next(v.batch); v.batch.len() > 0; v.batch = split.next(v.batch) {
			length += v.appendBatch(s, text, hasNUL)
		}
		v.cutter = split.cutter
	}
	for len(s.Terms) > first && s.Terms[len(s.Terms)-1] == 0 {
		s.Terms = s.Terms[:len(s.Terms)-1]
	}
	return length
}

// appendBatch appends the terms of v.batch to s, and returns how many of its tokens are counted.
// hasNUL says that a token may hold NUL.
func (v *Vocabulary) appendBatch(s *Stream, text string, hasNUL bool) (length int) {
	first, bounds := len(s.Terms), v.batch.bounds
	v.entries = slices.Grow(v.entries[:0], v.batch.len())[:v.batch.len()]
	if hasNUL {
		clear(v.entries)
	} else {
		v.words.glance(v.entries, text, bounds, v.analyzer.lowerCase)
	}
	for i := 0; i < len(v.entries); i++ {
		n, added := appendKnown(s, v.entries[i:])
		length += added
		if i += n; i < len(v.entries) {
			length += v.appendToken(s, text[bounds[2*i]:bounds[2*i+1]])
		}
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

// appendKnown appends the terms of the n entries before the first unknown one.
func appendKnown(s *Stream, entries []uint32) (n, length int) {
	terms := slices.Grow(s.Terms, len(entries))
	room := terms[len(terms):][:len(entries)]
	for ; n < len(entries) && entries[n] != 0; n++ {
		e := entry(entries[n])
		room[n] = e.term()
		length += int(e & counted)
	}
	s.Terms = terms[:len(terms)+n]
	return n, length
}

// appendToken appends the term of a token, or the terms of a run, that a glance did not find.
func (v *Vocabulary) appendToken(s *Stream, token string) (length int) {
	// Only whole, composed words are learned, so a run that is known is one of them.
	if e := v.find(token); e != 0 {
		return s.append(e)
	}
	if v.analyzer.tokenizer != simpleTokenizer || isASCII(token) {
		return s.append(v.learn(s, token))
	}
	token, _ = compose(token)
	for start, end := nextWord(token, 0); start < end; start, end = nextWord(token, end) {
		e := v.find(token[start:end])
		if e == 0 {
			e = v.learn(s, token[start:end])
		}
		length += s.append(e)
	}
	return length
}

func (s *Stream) append(e entry) (length int) {
	s.Terms = append(s.Terms, e.term())
	return int(e & counted)
}
