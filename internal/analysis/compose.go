package analysis

import (
	"sort"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A change is a stretch of composed text that differs from its source.
type change struct{ start, end, sourceStart, sourceEnd int }

// changes are in the order of the text.
type changes []change

// compose returns text in NFC, with U+FFFD for each byte that is not UTF-8.
func compose(text string) (string, changes) { return rewrite(text, composeSegment) }

// rewrite replaces each piece of text that may not be in NFC, or not UTF-8. Given the text from
// there on, first returns the piece's size and its replacement.
func rewrite(text string, first func(rest string) (size int, replacement string)) (string, changes) {
	at := composedPrefix(text)
	if at == len(text) {
		return text, nil
	}
	var composed strings.Builder
	var changed changes
	composed.Grow(len(text))
	composed.WriteString(text[:at])
	for at < len(text) {
		size, segment := first(text[at:])
		if segment != text[at:at+size] {
			changed = append(changed, change{composed.Len(), composed.Len() + len(segment), at, at + size})
		}
		composed.WriteString(segment)
		at += size
		size = composedPrefix(text[at:])
		composed.WriteString(text[at : at+size])
		at += size
	}
	return composed.String(), changed
}

// composeSegment composes the first character of text with the marks that follow it.
func composeSegment(text string) (size int, composed string) {
	for size < len(text) {
		r, n := utf8.DecodeRuneInString(text[size:])
		invalid := r == utf8.RuneError && n == 1
		if invalid && size == 0 {
			return 1, string(utf8.RuneError)
		}
		if invalid || size > 0 && norm.NFC.PropertiesString(text[size:]).BoundaryBefore() {
			break
		}
		size += n
	}
	return size, norm.NFC.String(text[:size])
}

// composedPrefix returns the size of a prefix of text that compose leaves alone, whatever follows it.
func composedPrefix(text string) int {
	last := 0 // the start of the last character, which a mark may yet change
	for at := 0; at < len(text); {
		if text[at] < utf8.RuneSelf {
			at += asciiPrefix(text[at:])
			last = at - 1
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if size == 1 || !isSettled(r) {
			return last
		}
		last, at = at, at+size
	}
	return len(text)
}

// isSettled reports whether r is in a common block whose characters are all in NFC and never
// combine with the one before. Others take the slow way through the normalizer.
func isSettled(r rune) bool {
	switch {
	case r >= 0x3400:
		return r < 0xA000 || r >= 0xAC00 && r < 0xD7A4 || r >= 0xFF00 && r < 0x10000 // Han, Hangul, full width
	case r >= 0x3000:
		return r < 0x302A || r >= 0x3030 && r != 0x3099 && r != 0x309A // CJK punctuation, kana
	case r >= 0x2002:
		return r < 0x20D0 || r >= 0x2500 && r < 0x2800 // punctuation, currencies, boxes, symbols
	default:
		return r < 0x300 || r >= 0x388 && r < 0x483 // Latin, Greek, Cyrillic
	}
}

// source maps a span of the composed text to the smallest span of the source that covers it.
func (c changes) source(start, end int) (int, int) {
	if i := sort.Search(len(c), func(i int) bool { return c[i].start > start }) - 1; i >= 0 {
		if start < c[i].end {
			start = c[i].sourceStart
		} else {
			start += c[i].sourceEnd - c[i].end
		}
	}
	if i := sort.Search(len(c), func(i int) bool { return c[i].start >= end }) - 1; i >= 0 {
		end = c[i].sourceEnd + max(end-c[i].end, 0)
	}
	return start, end
}
