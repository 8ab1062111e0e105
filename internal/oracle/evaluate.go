package oracle

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/tokenize"
)

func (x *Index) evaluate(q query.Query) (scores, error) {
	switch q := q.(type) {
	case *query.Match:
		return x.inColumn(q.Column, func(f *field) scores { return f.match(q) })
	case *query.MultiMatch:
		return x.multiMatch(q)
	case *query.Phrase:
		return x.phrase(q)
	case *query.Boolean:
		return x.boolean(q)
	case *query.Boost:
		return x.boost(q)
	case *query.Prefix:
		return x.inColumn(q.Column, func(f *field) scores { return f.pattern(prefixPattern(q.Text), q.Boost) })
	case *query.Wildcard:
		return x.inColumn(q.Column, func(f *field) scores { return f.pattern(wildcardPattern(q.Text), q.Boost) })
	case *query.MatchAll:
		return slices.Repeat(scores{boostOf(q.Boost)}, len(x.rows)), nil
	}
	return nil, fmt.Errorf("oracle: unknown query %T", q)
}

func (x *Index) evaluateEach(queries ...query.Query) ([]scores, error) {
	parts := make([]scores, len(queries))
	for i, q := range queries {
		var err error
		if parts[i], err = x.evaluate(q); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// columns returns the field that a column names, or all for an empty name.
func (x *Index) columns(name string) ([]*field, error) {
	if name == "" {
		return x.fields, nil
	}
	i, err := x.options.Field(name)
	if err != nil {
		return nil, err
	}
	return x.fields[i : i+1], nil
}

func (x *Index) inColumn(name string, in func(*field) scores) (scores, error) {
	fields, err := x.columns(name)
	var parts []scores
	for _, f := range fields {
		parts = append(parts, in(f))
	}
	return sum(len(x.rows), parts, 1), err
}

func (f *field) match(q *query.Match) scores {
	var parts []scores
	for _, token := range f.kept(q.Text) {
		parts = append(parts, f.token(token, q))
	}
	need := q.MinimumShouldMatch
	if q.Operator == query.And {
		need = len(parts)
	}
	return sum(len(f.lengths), parts, max(need, 1))
}

func (x *Index) multiMatch(q *query.MultiMatch) (scores, error) {
	var parts []scores
	crossed := map[string][]crossedColumn{} // by where they cut the text
	for i, column := range q.Columns {
		fields, err := x.columns(column)
		if err != nil {
			return nil, err
		}
		f, match := fields[0], q.Column(i)
		if !q.CrossFields || q.Operator != query.And {
			parts = append(parts, f.match(&match))
			continue
		}
		var cuts []place
		tokens := crossedColumn{}
		for _, token := range f.analyzer.Tokens(nil, q.Text) {
			at := place{token.Start, token.End}
			if token.Dropped != tokenize.NoLetters {
				cuts = append(cuts, at)
			}
			if token.Dropped == tokenize.Kept {
				tokens[at] = append(tokens[at], f.token(token, &match))
			}
		}
		if key := fmt.Sprint(cuts); len(tokens) > 0 {
			crossed[key] = append(crossed[key], tokens)
		}
	}
	for _, columns := range crossed {
		parts = append(parts, x.cross(columns))
	}
	return sum(len(x.rows), parts, 1), nil
}

// A place is where a token stands in a query's text.
type place struct{ start, end int }

// A crossedColumn has the scores of the tokens that one column keeps.
type crossedColumn map[place][]scores

// cross needs, in any of some columns, each token that all of them keep. The others only add.
func (x *Index) cross(columns []crossedColumn) scores {
	byPlace := crossedColumn{}
	for _, column := range columns {
		for at, tokens := range column {
			byPlace[at] = append(byPlace[at], tokens...)
		}
	}
	var must, should []scores
	for at, tokens := range byPlace {
		if slices.ContainsFunc(columns, func(c crossedColumn) bool { return c[at] == nil }) {
			should = append(should, tokens...)
		} else {
			must = append(must, sum(len(x.rows), tokens, 1))
		}
	}
	must = append(must, sum(len(x.rows), should, max(1-len(must), 0)))
	return sum(len(x.rows), must, len(must))
}

func (x *Index) phrase(q *query.Phrase) (scores, error) {
	fields, err := x.columns(q.Column)
	switch {
	case err != nil:
		return nil, err
	case len(fields) > 1:
		return nil, errors.New("oracle: a phrase needs a column")
	case !fields[0].analyzer.WithPositions():
		return nil, errors.New("oracle: a phrase needs positions")
	}
	return fields[0].phrase(q), nil
}

func (x *Index) boolean(q *query.Boolean) (scores, error) {
	must, mustErr := x.evaluateEach(q.Must...)
	should, shouldErr := x.evaluateEach(q.Should...)
	mustNot, mustNotErr := x.evaluateEach(q.MustNot...)
	if err := errors.Join(mustErr, shouldErr, mustNotErr); err != nil {
		return nil, err
	}
	need := q.MinimumShouldMatch
	if len(must) == 0 {
		need = max(need, 1)
	}
	must = append(must, sum(len(x.rows), should, need))
	total := sum(len(x.rows), must, len(must))
	for document, score := range sum(len(x.rows), mustNot, 1) {
		if score != noMatch {
			total[document] = noMatch
		}
	}
	return total, nil
}

func (x *Index) boost(q *query.Boost) (scores, error) {
	parts, err := x.evaluateEach(q.Positive, q.Negative)
	if err != nil {
		return nil, err
	}
	factor := 0.5
	if q.NegativeBoost != nil {
		factor = float64(*q.NegativeBoost)
	}
	positive, negative := parts[0], parts[1]
	for document := range positive {
		if positive[document] != noMatch && negative[document] != noMatch {
			positive[document] *= factor
		}
	}
	return positive, nil
}
