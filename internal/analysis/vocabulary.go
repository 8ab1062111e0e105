package analysis

import (
	"encoding/binary"

	"github.com/tarn/tarn/internal/bulk"
)

// A Vocabulary numbers the distinct terms of the texts that it scans, from 1, in the order met.
// It remembers what the filters made of each word, so they run once for each distinct word.
// It belongs to one goroutine.
type Vocabulary struct {
	analyzer *Analyzer
	words    table // from a word, its ASCII lower-cased if the analyzer does that, to its entry
	// derived maps a term to its number, if the term was first met as the term of a different word.
	// Any other term is found through its entry in words, which saves holding it twice.
	derived  table
	termText []byte
	termEnds []int  // term n is termText[termEnds[n-1]:termEnds[n]]
	written  []byte // for TakeWritten: a term's number, a word's size and the word, again and again

	*Scratch
}

// An entry is what the filters made of a word: a term's number, or 0 if the word is dropped, above
// two flags. The zero entry means that the word is not known.
type entry uint32

const (
	counted entry = 1 << iota
	known
	flagBits = iota
)

func (e entry) term() uint32 { return uint32(e >> flagBits) }

// NewVocabulary returns an empty vocabulary. Those of one goroutine may share their scratch memory.
func (a *Analyzer) NewVocabulary(scratch *Scratch) *Vocabulary {
	return &Vocabulary{analyzer: a, words: newTable(), derived: newTable(), termEnds: []int{0}, Scratch: scratch}
}

// Len returns the highest term number.
func (v *Vocabulary) Len() int { return len(v.termEnds) - 1 }

// Term returns the term with number n, from 1 to Len. It is never empty, and must not be changed.
func (v *Vocabulary) Term(n uint32) []byte {
	return v.termText[v.termEnds[n-1]:v.termEnds[n]:v.termEnds[n]]
}

// TakeWritten yields the kept words, as written, that the vocabulary first met since the last call:
// all of them if the analyzer stems, and otherwise none. A word may come more than once. Its bytes are lent.
func (v *Vocabulary) TakeWritten(yield func(written []byte, term uint32)) {
	for rest := v.written; len(rest) > 0; {
		term, size := binary.LittleEndian.Uint32(rest), binary.LittleEndian.Uint32(rest[4:])
		yield(rest[8:8+size:8+size], term)
		rest = rest[8+size:]
	}
	v.written = v.written[:0]
}

// Size returns about how many bytes the vocabulary needs for what it holds, with the room that
// its arrays have to spare on average.
func (v *Vocabulary) Size() int {
	return v.words.size() + v.derived.size() + 3*(len(v.termText)+8*len(v.termEnds)+len(v.written))/2
}

// Reset empties the vocabulary, and keeps its memory.
func (v *Vocabulary) Reset() {
	v.words.reset()
	v.derived.reset()
	v.termText, v.termEnds, v.written = v.termText[:0], v.termEnds[:1], v.written[:0]
}

func (v *Vocabulary) canRemember(word string) bool {
	return word != "" && len(word) < min(v.analyzer.maxLength, MaxTermBytes+1)
}

// find returns the entry of a word, given as its key, which is zero if it has not been learned.
func (v *Vocabulary) find(word string) entry {
	if !v.canRemember(word) {
		return 0
	}
	return entry(v.words.get(word))
}

// learn filters a word that is not in words, and remembers the result unless the word is too long.
// It keeps no reference to word.
func (v *Vocabulary) learn(s *Stream, word string) entry {
	var t Word
	v.analyzer.filter(&t, word)
	e := known
	if t.Counted {
		e |= counted
	}
	switch t.Dropped {
	case TooLong:
		s.TooLong += int64(len(word))
		return e
	case Kept:
		e |= entry(v.number(t.Term, t.Term == word)) << flagBits
		if v.analyzer.stem {
			v.written = binary.LittleEndian.AppendUint32(bulk.Grow(v.written, 8+len(t.Written)), e.term())
			v.written = binary.LittleEndian.AppendUint32(v.written, uint32(len(t.Written)))
			v.written = append(v.written, t.Written...)
		}
	}
	if v.canRemember(word) {
		v.words.add(word, uint32(e))
	}
	return e
}

// number returns the number of a term, which is new if the term is. isWord says that the term is
// the very word that the caller is about to add.
func (v *Vocabulary) number(term string, isWord bool) uint32 {
	if n := v.derived.get(term); n != 0 {
		return n
	}
	if !isWord {
		if n := entry(v.words.get(term)).term(); n != 0 && string(v.Term(n)) == term {
			return n
		}
		v.derived.add(term, uint32(len(v.termEnds)))
	}
	v.termText = append(bulk.Grow(v.termText, len(term)), term...)
	v.termEnds = append(bulk.Grow(v.termEnds, 1), len(v.termText))
	return uint32(v.Len())
}
