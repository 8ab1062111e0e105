package paimon

import (
	"context"
	"slices"
	"sort"

	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/scalarindex"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/scalar"
)

// scalarKinds are the types of index that answer a condition on values. Of two that cover
// as many rows, the earlier is used.
var scalarKinds = []scalarindex.Kind{scalarindex.Bitmap, scalarindex.BTree, scalarindex.RangeBitmap}

// A planner works out, from metadata alone, which rows may pass a filter and which indexes
// answer for them.
type planner struct {
	*Table
	filter   *predicate.Filter
	use      indexUse // with no rows or files yet
	omitting map[*predicate.Condition]bool
	about    map[subject][]*predicate.Condition
	indexes  map[subject][]*usableIndex
}

// A usableIndex is the files of one type that index one column, in the order of their rows.
type usableIndex struct {
	*validity
	reach []int64 // the last row of any usable file up to each
}

func (t *Table) newPlanner(ctx context.Context, where scalar.Predicate, fast bool) (*planner, error) {
	filter, err := t.bind(where)
	if err != nil {
		return nil, err
	}
	p := &planner{Table: t, filter: filter, about: map[subject][]*predicate.Condition{}, indexes: map[subject][]*usableIndex{}}
	p.use = indexUse{Fast: fast, Analyzers: map[string]map[string]string{}}
	history := t.history()
	for _, c := range filter.Conditions() {
		s := subjectOf(c)
		if p.about[s] = append(p.about[s], c); len(p.about[s]) == 1 {
			if err := p.addSubject(ctx, history, c); err != nil {
				return nil, err
			}
		}
	}
	p.omitting = p.use.omitting(filter)
	return p, nil
}

// addSubject finds the indexes that can answer a condition.
func (p *planner) addSubject(ctx context.Context, h *history, c *predicate.Condition) (err error) {
	s, column := subjectOf(c), p.columnOf(c)
	var types []string
	for _, kind := range scalarKinds {
		if kind.Check(c.Type) == nil {
			types = append(types, string(kind))
		}
	}
	if s.Text {
		types = []string{FullText}
		if p.use.Analyzers[s.Column], err = p.analyzerOptions(column); err != nil {
			return err
		}
	}
	for _, indexType := range types {
		// An index of several columns has other keys.
		files := slices.DeleteFunc(p.indexFiles(column, indexType), func(e *tablefile.IndexEntry) bool { return len(e.Global.ExtraFields) > 0 })
		if len(files) == 0 || !p.HasRowIDs() {
			continue
		}
		covered, err := h.validity(ctx, column, files)
		if err != nil {
			return err
		}
		p.indexes[s] = append(p.indexes[s], newUsableIndex(covered))
	}
	if all := p.indexes[s]; len(all) > 0 {
		p.use.Indexes = append(p.use.Indexes, columnIndex{subject: s, Exhaustive: len(all) > 1 || len(all[0].unproven) > 0})
	}
	return nil
}

func newUsableIndex(c *validity) *usableIndex {
	x, reach := &usableIndex{validity: c}, int64(0)
	for _, e := range c.usable {
		reach = max(reach, e.Global.Last)
		x.reach = append(x.reach, reach)
	}
	return x
}

// possibleGroups returns the groups that metadata does not rule out.
func (p *planner) possibleGroups() (groups []*rowGroup) {
	for _, g := range p.groups {
		if p.filter.Holds(func(c *predicate.Condition) bool {
			return !c.Empty() && p.valuesMayMeet(g, c) && p.indexesMayMeet(g, c)
		}) {
			groups = append(groups, g)
		}
	}
	return groups
}

// partOf returns the rows of a group that an index answers for, and its files for them.
func (x *usableIndex) partOf(g *rowGroup) (covered []span, rows int64, files []*tablefile.IndexEntry) {
	next := g.first
	for _, e := range x.usable[sort.Search(len(x.reach), func(i int) bool { return x.reach[i] >= g.first }):] {
		if e.Global.First > g.last {
			break
		}
		files = append(files, e)
		if s := spanOf(e).shared(span{next, g.last}); s.rows() > 0 {
			covered, next = s.appendWithout(covered, x.rewritten), s.last+1
		}
	}
	for _, s := range covered {
		rows += s.rows()
	}
	if rows == 0 {
		return nil, 0, nil
	}
	return covered, rows, files
}

// indexesMayMeet asks whichever index of a subject has most of a group.
func (p *planner) indexesMayMeet(g *rowGroup, c *predicate.Condition) bool {
	var most int64
	var files []*tablefile.IndexEntry
	for _, x := range p.indexes[subjectOf(c)] {
		if _, rows, own := x.partOf(g); rows > most {
			most, files = rows, own
		}
	}
	return most < g.rows() && !p.omitting[c] || slices.ContainsFunc(files, func(e *tablefile.IndexEntry) bool { return keysMayMeet(e, c) })
}

// indexUse chooses the indexes for some groups. Of a column's, it takes the one that covers most.
func (p *planner) indexUse(groups []*rowGroup) indexUse {
	use := p.use
	use.Indexes = slices.Clone(use.Indexes)
	for i, chosen := range p.use.Indexes {
		var most int64
		for _, x := range p.indexes[chosen.subject] {
			if candidate, rows := p.useOf(x, chosen, groups); rows > most {
				use.Indexes[i], most = candidate, rows
			}
		}
	}
	return use
}

// useOf fills in the rows and files of an index, and counts the rows.
func (p *planner) useOf(x *usableIndex, use columnIndex, groups []*rowGroup) (_ columnIndex, total int64) {
	seen := map[*tablefile.IndexEntry]bool{}
	for _, g := range groups {
		covered, rows, files := x.partOf(g)
		total += rows
		for _, c := range covered {
			if n := len(use.Covered) - 1; n >= 0 && use.Covered[n][1]+1 == c.first {
				use.Covered[n][1] = c.last
			} else {
				use.Covered = append(use.Covered, [2]int64{c.first, c.last})
			}
		}
		for _, e := range files {
			if !seen[e] && slices.ContainsFunc(p.about[use.subject], func(c *predicate.Condition) bool { return keysMayMeet(e, c) }) {
				use.Files = append(use.Files, *e)
			}
			seen[e] = true
		}
	}
	return use, total
}

// valuesMayMeet is false if a group's partition or statistics rule a condition out.
func (p *planner) valuesMayMeet(g *rowGroup, c *predicate.Condition) bool {
	column := p.columnOf(c)
	if key := p.partitions.keyOf(g, column); key != nil {
		return c.Query != nil || c.Holds(key.Scalar)
	}
	f := g.soleSource(column)
	if f == nil || column.Type.Is("TIMESTAMP") { // some writers round their statistics
		return true
	}
	names := f.StatsColumns
	if names == nil {
		for _, own := range f.fields {
			names = append(names, own.Name)
		}
	}
	at := slices.Index(names, f.written(column).Name)
	if at < 0 || len(f.Stats.Nulls) != len(names) || f.Stats.Min.Fields() != len(names) {
		return true
	}
	// A bound that is null, empty or unreadable has no text, and rules nothing out.
	lowest, _ := f.Stats.Min.Field(at, &column.Type)
	highest, _ := f.Stats.Max.Field(at, &column.Type)
	nulls := f.Stats.Nulls[at]
	return lowest.Cell.Text == "" || highest.Cell.Text == "" || c.MayHold(predicate.Bounds{Min: lowest.Scalar, Max: highest.Scalar, HasNulls: nulls == nil || *nulls != 0})
}
