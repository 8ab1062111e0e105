package bm25

import (
	"strings"
	"unicode/utf8"

	"github.com/tarn/tarn/fst"
	"github.com/tarn/tarn/tokenize"
)

// A patternKind is the syntax of prefixes or of wildcards.
type patternKind struct {
	name      string
	parse     func(pattern string) (*fst.Automaton, error)
	normalize func(a *tokenize.Analyzer, pattern string) string
}

var (
	prefixes  = patternKind{"prefix", parsePrefix, (*tokenize.Analyzer).Normalize}
	wildcards = patternKind{"wildcard", fst.Wildcard, normalizeWildcard}

	wildcardEscaper = strings.NewReplacer(`*`, `\*`, `?`, `\?`, `\`, `\\`)
)

// parsePrefix reads an invalid byte as U+FFFD, or it would match the first byte of a character.
func parsePrefix(text string) (*fst.Automaton, error) { return fst.Prefix(string([]rune(text))), nil }

// normalizeWildcard writes a pattern's literal characters as a field would. They stay literal,
// though a full-width ？ folds to ?.
func normalizeWildcard(a *tokenize.Analyzer, pattern string) string {
	if utf8.RuneCountInString(pattern) == len(pattern) { // none of it folds
		return a.Normalize(pattern)
	}
	var out, literal strings.Builder
	flush := func() {
		out.WriteString(wildcardEscaper.Replace(a.Normalize(literal.String())))
		literal.Reset()
	}
	escaped := false
	for _, r := range pattern {
		switch {
		case !escaped && r == '\\':
			escaped = true
		case !escaped && (r == '*' || r == '?'):
			flush()
			out.WriteRune(r)
		default:
			escaped = false
			literal.WriteRune(r)
		}
	}
	flush()
	return out.String()
}
