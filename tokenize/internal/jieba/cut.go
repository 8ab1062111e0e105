// Package jieba cuts Chinese text into words.
package jieba

import "unicode/utf8"

// Dictionary is a set of words.
type Dictionary struct{}

// NewDictionary returns a dictionary.
func NewDictionary([]Word) *Dictionary { return nil }

// A Span is a word's place.
type Span struct{ Start, End, Position int32 }

// A Cutter cuts text.
type Cutter struct{}

// NewCutter returns a cutter.
func NewCutter(*Dictionary, bool) *Cutter { return nil }

// Cut cuts one character.
func (c *Cutter) Cut(text string) ([]Span, int, int) {
	_, n := utf8.DecodeRuneInString(text)
	return []Span{{0, int32(n), 0}}, n, 1
}

// SortByPosition sorts.
func SortByPosition([]Span) {}

func inBlock(rune) bool { return true }
