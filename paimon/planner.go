package paimon

import (
	"context"
	"encoding/binary"
	"slices"
	"sort"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/scalar"
)

// A planner works out, from metadata alone, which rows may pass a filter and which indexes
// answer for them.
type planner struct {
	*Table
	filter   *scalar.Filter
	use      indexUse // with no rows or files yet
	omitting map[*scalar.Condition]bool
	about    map[subject][]*scalar.Condition
	indexes  map[subject][]*usableIndex
}

// A usableIndex is the files of one type that index one column, in the order of their rows.
type usableIndex struct {
	column *field
	files  []*indexEntry
	reach  []int64           // the last row of any file up to each
	stale  *roaring64.Bitmap // rows whose column was rewritten after a file scanned it
}

func (t *Table) newPlanner(where scalar.Predicate, fast bool) (*planner, error) {
	filter, err := t.bind(where)
	if err != nil {
		return nil, err
	}
	p := &planner{Table: t, filter: filter, about: map[subject][]*scalar.Condition{}, indexes: map[subject][]*usableIndex{}}
	p.use = indexUse{Fast: fast, Analyzers: map[string]map[string]string{}}
	for _, c := range filter.Conditions() {
		s := subjectOf(c)
		if p.about[s] = append(p.about[s], c); len(p.about[s]) > 1 {
			continue
		}
		column := t.columnOf(c)
		for _, kind := range []scalar.Kind{scalar.Bitmap, scalar.BTree, scalar.RangeBitmap} {
			if !s.Text && kind.Check(c.Type) == nil {
				p.addIndex(s, column, string(kind))
			}
		}
		if s.Text {
			p.addIndex(s, column, FullText)
			if p.use.Analyzers[s.Column], err = t.analyzerOptions(column); err != nil {
				return nil, err
			}
		}
		if len(p.indexes[s]) > 0 {
			p.use.Indexes = append(p.use.Indexes, columnIndex{subject: s, Several: len(p.indexes[s]) > 1})
		}
	}
	p.omitting = p.use.omitting(filter)
	return p, nil
}

func (p *planner) addIndex(s subject, column *field, indexType string) {
	x := &usableIndex{column: column, stale: roaring64.New()}
	var reach int64
	for _, e := range p.indexFiles(column, indexType) {
		if p.HasRowIDs() && len(e.Global.ExtraFields) == 0 { // an index of several columns has other keys
			reach = max(reach, e.Global.Last)
			x.files, x.reach = append(x.files, e), append(x.reach, reach)
		}
	}
	if len(x.files) > 0 {
		p.indexes[s] = append(p.indexes[s], x)
	}
}

// possibleGroups returns the groups that metadata does not rule out.
func (p *planner) possibleGroups(ctx context.Context) (groups []*rowGroup, err error) {
	history := indexHistory{}
	for _, indexes := range p.indexes {
		for _, x := range indexes {
			for _, e := range x.files {
				rows, err := p.rewrittenRows(ctx, x.column, e, history)
				if err != nil {
					return nil, err
				}
				x.stale.Or(rows)
			}
		}
	}
	for _, g := range p.groups {
		if p.filter.Holds(func(c *scalar.Condition) bool { return !c.Empty() && p.valuesMayMeet(g, c) && p.indexesMayMeet(g, c) }) {
			groups = append(groups, g)
		}
	}
	return groups, nil
}

// coverage returns the rows of a group that an index answers for, and its files for them.
func (x *usableIndex) coverage(g *rowGroup) (covered []span, rows int64, files []*indexEntry) {
	retyped := slices.ContainsFunc(g.files, func(f *dataFile) bool {
		written := fieldWithID(f.fields, x.column.ID)
		return written != nil && written.Type.name != x.column.Type.name && !written.Type.isText()
	})
	if retyped || !x.stale.IsEmpty() && x.stale.Intersects(g.bitmap()) {
		return nil, 0, nil
	}
	next := g.first
	for _, e := range x.files[sort.Search(len(x.reach), func(i int) bool { return x.reach[i] >= g.first }):] {
		if e.Global.First > g.last {
			break
		}
		files = append(files, e)
		if s := (span{max(next, e.Global.First), min(g.last, e.Global.Last)}); s.rows() > 0 {
			covered, rows, next = append(covered, s), rows+s.rows(), s.last+1
		}
	}
	return covered, rows, files
}

