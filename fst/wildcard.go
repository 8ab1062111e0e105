package fst

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"unicode/utf8"
)

// Any accepts every word.
func Any() *Automaton { return Prefix("") }

// Prefix accepts the words that start with the bytes of text.
func Prefix(text string) *Automaton {
	return wildcard{anyRun}.after(text)
}

// Wildcard accepts the words that fit pattern, in which * is any run of
// characters, ? is any one, and \ makes the next character stand for itself.
func Wildcard(pattern string) (*Automaton, error) {
	var w wildcard
	escaped := false
	for _, r := range pattern {
		switch {
		case escaped:
			w, escaped = append(w, r), false
		case r == '\\':
			escaped = true
		case r == '?':
			w = append(w, anyChar)
		case r != '*':
			w = append(w, r)
		case len(w) == 0 || w[len(w)-1] != anyRun:
			w = append(w, anyRun)
		}
	}
	if escaped {
		return nil, errors.New(`fst: a wildcard pattern ends in a \ that escapes nothing`)
	}
	literal := slices.IndexFunc(w, func(r rune) bool { return r < 0 })
	if literal < 0 {
		literal = len(w)
	}
	return w[literal:].after(string(w[:literal])), nil
}

// A wildcard is a pattern of characters, anyChar and anyRun, with no two anyRun
// in a row.
//
// Once a word has reached an anyRun, what stands before it no longer matters.
// So a state is where the present stretch without anyRun starts (4 bytes), then
// a bitmap with no trailing zero bytes: bit i is set if the word so far ends with
// the first i elements of that stretch.
type wildcard []rune

const (
	anyChar rune = -2
	anyRun  rune = -3
)

// after returns the automaton of the words that have a prefix, and whose rest fits w.
func (w wildcard) after(prefix string) *Automaton {
	a := newAutomaton(prefix, w, w)
	first := slices.IndexFunc(w, func(r rune) bool { return r != anyChar })
	a.sieve, a.sweeps = w.sieve(), first >= 0 && w[first] == anyRun
	return a
}

// sieve asks for the bytes of all of w's literal characters, and for those that w ends with.
func (w wildcard) sieve() sieve {
	var literal []byte
	ending := 0 // how many of them
	for _, r := range w {
		if r < 0 {
			ending = 0
			continue
		}
		literal, ending = utf8.AppendRune(literal, r), ending+utf8.RuneLen(r)
	}
	all := sketchOf(literal)
	mask := sketch(lowBytes[min(ending, 4)])<<32 | sketch(uint32(all))
	return sieve{mask, all & mask}
}

func (w wildcard) start() string {
	if len(w) > 0 && w[0] == anyRun {
		return string(appendStretch(nil, 1))
	}
	return string(appendStretch(nil, 0))
}

// appendStretch appends the state of having just entered a stretch.
func appendStretch(dst []byte, start int) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(start)), 1)
}

func splitStretch(state string) (start int, bitmap string) {
	return int(binary.LittleEndian.Uint32([]byte(state[:4]))), state[4:]
}

func (w wildcard) step(dst []byte, from string, r rune) []byte {
	start, bitmap := splitStretch(from)
	next := append(append(dst, from[:4]...), make([]byte, len(bitmap)+1)...)
	reached := next[len(dst)+4:]
	if start > 0 { // the anyRun before the stretch takes r
		reached[0] = 1
	}
	for i := range len(bitmap) {
		for set := bitmap[i]; set != 0; set &= set - 1 {
			at := start + 8*i + bits.TrailingZeros8(set)
			if at == len(w) || w[at] != r && w[at] != anyChar {
				continue
			}
			if at++; at < len(w) && w[at] == anyRun {
				return appendStretch(dst, at+1)
			}
			reached[(at-start)/8] |= 1 << ((at - start) % 8)
		}
	}
	for n := len(reached); n > 0; n-- {
		if reached[n-1] != 0 {
			return next[:len(dst)+4+n]
		}
	}
	return dst
}

// furthest returns how many elements of the pattern a state has passed, at most.
func furthest(start int, bitmap string) int {
	return start + 8*(len(bitmap)-1) + bits.Len8(bitmap[len(bitmap)-1]) - 1
}

func (w wildcard) expect(dst []byte, at string) (firstBytes []byte, open bool) {
	start, bitmap := splitStretch(at)
	switch next := furthest(start, bitmap); { // the first stretch has only one bit set
	case start > 0 || next < len(w) && w[next] == anyChar:
		return dst, true
	case next < len(w):
		dst = append(dst, firstByte(w[next]))
	}
	return dst, false
}

func (w wildcard) judge(at string) (edits int, settled bool) {
	start, bitmap := splitStretch(at)
	if furthest(start, bitmap) < len(w) {
		return rejected, false
	}
	return 0, start > 0 && start == len(w)
}
