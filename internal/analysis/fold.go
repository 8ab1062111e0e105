package analysis

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// foldings maps each character that folds to its ASCII form.
var foldings = sync.OnceValue(func() map[rune]string {
	table := make(map[rune]string, 1300)
	dropMark := func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}
	for _, block := range decomposable {
		for r := block.first; r <= block.last; r++ {
			if base := strings.Map(dropMark, norm.NFKD.String(string(r))); base != "" && isASCII(base) {
				table[r] = base
			}
		}
	}
	for _, group := range lookalikes {
		for _, r := range group.characters {
			table[r] = group.ascii
		}
	}
	return table
})

// foldToASCII replaces Latin letters, digits and punctuation by their ASCII forms.
func foldToASCII(word string) string {
	var folded strings.Builder
	copied := 0
	for i, r := range word {
		if r < utf8.RuneSelf {
			continue
		}
		if ascii, ok := foldings()[r]; ok {
			folded.Grow(len(word) - copied)
			folded.WriteString(word[copied:i])
			folded.WriteString(ascii)
			copied = i + utf8.RuneLen(r)
		}
	}
	if copied == 0 {
		return word
	}
	folded.WriteString(word[copied:])
	return folded.String()
}
