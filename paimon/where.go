package paimon

import (
	"context"
	"runtime"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/parallel"
	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/scalar"
)

// Where returns the ids of those of Scan's rows that pass a predicate, as for a search's PreFilter.
// It uses the indexes that there are, and checks the other rows against the data.
// The cache is as in engine.ReaderOptions.
func (t *Table) Where(ctx context.Context, where scalar.Predicate, cache *archive.Cache) (*roaring64.Bitmap, error) {
	p, err := t.newPlanner(ctx, where, false)
	if err != nil {
		return nil, t.blame(err)
	}
	groups := p.possibleGroups()
	rows := roaring64.New()
	for _, g := range groups {
		g.addTo(rows)
	}
	visible, err := t.visibleRows(ctx)
	if err != nil {
		return nil, t.blame(err)
	}
	rows.And(visible)
	s := &selection{Table: t, filter: p.filter, groups: groups, indexUse: p.indexUse(groups), cache: cache}
	rows, err = s.passing(ctx, rows)
	return rows, t.blame(err)
}

func (t *Table) bind(where scalar.Predicate) (*predicate.Filter, error) {
	types := map[string]predicate.Type{}
	for _, f := range t.schema.Fields {
		types[f.Name] = predicate.TypeOf(f.Type.Name)
	}
	return predicate.Bind(predicate.Tree(where), types)
}

// columnOf returns the column of a condition that is bound to the table.
func (t *Table) columnOf(c *predicate.Condition) *tablefile.Field {
	column, _ := t.schema.Column(c.Column)
	return column
}

// A selection evaluates a filter for some groups of rows.
type selection struct {
	*Table
	indexUse
	filter *predicate.Filter
	groups []*rowGroup
	cache  *archive.Cache
}

// An answer is what the indexes say of a condition: which of the known rows meet it.
type answer struct{ known, meeting *roaring64.Bitmap }

// passing narrows the rows by all the indexes first, so that it reads the least data.
func (s *selection) passing(ctx context.Context, all *roaring64.Bitmap) (*roaring64.Bitmap, error) {
	if all.IsEmpty() {
		return all, nil
	}
	omitting := s.omitting(s.filter)
	answers := map[*predicate.Condition]answer{}
	ask := func(c *predicate.Condition, rows *roaring64.Bitmap) (meeting, unknown *roaring64.Bitmap, err error) {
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
	possible, err := s.filter.Select(all, func(c *predicate.Condition, rows *roaring64.Bitmap) (*roaring64.Bitmap, error) {
		meeting, unknown, err := ask(c, rows)
		if err == nil {
			meeting.Or(unknown)
		}
		return meeting, err
	})
	if err != nil {
		return nil, err
	}
	return s.filter.Select(possible, func(c *predicate.Condition, rows *roaring64.Bitmap) (*roaring64.Bitmap, error) {
		meeting, unknown, err := ask(c, rows)
		if err != nil || unknown.IsEmpty() {
			return meeting, err
		}
		return meeting, s.checkData(ctx, c, unknown, meeting)
	})
}

// checkData adds those of some rows that meet a condition.
func (s *selection) checkData(ctx context.Context, c *predicate.Condition, rows, meeting *roaring64.Bitmap) error {
	if c.Query != nil {
		return s.matchData(ctx, c, rows, meeting)
	}
	groups := s.groupsIn(span{int64(rows.Minimum()), int64(rows.Maximum())})
	var mu sync.Mutex
	return parallel.Each(ctx, len(groups), 2*runtime.GOMAXPROCS(0), func(ctx context.Context, i int) error {
		found, err := s.checkValues(ctx, c, groups[i].of(rows))
		mu.Lock()
		defer mu.Unlock()
		meeting.Or(found)
		return err
	})
}

func (s *selection) checkValues(ctx context.Context, c *predicate.Condition, rows *roaring64.Bitmap) (*roaring64.Bitmap, error) {
	found := roaring64.New()
	return found, s.scanScalars(ctx, s.columnOf(c), rows, func(ids []uint64, values []predicate.Value) error {
		n := 0
		for i := range values {
			if ids[n] = ids[i]; c.Holds(values[i]) {
				n++
			}
		}
		found.AddMany(ids[:n])
		return nil
	})
}
