package query

import (
	"fmt"
	"unicode/utf8"
)

// Schema is what the text syntax has to know of an index. An engine.Reader is one.
//
// Every field is taken to have positions, and one that keeps a token of mere spaces, as ngram
// and raw do, not to cut text into words. A schema can say otherwise through a method
// Options() *tokenize.Options, as a Reader does.
type Schema interface {
	// Fields returns the names of the fields that a clause may search.
	Fields() []string
	// HasTokens reports whether the field's analyzer keeps any token of text.
	HasTokens(field, text string) bool
}

// SyntaxError is a fault in the text syntax.
type SyntaxError struct {
	Text   string // the whole query
	Offset int    // of the fault, in bytes
	Cause  string
}

func (e *SyntaxError) Error() string {
	character := utf8.RuneCountInString(e.Text[:e.Offset]) + 1
	return fmt.Sprintf("query: at character %d, %.20q: %s", character, e.Text[e.Offset:], e.Cause)
}

// Parse reads the text syntax:
//
//	lake +paimon -draft "data lake"~2 title:index run* app?e colour~1 boost^2
//
// with AND, OR, NOT and brackets; the manual's page on queries has the rules. A clause with no
// tokens is dropped. The result passes [Validate]. A fault in the syntax is a
// [*SyntaxError].
func Parse(text string, s Schema) (Query, error) {
	q, fault, err := parseText(text, s)
	switch {
	case err != nil:
		return nil, err
	case fault != nil:
		return nil, fault
	}
	return q, nil
}

// ParseLenient is [Parse] for a search box. It reads what it cannot parse as words, and
// so never fails. Text that passes a limit is all read as words, which a search
// refuses if they are longer than [MaxBytes].
func ParseLenient(text string, s Schema) Query {
	q, _, err := parseText(text, s)
	if err != nil {
		return &Match{Text: text}
	}
	return q
}

// parseText returns the lenient reading of text with the first fault that it passed
// over, or an error if text passes a limit.
func parseText(text string, s Schema) (Query, *SyntaxError, error) {
	if len(text) > MaxBytes {
		return nil, nil, errTooLong
	}
	p := parser{text: text, fields: fieldsOf(s)}
	root := p.group(0)
	if p.limit != nil {
		return nil, nil, p.limit
	}
	b := builder{fields: p.fields}
	q := b.build(root, scope{})
	if err := b.limit(); err != nil {
		return nil, nil, err
	}
	if q == nil {
		q = &Match{}
	}
	return q, p.fault, Validate(q)
}
