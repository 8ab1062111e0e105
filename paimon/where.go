package paimon

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/scalar"
)

// Where returns the ids of all the rows that pass a predicate, as for a search's PreFilter.
// It uses the indexes that there are, and checks the other rows against the data.
// The cache is as in engine.ReaderOptions.
func (t *Table) Where(ctx context.Context, where scalar.Predicate, cache *archive.Cache) (*roaring64.Bitmap, error) {
	p, err := t.newPlanner(where, false)
	if err != nil {
		return nil, t.blame(err)
	}
	groups, err := p.possibleGroups(ctx)
	if err != nil {
		return nil, t.blame(err)
	}
	rows := roaring64.New()
	for _, g := range groups {
		g.addTo(rows)
	}
	live, err := t.liveRows(ctx)
	if err != nil {
		return nil, t.blame(err)
	}
	rows.And(live)
	s := &selection{Table: t, filter: p.filter, groups: groups, indexUse: p.indexUse(groups), cache: cache}
	rows, err = s.passing(ctx, rows)
	return rows, t.blame(err)
}

func (t *Table) bind(where scalar.Predicate) (*scalar.Filter, error) {
	types := map[string]scalar.Type{}
	for _, f := range t.schema.Fields {
		types[f.Name] = scalar.TypeOf(f.Type.name)
	}
	return scalar.Bind(where, types)
}

// columnOf returns the column of a condition that is bound to the table.
func (t *Table) columnOf(c *scalar.Condition) *field {
	column, _ := t.schema.column(c.Column)
	return column
}

// A selection evaluates a filter for some groups of rows.
type selection struct {
	*Table
	indexUse
	filter *scalar.Filter
	groups []*rowGroup
	cache  *archive.Cache
}

// An answer is what the indexes say of a condition: which of the known rows meet it.
type answer struct{ known, meeting *roaring64.Bitmap }

// passing narrows the rows by all the indexes first, so that it reads the least data.
func (s *selection) passing(ctx context.Context, all *roaring64.Bitmap) (*roaring64.Bitmap, error) {
	omitting := s.omitting(s.filter)
	answers := map[*scalar.Condition]answer{}
	ask := func(c *scalar.Condition, rows *roaring64.Bitmap) (meeting, unknown *roaring64.Bitmap, err error) {
		a, asked := answers[c]
		if !asked {
			if a, err = s.askIndexes(ctx, c, all); err != nil {
				return nil, nil, err
			}
			if omitting[c] {
				a.known = all
			} else if err = s.askFileIndexes(ctx, c, all, a); err != nil {
				return nil, nil, err
			}
			answers[c] = a
		}
		return roaring64.And(rows, a.meeting), roaring64.AndNot(rows, a.known), nil
	}
	possible, err := s.filter.Select(all, func(c *scalar.Condition, rows *roaring64.Bitmap) (*roaring64.Bitmap, error) {
		meeting, unknown, err := ask(c, rows)
		if err == nil {
			meeting.Or(unknown)
		}
		return meeting, err
	})
	if err != nil {
		return nil, err
	}
	return s.filter.Select(possible, func(c *scalar.Condition, rows *roaring64.Bitmap) (*roaring64.Bitmap, error) {
		meeting, unknown, err := ask(c, rows)
		if err != nil || unknown.IsEmpty() {
			return meeting, err
		}
		return meeting, s.checkData(ctx, c, unknown, meeting)
	})
}

// checkData adds those of some rows that meet a condition.
func (s *selection) checkData(ctx context.Context, c *scalar.Condition, rows, meeting *roaring64.Bitmap) error {
	if c.Query != nil {
		return s.matchData(ctx, c, rows, meeting)
	}
	return s.scanValues(ctx, s.columnOf(c), rows, func(id int64, v scalar.Value) error {
		if c.Holds(v) {
			meeting.Add(uint64(id))
		}
		return nil
	})
}

func (t *Table) scanValues(ctx context.Context, column *field, rows *roaring64.Bitmap, yield func(id int64, v scalar.Value) error) error {
	typ := scalar.TypeOf(column.Type.name)
	return t.scan(ctx, []*field{column}, rows, func(id int64, cells []cell) error {
		if cells[0].null {
			return yield(id, scalar.Value{})
		}
		v, err := typ.Parse(cells[0].text)
		if err != nil {
			return rowError(id, column, err)
		}
		return yield(id, v)
	})
}

// An indexUse says which global indexes answer for some rows.
type indexUse struct {
	// Indexes has an element for each column of the filter that is indexed anywhere in the table.
	Indexes []columnIndex `json:"indexes,omitempty"`
	// Analyzers has the options for the unindexed rows of each column of a MATCH.
	Analyzers map[string]map[string]string `json:"analyzers,omitempty"`
	Fast      bool                         `json:"fast,omitempty"`
}

type columnIndex struct {
	subject
	// Several says that the column has indexes of several types. Only one is used, so the rows
	// that it lacks are checked against the data in every mode.
	Several bool         `json:"several,omitempty"`
	Covered [][2]int64   `json:"covered,omitempty"` // first and last ids
	Files   []indexEntry `json:"files,omitempty"`   // without those that their keys rule out
}

// A subject is what one sort of index is about.
type subject struct {
	Column string `json:"column"`
	Text   bool   `json:"text,omitempty"`
}

func subjectOf(c *scalar.Condition) subject { return subject{c.Column, c.Query != nil} }

func (u *indexUse) indexFor(c *scalar.Condition) *columnIndex {
	if i := slices.IndexFunc(u.Indexes, func(x columnIndex) bool { return x.subject == subjectOf(c) }); i >= 0 {
		return &u.Indexes[i]
	}
	return nil
}

// omitting returns the conditions that no unindexed row meets. In the mode Fast, those are the
// ones that Paimon answers from an index: it needs one for any part of an AND, and for every
// part of an OR.
func (u *indexUse) omitting(f *scalar.Filter) map[*scalar.Condition]bool {
	var indexed func(f *scalar.Filter) []*scalar.Condition
	indexed = func(f *scalar.Filter) (all []*scalar.Condition) {
		if f.Condition != nil {
			if x := u.indexFor(f.Condition); x != nil && !x.Several {
				return f.Conditions()
			}
		}
		for _, part := range f.Parts {
			some := indexed(part)
			if f.Any && some == nil {
				return nil
			}
			all = append(all, some...)
		}
		return all
	}
	omitting := map[*scalar.Condition]bool{}
	for _, c := range indexed(f) {
		omitting[c] = u.Fast
	}
	return omitting
}
