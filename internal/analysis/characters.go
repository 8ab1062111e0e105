package analysis

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// isWordRune reports whether r is Alphabetic or a Number. Unlike Go's letters, Alphabetic takes in
// the vowel signs of Indic scripts, Arabic and Hebrew.
func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return isWordASCII(byte(r))
	}
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.Is(unicode.Other_Alphabetic, r) ||
		unicode.Is(recentWordRunes, r)
}

func isWordASCII(b byte) bool { return b|0x20-'a' < 26 || b-'0' < 10 }

func isSpace(b byte) bool {
	return b <= ' ' && (b == ' ' || b == '\t' || b == '\n' || b == '\f' || b == '\r')
}

// toLower lower-cases each character on its own, and writes the two sigmas as one.
func toLower(word string) string {
	// İ is the one character whose lower case is two.
	return strings.Map(lowerRune, strings.ReplaceAll(word, "İ", "i\u0307"))
}

func lowerRune(r rune) rune {
	if r == 'ς' {
		return 'σ'
	}
	if lower := unicode.ToLower(r); lower != r || r < recentCapitals[0].first {
		return lower
	}
	for _, c := range recentCapitals {
		if r >= c.first && r <= c.last {
			return r - c.first + c.lower
		}
	}
	return r
}

func isUpperASCII(b byte) bool { return b-'A' < 26 }

// isPlain reports whether word is all lower-case ASCII, Han and kana, which no filter but a stemmer changes.
func isPlain(word string) bool {
	for _, r := range word {
		if r >= utf8.RuneSelf && (r < 0x3000 || r > 0x9FFF) || r >= 'A' && r <= 'Z' {
			return false
		}
	}
	return true
}

func isASCII(text string) bool { return asciiPrefix(text) == len(text) }

// asciiPrefix returns how many bytes at the start of text are ASCII.
func asciiPrefix(text string) int {
	n := 0
	for n+8 <= len(text) && load64(text[n:n+8])&highBits == 0 {
		n += 8
	}
	for n < len(text) && text[n] < utf8.RuneSelf {
		n++
	}
	return n
}
