package predicate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Bind checks a tree against some columns. Tests of one column are joined where they can be,
// so that a range is one scan of an index.
func Bind(t Tree, columns map[string]Type) (*Filter, error) {
	if err := t.checkLimits(); err != nil {
		return nil, err
	}
	return t.bind(columns, false)
}

// bind returns the filter for the rows of which t is true or, if negated, false.
func (t *Tree) bind(columns map[string]Type, negated bool) (*Filter, error) {
	switch t.op {
	case not:
		return t.parts[0].bind(columns, !negated)
	case and, or:
		f := &Filter{Any: (t.op == or) != negated}
		if err := t.bindParts(f, columns, negated); err != nil {
			return nil, err
		}
		return f.joined(), nil
	}
	typ, found := columns[t.column]
	if !found {
		return nil, noColumn(t.column, columns)
	}
	leaf := &struct { // one allocation
		Filter
		condition Condition
	}{condition: Condition{Column: t.column, Type: typ}}
	c := &leaf.condition
	if err := c.set(t.op, t.values, negated); err != nil {
		return nil, fmt.Errorf("the column %q: %w", t.column, err)
	}
	if c.Query != nil && negated { // a null matches neither a query nor its opposite
		return &Filter{Parts: []*Filter{{Condition: c}, {Condition: &Condition{Column: t.column, Type: typ, edges: everything}}}}, nil
	}
	leaf.Condition = c
	return &leaf.Filter, nil
}

// bindParts adds the parts of an AND or an OR to its filter.
func (t *Tree) bindParts(f *Filter, columns map[string]Type, negated bool) error {
	for i := range t.parts {
		part := &t.parts[i]
		if t.continues(part) {
			if err := part.bindParts(f, columns, negated); err != nil {
				return err
			}
			continue
		}
		switch bound, err := part.bind(columns, negated); {
		case err != nil:
			return err
		case bound.Condition == nil && bound.Any == f.Any:
			f.Parts = append(f.Parts, bound.Parts...)
		default:
			f.Parts = append(f.Parts, bound)
		}
	}
	return nil
}

func noColumn(name string, columns map[string]Type) error {
	var names []string
	for other := range columns {
		if strings.EqualFold(other, name) {
			return fmt.Errorf("there is no column %q, but there is %q; names are case-sensitive", name, other)
		}
		names = append(names, quoteName(other))
	}
	slices.Sort(names)
	return fmt.Errorf("there is no column %.80q; the columns are %s", name, strings.Join(names, ", "))
}

func (c *Condition) set(op Operator, literals []literal, negated bool) (err error) {
	for i := range literals {
		if !utf8.ValidString(literals[i].text) { // it would not survive the text form
			return errors.New("a string is not UTF-8")
		}
	}
	switch {
	case (op == Like || op == Match) && c.Type.Class != ClassText:
		return fmt.Errorf("%s needs a string, not the type %s", op, c.Type)
	case op == Match:
		c.Query, c.Negated = &literals[0].text, negated
		return nil
	case op == IsNull:
		c.Nulls = !negated
	case op == Like:
		if c.edges, c.pattern, err = compileLike(literals[0].text); c.pattern != nil && negated {
			c.edges, c.Negated = everything, true
			return nil
		}
	default:
		c.edges, err = c.Type.comparedTo(op, literals, negated)
	}
	if negated {
		c.edges = c.edges.complement()
	}
	return err
}

// comparedTo returns the values for which a comparison is true or, if orUnknown, not false.
func (t *Type) comparedTo(op Operator, literals []literal, orUnknown bool) (edges, error) {
	switch op {
	case Between:
		low, err := t.comparedTo(GreaterOrEqual, literals[:1], orUnknown)
		if err != nil {
			return nil, err
		}
		high, err := t.comparedTo(LessOrEqual, literals[1:], orUnknown)
		return combine([]edges{low, high}, false), err
	case In:
		values := make([]Value, 0, len(literals))
		for i := range literals {
			if v, err := t.valueOf(&literals[i]); err != nil {
				return nil, err
			} else if v.Valid {
				values = append(values, v)
			}
		}
		if orUnknown && len(values) < len(literals) {
			return everything, nil
		}
		return listed(values), nil
	}
	v, err := t.valueOf(&literals[0])
	switch {
	case v.Valid:
		return compared(op, v), nil
	case orUnknown:
		return everything, err
	}
	return nil, err
}

// joined makes one condition of the parts that are plain sets of values of the same column.
func (f *Filter) joined() *Filter {
	firsts, sets := map[string]*Condition{}, map[string][]edges{}
	f.Parts = slices.DeleteFunc(f.Parts, func(part *Filter) bool {
		c := part.Condition
		if c == nil || c.pattern != nil || c.Query != nil {
			return false
		}
		sets[c.Column] = append(sets[c.Column], c.edges)
		first := firsts[c.Column]
		if first == nil {
			firsts[c.Column] = c
		} else if c.Nulls == f.Any {
			first.Nulls = f.Any
		}
		return first != nil
	})
	for column, c := range firsts {
		c.edges = combine(sets[column], f.Any)
	}
	if len(f.Parts) == 1 {
		return f.Parts[0]
	}
	return f
}