// bestCoverage is the coverage of whichever index of a subject has most of a group.
func (p *planner) bestCoverage(s subject, g *rowGroup) (covered []span, most int64, files []*indexEntry) {
	for _, x := range p.indexes[s] {
		if spans, rows, own := x.coverage(g); rows > most {
			covered, most, files = spans, rows, own
		}
	}
	return covered, most, files
}

func (p *planner) indexesMayMeet(g *rowGroup, c *scalar.Condition) bool {
	_, rows, files := p.bestCoverage(subjectOf(c), g)
	return rows < g.rows() && !p.omitting[c] || slices.ContainsFunc(files, func(e *indexEntry) bool { return keysMayMeet(e, c) })
}

// indexUse chooses the indexes for some groups. Of a column's, it takes the one that covers most.
func (p *planner) indexUse(groups []*rowGroup) indexUse {
	use := p.use
	use.Indexes = slices.Clone(use.Indexes)
	for i, chosen := range p.use.Indexes {
		var most int64
		for _, x := range p.indexes[chosen.subject] {
			if candidate, rows := p.useOf(x, chosen.subject, groups); rows > most {
				use.Indexes[i], most = candidate, rows
			}
		}
	}
	return use
}

func (p *planner) useOf(x *usableIndex, s subject, groups []*rowGroup) (use columnIndex, total int64) {
	use.subject, use.Several = s, len(p.indexes[s]) > 1
	seen := map[*indexEntry]bool{}
	for _, g := range groups {
		covered, rows, files := x.coverage(g)
		total += rows
		for _, c := range covered {
			if n := len(use.Covered) - 1; n >= 0 && use.Covered[n][1]+1 == c.first {
				use.Covered[n][1] = c.last
			} else {
				use.Covered = append(use.Covered, [2]int64{c.first, c.last})
			}
		}
		for _, e := range files {
			if !seen[e] && slices.ContainsFunc(p.about[s], func(c *scalar.Condition) bool { return keysMayMeet(e, c) }) {
				use.Files = append(use.Files, *e)
			}
			seen[e] = true
		}
	}
	return use, total
}

// valuesMayMeet is false if a group's partition or statistics rule a condition out.
func (p *planner) valuesMayMeet(g *rowGroup, c *scalar.Condition) bool {
	column := p.columnOf(c)
	if at := slices.Index(p.schema.PartitionKeys, c.Column); at >= 0 {
		v, known := binaryRow(g.bucket.partition.key).value(at, column, c.Type)
		return !known || c.MayHold(scalar.Bounds{Min: v, Max: v})
	}
	f, written := g.soleSource(column)
	if f == nil || column.Type.is("TIMESTAMP") { // some writers round their statistics
		return true
	}
	names := f.StatsColumns
	if names == nil {
		for _, own := range f.fields {
			names = append(names, own.Name)
		}
	}
	at := slices.Index(names, written.Name)
	if at < 0 || len(f.Stats.Nulls) != len(names) || len(f.Stats.Min) < 4 || int(binary.BigEndian.Uint32(f.Stats.Min)) != len(names) {
		return true
	}
	lowest, hasLowest := binaryRow(f.Stats.Min).value(at, column, c.Type)
	highest, hasHighest := binaryRow(f.Stats.Max).value(at, column, c.Type)
	nulls := f.Stats.Nulls[at]
	return !hasLowest || !hasHighest || c.MayHold(scalar.Bounds{Min: lowest, Max: highest, HasNulls: nulls == nil || *nulls != 0})
}

// value returns a field, unless it is null, empty, or of a type that a binaryRow does not give.
func (r binaryRow) value(i int, column *field, t scalar.Type) (v scalar.Value, known bool) {
	text, _, err := r.text(i, &column.Type)
	if err == nil {
		v, err = t.Parse(text)
	}
	return v, err == nil && text != ""
}
