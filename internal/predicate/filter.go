package predicate

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// A Filter is a Tree that is bound to the types of its columns. It is one Condition or,
// if that is nil, passes the rows that pass all of its Parts, or Any of them.
type Filter struct {
	Condition *Condition
	Parts     []*Filter
	Any       bool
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
