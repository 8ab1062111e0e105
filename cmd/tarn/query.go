package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tarn/tarn/internal/console"
	"github.com/tarn/tarn/internal/input"
	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/tokenize"
)

// analyzed is what reading a query needs to know of an index.
type analyzed interface {
	query.Schema
	Options() *tokenize.Options
}

func isJSON(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "{") }

// parseQuery parses what the user typed, to search one column or, if that is
// empty, all. It also returns remarks on the words that will not be searched for.
func parseQuery(text, column string, r analyzed) (q query.Query, remarks []string, err error) {
	s := schema{analyzed: r, fields: r.Fields()}
	if column != "" {
		field, err := findField(r.Options(), column)
		if err != nil {
			return nil, nil, err
		}
		column, s.fields = field.Name, []string{field.Name}
	}

	var typed query.Query
	if isJSON(text) {
		if q, err = query.ParseJSON([]byte(text)); err != nil {
			return nil, nil, err
		}
		typed = q
	} else {
		// Past a limit, the lenient reading would drop all the operators.
		if _, err := query.Parse(text, s); err != nil && !errors.As(err, new(*query.SyntaxError)) {
			return nil, nil, err
		}
		q, typed = query.ParseLenient(text, s), query.ParseLenient(text, keepingAllWords{s})
	}
	eachClause(q, func(clause query.Query, own *string) {
		if *own == "" {
			*own = column
		}
	})
	return q, droppedWords(typed, s), nil
}

// findField forgives in a field's name what "tarn index" does in a column's.
func findField(options *tokenize.Options, name string) (tokenize.Field, error) {
	i, err := options.Field(name)
	if err != nil {
		i = slices.IndexFunc(options.Fields, func(f tokenize.Field) bool { return input.Fold(f.Name) == input.Fold(name) })
	}
	if i < 0 {
		return tokenize.Field{}, err
	}
	return options.Fields[i], nil
}

// A schema shows the text syntax only some of an archive's fields.
type schema struct {
	analyzed
	fields []string
}

func (s schema) Fields() []string { return s.fields }

// keepingAllWords stops the text syntax from dropping clauses that analyse to nothing.
type keepingAllWords struct{ schema }

func (s keepingAllWords) HasTokens(field, text string) bool {
	return strings.TrimSpace(text) != "" || s.schema.HasTokens(field, text)
}

// eachClause visits the clauses that search a column, with where they name it.
func eachClause(q query.Query, visit func(clause query.Query, column *string)) {
	var inner []query.Query
	switch q := q.(type) {
	case *query.Match:
		visit(q, &q.Column)
	case *query.Phrase:
		visit(q, &q.Column)
	case *query.Prefix:
		visit(q, &q.Column)
	case *query.Wildcard:
		visit(q, &q.Column)
	case *query.MultiMatch:
		for i := range q.Columns {
			visit(&query.Match{Text: q.Text}, &q.Columns[i])
		}
	case *query.Boolean:
		inner = slices.Concat(q.Must, q.Should, q.MustNot)
	case *query.Boost:
		inner = []query.Query{q.Positive, q.Negative}
	}
	for _, clause := range inner {
		eachClause(clause, visit)
	}
}

// maxRemarkTokens spares a huge query, which no person typed, the work of droppedWords.
const maxRemarkTokens = 1 << 16

// droppedWords says which words of q no searched field's analyzer keeps, and why.
func droppedWords(q query.Query, s schema) (remarks []string) {
	dropped := map[tokenize.Reason][]string{}
	kept := map[string]bool{}
	left := maxRemarkTokens
	eachClause(q, func(clause query.Query, column *string) {
		var text string
		switch clause := clause.(type) {
		case *query.Match:
			text = clause.Text
		case *query.Phrase:
			text = clause.Text
		}
		names := s.fields
		if *column != "" {
			names = []string{*column}
		}
		for _, name := range names {
			i, err := s.Options().Field(name)
			if err != nil {
				continue // the search will say so
			}
			for token := range s.Options().Fields[i].Analyzer.TokensSeq(text) {
				if left--; left < 0 {
					return
				}
				if word := text[token.Start:token.End]; token.Dropped == tokenize.Kept {
					kept[word] = true
				} else {
					dropped[token.Dropped] = append(dropped[token.Dropped], word)
				}
			}
		}
	})
	if left < 0 {
		return nil
	}
	for _, reason := range []tokenize.Reason{tokenize.StopWord, tokenize.TooLong} {
		words := slices.DeleteFunc(dropped[reason], func(word string) bool {
			said := kept[word]
			kept[word] = true
			return said
		})
		if len(words) > 0 {
			remarks = append(remarks, fmt.Sprintf("not searched for (%s): %s", reason, console.List(words)))
		}
	}
	return remarks
}
