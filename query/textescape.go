package query

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// escapable is what a backslash escapes, with white space. Before anything else a
// backslash is itself, as in C:\Users.
const escapable = `\+-():*?~^` + quotes

// character is one character of the text syntax.
type character struct {
	value   rune
	escaped bool
}

// characters yields the characters of s with their offsets, an escape as one character.
func characters(s string) iter.Seq2[int, character] {
	return func(yield func(int, character) bool) {
		for at := 0; at < len(s); {
			r, size := utf8.DecodeRuneInString(s[at:])
			c := character{value: r}
			if r == '\\' {
				next, nextSize := utf8.DecodeRuneInString(s[at+1:])
				if unicode.IsSpace(next) || strings.ContainsRune(escapable, next) {
					c, size = character{next, true}, size+nextSize
				}
			}
			if !yield(at, c) {
				return
			}
			at += size
		}
	}
}

// indexFunc is strings.IndexFunc for the characters that are not escaped.
func indexFunc(s string, f func(rune) bool) int {
	for at, c := range characters(s) {
		if !c.escaped && f(c.value) {
			return at
		}
	}
	return -1
}

// indexAny is strings.IndexAny for the characters that are not escaped.
func indexAny(s, set string) int {
	if !strings.ContainsAny(s, set) {
		return -1
	}
	return indexFunc(s, func(r rune) bool { return strings.ContainsRune(set, r) })
}

func unescape(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	var plain strings.Builder
	for _, c := range characters(s) {
		plain.WriteRune(c.value)
	}
	return plain.String()
}

// wildcardPattern rewrites a word with the escapes that [Wildcard] knows.
func wildcardPattern(word string) string {
	var pattern strings.Builder
	for _, c := range characters(word) {
		if c.value == '\\' || c.escaped && (c.value == '*' || c.value == '?') {
			pattern.WriteByte('\\')
		}
		pattern.WriteRune(c.value)
	}
	return pattern.String()
}
