package query

import (
	"strings"
	"unicode/utf8"

	"github.com/tarn/tarn/internal/analysis"
	"github.com/tarn/tarn/tokenize"
)

// field is what the text syntax has learnt of one field of an index.
type field struct {
	schema    Schema
	name      string
	positions bool
	// verbatim is set for ngram and raw, which do not cut text into words. There
	// each word of a query is looked for as a string of its own.
	verbatim bool
	// spaced is set if spaces are tokens, so that words cannot share a Match. They are for a
	// verbatim field, and for jieba under native-analysis.
	spaced bool
}

// blank is as long as the longest gram. Only a spaced field finds tokens in it.
var blank = strings.Repeat(" ", 255)

func fieldsOf(s Schema) []*field {
	var fields []*field
	for _, name := range s.Fields() {
		spaced := s.HasTokens(name, " ") || s.HasTokens(name, blank)
		f := &field{schema: s, name: name, positions: true, verbatim: spaced, spaced: spaced}
		if a := analyzerOf(s, name); a != nil {
			f.positions, f.verbatim = a.WithPositions(), spaced && !a.CutsWords()
		}
		fields = append(fields, f)
	}
	return fields
}

// analyzerOf returns nil if the schema does not tell.
func analyzerOf(s Schema, name string) *analysis.Analyzer {
	if s, ok := s.(interface{ Options() *tokenize.Options }); ok {
		if i, err := s.Options().Field(name); err == nil {
			return (*analysis.Analyzer)(s.Options().Fields[i].Analyzer)
		}
	}
	return nil
}

func (f *field) hasTokens(text string) bool {
	return text != "" && f.schema.HasTokens(f.name, text)
}

// canFit reports whether a term of f could hold the punctuation in a pattern. Under the
// default tokenizer none could for http://a.b/c?d.
func (f *field) canFit(pattern string) bool {
	return f.verbatim || !strings.ContainsFunc(pattern, func(r rune) bool {
		return !inWord(r) && r != '*' && r != '?' && !f.hasTokens(string(r))
	})
}

// target makes the queries that suit one field. Each is nil if its text has no tokens.
type target struct {
	*field
	column string // the field's name, or empty
	boost  float32
}

func (t target) word(c *clause, binding bool) Query {
	text := unescape(c.text)
	switch {
	case c.distance != 0:
		return t.match(text, operatorFor(text, true), Fuzziness(c.distance))
	case indexAny(c.text, "*?") >= 0 && t.canFit(text):
		return t.pattern(c.text)
	case t.verbatim || isCompound(text):
		return t.together(text)
	}
	return t.match(text, operatorFor(text, binding), 0)
}

// plainWords takes some words, and the same joined by spaces.
func (t target) plainWords(words []string, joined string) Query {
	if !t.spaced {
		return t.match(joined, Or, 0)
	}
	sum := make([]Query, len(words))
	for i, word := range words {
		if t.verbatim {
			sum[i] = t.together(word)
		} else {
			sum[i] = t.match(word, Or, 0)
		}
	}
	return anyOf(sum...)
}

func (t target) pattern(word string) Query {
	var q Query = &Wildcard{Text: wildcardPattern(word), Column: t.column, Boost: t.boost}
	if prefix, ok := beforeLastStars(word); ok {
		q = &Prefix{Text: prefix, Column: t.column, Boost: t.boost}
	}
	// No gram may be long enough to fit *lakes*, but the grams of "lakes" find those rows.
	if inner, ok := beforeLastStars(strings.TrimLeft(word, "*") + "*"); ok && t.verbatim {
		return anyOf(q, t.together(inner))
	}
	return q
}

// beforeLastStars returns the text of a word whose only wildcards are stars at its end.
func beforeLastStars(word string) (text string, ok bool) {
	end := indexAny(word, "*?")
	if end < 0 {
		return "", false
	}
	return unescape(word[:end]), strings.Trim(word[end:], "*") == ""
}

// together looks for the tokens of text side by side, or as nearly as the field can tell.
func (t target) together(text string) Query {
	if t.positions {
		return t.phrase(text, 0)
	}
	return t.match(text, And, 0)
}

func (t target) phrase(text string, slop int) Query {
	if !t.hasTokens(text) {
		return nil
	}
	return &Phrase{Text: text, Column: t.column, Slop: slop, Boost: t.boost}
}

func (t target) match(text string, operator Operator, fuzziness Fuzziness) Query {
	if !t.hasTokens(text) {
		return nil
	}
	if t.verbatim {
		operator = And
	}
	return &Match{Text: text, Column: t.column, Operator: operator, Fuzziness: fuzziness, Boost: t.boost}
}

// operatorFor returns And for a binding word that may have several tokens.
func operatorFor(word string, binding bool) Operator {
	if binding && strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf || !inWord(r) }) {
		return And
	}
	return Or
}

// isCompound reports whether word is one name in several parts, such as e-mail, os.Open
// or max_rows.
func isCompound(word string) bool {
	const joiners = "-._"
	word = strings.TrimFunc(word, func(r rune) bool { return !inWord(r) })
	return strings.ContainsAny(word, joiners) &&
		!strings.ContainsFunc(word, func(r rune) bool { return !inWord(r) && !strings.ContainsRune(joiners, r) })
}
