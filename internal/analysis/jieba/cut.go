// Package jieba cuts Chinese text into words, as jieba-rs 0.10.1 does with its hidden Markov model on.
//
// Text falls into blocks of Han characters, ASCII letters, digits and a few signs. Each block is cut
// into its most probable sequence of dictionary words, and the model then looks for unknown words
// among the characters left single. Every other character is a token by itself.
package jieba

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Mode says which of the dictionary words inside a long word are tokens too.
type Mode uint8

const (
	Exact         Mode = iota // none
	Search                    // those of two, then those of three characters, before the word
	SearchByStart             // the same, ordered by where they start
)

// A Cutter cuts text. It belongs to one goroutine.
type Cutter struct {
	Dictionary *Dictionary
	Mode       Mode

	sizes []uint8 // by offset in the block: the size of the first word of the best cut from there
	trail []uint8 // by character, for appendTagged
}

// Append cuts the next block or lone character of text, which must be UTF-8, from at. It appends the
// start and the end of each token to bounds, and returns where it stopped.
func (c *Cutter) Append(bounds []int, text string, at int) ([]int, int) {
	end := at
	for end < len(text) {
		r, size := decode(text[end:])
		if inBlock(r) {
			end += size
			continue
		}
		if end > at {
			break
		}
		if strings.HasPrefix(text[at:], "\r\n") {
			size = 2
		}
		return append(bounds, at, at+size), at + size
	}
	c.route(text[at:end])
	singles := at // where the current run of one-character words starts
	for start := at; start < end; {
		next := start + int(c.sizes[start-at])
		if skip(text, start) < next {
			bounds = c.appendSingles(bounds, text[:start], singles)
			bounds, singles = c.appendWord(bounds, text[:next], start), next
		}
		start = next
	}
	return c.appendSingles(bounds, text[:end], singles), end
}

func inBlock(r rune) bool {
	switch {
	case r < utf8.RuneSelf:
		return isAlphanumeric(byte(r)) || r == '+' || r == '#' || r == '&' || r == '.' || r == '_' || r == '%' || r == '-'
	case r < 0x20000:
		return r >= 0x4E00 && r <= 0x9FFF || r >= 0x3400 && r <= 0x4DBF || r >= 0xF900 && r <= 0xFAFF
	default:
		return r <= 0x2A6DF || r >= 0x2A700 && r <= 0x2EBEF || r >= 0x2F800 && r <= 0x2FA1F
	}
}

func isAlphanumeric(b byte) bool { return b|0x20-'a' < 26 || isDigit(b) }

func isDigit(b byte) bool { return b-'0' < 10 }

// skip returns the end of the character that starts at text[at], which must be in a block.
func skip(text string, at int) int { return at + max(1, int(text[at]>>4)-11) }

// route finds the most probable cut of a block, from its end backwards. It leaves the cut in sizes
// and returns the logarithm of its probability.
func (c *Cutter) route(block string) float64 {
	c.sizes = slices.Grow(c.sizes[:0], len(block))[:len(block)]
	var room [8]match
	var best [256]float64 // by offset, modulo a size that no word reaches
	d := c.Dictionary
	for at, next := len(block)-1, len(block); at >= 0; at-- {
		if !utf8.RuneStart(block[at]) {
			continue
		}
		matches := d.prefixes(room[:], block[at:])
		if len(matches) == 0 {
			matches = append(matches, match{size: next - at}) // as if its frequency were 1
		}
		top, size := math.Inf(-1), 0
		for _, m := range matches {
			if score := d.weights[m.weight] - d.logTotal + best[uint8(at+m.size)]; score >= top {
				top, size = score, m.size
			}
		}
		best[uint8(at)], c.sizes[at], next = top, uint8(size), at
	}
	return best[0]
}

// appendSingles appends the tokens of text[at:], which the dictionary left as single characters.
func (c *Cutter) appendSingles(bounds []int, text string, at int) []int {
	if at < len(text) && skip(text, at) < len(text) && !c.Dictionary.has(text[at:]) {
		return c.appendUnknown(bounds, text, at)
	}
	for ; at < len(text); at = skip(text, at) {
		bounds = append(bounds, at, skip(text, at))
	}
	return bounds
}

// appendWord appends the word text[at:], and the words inside it that the mode asks for.
func (c *Cutter) appendWord(bounds []int, text string, at int) []int {
	second := skip(text, at)
	switch {
	case c.Mode == Exact || second == len(text) || skip(text, second) == len(text):
		return append(bounds, at, len(text))
	case c.Mode == Search:
		for characters := 2; characters <= 3; characters++ {
			for start := at; start < len(text); start = skip(text, start) {
				bounds = c.appendInner(bounds, text[at:], at, start, characters)
			}
		}
		return append(bounds, at, len(text))
	default:
		bounds = append(bounds, at, len(text))
		for start := at; start < len(text); start = skip(text, start) {
			bounds = c.appendInner(bounds, text[at:], at, start, 2)
			bounds = c.appendInner(bounds, text[at:], at, start, 3)
		}
		return bounds
	}
}

// appendInner appends the given number of characters from start, if they are a dictionary word and
// lie within word, which stands at offset, without being all of it.
func (c *Cutter) appendInner(bounds []int, word string, offset, start, characters int) []int {
	from := start - offset
	to := from
	for range characters {
		if to == len(word) {
			return bounds
		}
		to = skip(word, to)
	}
	if to-from < len(word) && c.Dictionary.has(word[from:to]) {
		bounds = append(bounds, start, offset+to)
	}
	return bounds
}
