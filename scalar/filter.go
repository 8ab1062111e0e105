package scalar

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// A Filter is a predicate that is bound to the types of its columns. It is one Condition or,
// if that is nil, passes the rows that pass all of its Parts, or Any of them.
type Filter struct {
	Condition *Condition
	Parts     []*Filter
	Any       bool
}

// Bind checks a predicate against some columns. Tests of one column are joined where they can
// be, so that a range is one scan of an index.
func Bind(p Predicate, columns map[string]Type) (*Filter, error) {
	if p.depth() > maxDepth {
		return nil, fmt.Errorf("the filter is nested more than %d deep", maxDepth)
	}
	return bind(p, columns, false)
}

// bind returns the filter for the rows of which p is true or, if negated, false.
func bind(p Predicate, columns map[string]Type, negated bool) (*Filter, error) {
	switch p.op {
	case opNot:
		return bind(p.parts[0], columns, !negated)
	case opAnd, opOr:
		f := &Filter{Any: (p.op == opOr) != negated}
		for _, part := range p.parts {
			bound, err := bind(part, columns, negated)
			if err != nil {
				return nil, err
			}
			if bound.Condition == nil && bound.Any == f.Any {
				f.Parts = append(f.Parts, bound.Parts...)
			} else {
				f.Parts = append(f.Parts, bound)
			}
		}
		return f.joined(), nil
	}
	t, found := columns[p.column]
	if !found {
		return nil, fmt.Errorf("there is no column %q; the columns are %s", p.column, strings.Join(slices.Sorted(maps.Keys(columns)), ", "))
	}
	c := &Condition{Column: p.column, Type: t}
	if err := c.set(p, negated); err != nil {
		return nil, fmt.Errorf("the column %q: %w", p.column, err)
	}
	if c.Query != nil && negated { // a null matches neither a query nor its opposite
		return &Filter{Parts: []*Filter{{Condition: c}, {Condition: &Condition{Column: p.column, Type: t, edges: everything}}}}, nil
	}
	return &Filter{Condition: c}, nil
}

func (c *Condition) set(p Predicate, negated bool) (err error) {
	switch {
	case (p.op == opLike || p.op == opMatch) && c.Type.class != text:
		return fmt.Errorf("%s needs a string, not the type %s", p.op, c.Type)
	case p.op == opMatch:
		c.Query, c.Negated = &p.values[0].text, negated
		return nil
	case p.op == opIsNull:
		c.nulls = !negated
	case p.op == opLike:
		if c.edges, c.pattern, err = compileLike(p.values[0].text); c.pattern != nil && negated {
			c.edges, c.Negated = everything, true
			return nil
		}
	default:
		var sets []edges
		for _, l := range p.values {
			v, err := c.Type.Value(l)
			if err != nil {
				return err
			}
			if v.valid {
				sets = append(sets, compared(p.op, v))
			} else if negated { // a comparison with null is never false
				sets = append(sets, everything)
			}
		}
		c.edges = overlap(sets, 1)
	}
	if negated {
		c.edges = c.edges.complement()
	}
	return err
}

func compared(op operator, v Value) edges {
	switch op {
	case opNotEqual:
		return edges{v, v.next()}.complement()
	case opLess:
		return edges{v}.complement()
	case opLessOrEqual:
		return edges{v.next()}.complement()
	case opGreater:
		return edges{v.next()}
	case opGreaterOrEqual:
		return edges{v}
	}
	return edges{v, v.next()}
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
		} else if c.nulls == f.Any {
			first.nulls = f.Any
		}
		return first != nil
	})
	for column, c := range firsts {
		if f.Any {
			c.edges = overlap(sets[column], 1)
		} else {
			c.edges = overlap(sets[column], len(sets[column]))
		}
	}
	if len(f.Parts) == 1 {
		return f.Parts[0]
	}
	return f
}

// Conditions returns all the conditions of the filter.
func (f *Filter) Conditions() (all []*Condition) {
	if f.Condition != nil {
		return []*Condition{f.Condition}
	}
	for _, part := range f.Parts {
		all = append(all, part.Conditions()...)
	}
	return all
}

// Holds reports whether a row passes, given which conditions it meets.
func (f *Filter) Holds(meets func(*Condition) bool) bool {
	if f.Condition != nil {
		return meets(f.Condition)
	}
	return slices.ContainsFunc(f.Parts, func(part *Filter) bool { return part.Holds(meets) == f.Any }) == f.Any
}

// A Selector returns those of some rows that meet a condition. It must not change the rows.
type Selector func(c *Condition, rows *roaring64.Bitmap) (*roaring64.Bitmap, error)

// Select returns those of some rows that pass, which may be the same bitmap. It asks of each
// condition only the rows that the conditions before it left undecided.
func (f *Filter) Select(rows *roaring64.Bitmap, meeting Selector) (*roaring64.Bitmap, error) {
	switch {
	case rows.IsEmpty():
		return rows, nil
	case f.Condition != nil:
		return meeting(f.Condition, rows)
	}
	undecided := rows
	for _, part := range f.Parts {
		passed, err := part.Select(undecided, meeting)
		if err != nil {
			return nil, err
		}
		if f.Any {
			undecided = roaring64.AndNot(undecided, passed)
		} else {
			undecided = passed
		}
	}
	if f.Any {
		return roaring64.AndNot(rows, undecided), nil
	}
	return undecided, nil
}
