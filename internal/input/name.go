package input

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A name is what a file or the user calls a column.
type name struct {
	text string // fit for a list of fields, which "," and ";" divide
	key  string // folded
}

func newName(spelling string) name {
	words := strings.FieldsFunc(strings.ToValidUTF8(spelling, "\uFFFD"), func(r rune) bool {
		return unicode.IsSpace(r) || r == ',' || r == ';'
	})
	text := "unnamed"
	if len(words) > 0 {
		text = strings.Join(words, " ")
	}
	return name{text, Fold(text)}
}

func newNames(spellings ...string) (names []name) {
	for _, spelling := range spellings {
		names = append(names, newName(spelling))
	}
	return names
}

func texts(names []name) (texts []string) {
	for _, name := range names {
		texts = append(texts, name.text)
	}
	return texts
}

// Fold maps the ways in which people spell one column's name to one string.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("_-,;", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(name))
}
