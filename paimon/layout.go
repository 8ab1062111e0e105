package paimon

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/idset"
	"github.com/tarn/tarn/internal/tablefile"
)

// A span is the row ids from first to last, both included.
type span struct{ first, last int64 }

func spanOf(e *tablefile.IndexEntry) span { return span{e.Global.First, e.Global.Last} }

func (s span) rows() int64         { return s.last - s.first + 1 }
func (s span) holds(id int64) bool { return s.first <= id && id <= s.last }

// shared has no rows, or fewer, if the spans do not meet.
func (s span) shared(other span) span {
	return span{max(s.first, other.first), min(s.last, other.last)}
}

func (s span) addTo(ids *roaring64.Bitmap) *roaring64.Bitmap {
	ids.AddRange(uint64(s.first), uint64(s.last)+1)
	return ids
}

func (s span) bitmap() *roaring64.Bitmap { return s.addTo(roaring64.New()) }

// of returns those of some ids that lie in the span. It may be the same bitmap, so do not change it.
func (s span) of(ids *roaring64.Bitmap) *roaring64.Bitmap { return idset.Clip(ids, s.first, s.last) }

// appendWithout appends the parts of the span that lie in none of some others, which rise and
// do not overlap.
func (s span) appendWithout(parts, others []span) []span {
	others = others[sort.Search(len(others), func(i int) bool { return others[i].last >= s.first }):]
	for ; len(others) > 0 && others[0].first <= s.last; others = others[1:] {
		if others[0].first > s.first {
			parts = append(parts, span{s.first, others[0].first - 1})
		}
		s.first = others[0].last + 1
	}
	if s.rows() > 0 {
		parts = append(parts, s)
	}
	return parts
}

// joinSpans sorts some spans, and makes one of those that overlap.
func joinSpans(spans []span) (joined []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	for _, s := range spans {
		if n := len(joined) - 1; n >= 0 && s.first <= joined[n].last {
			joined[n].last = max(joined[n].last, s.last)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// A dataFile holds some columns of a span of rows.
type dataFile struct {
	*tablefile.FileMeta
	span
	bucket bucket
	fields []tablefile.Field // those that it holds, as its own schema has them
}

// written returns a column as the file has it, or nil.
func (f *dataFile) written(column *tablefile.Field) *tablefile.Field {
	return tablefile.FieldWithID(f.fields, column.ID)
}

// sequenceOf says when a column that the file holds was last written.
func (f *dataFile) sequenceOf(column *tablefile.Field) int64 {
	if len(f.Sequences) != len(f.fields) {
		return f.Sequence
	}
	return f.Sequences[slices.IndexFunc(f.fields, func(own tablefile.Field) bool { return own.ID == column.ID })]
}

// A rowGroup is the files that share some rows, newest first. Without data evolution, it is
// always one file.
type rowGroup struct {
	span
	bucket bucket
	files  []*dataFile
}

// source returns the file that has a cell's current value, or nil if none was ever written,
// and the rows from that one on for which the same is true.
func (g *rowGroup) source(column *tablefile.Field, id int64) (*dataFile, span) {
	rows := span{id, g.last}
	for _, f := range g.files {
		switch {
		case f.last < id || f.written(column) == nil:
		case f.first > id:
			rows.last = min(rows.last, f.first-1)
		default:
			return f, rows.shared(f.span)
		}
	}
	return nil, rows
}

// soleSource returns the file that has a column for all of a group, if that is in its present type.
func (g *rowGroup) soleSource(column *tablefile.Field) *dataFile {
	if f, rows := g.source(column, g.first); f != nil && rows == g.span && f.written(column).Type.Name == column.Type.Name {
		return f
	}
	return nil
}

// groupOf returns the group that holds an id, or nil.
func (t *Table) groupOf(id int64) *rowGroup {
	if groups := t.groupsIn(span{id, id}); len(groups) > 0 {
		return groups[0]
	}
	return nil
}

// groupsIn returns the groups that hold any id of a span.
func (t *Table) groupsIn(s span) []*rowGroup {
	from := sort.Search(len(t.groups), func(i int) bool { return t.groups[i].last >= s.first })
	to := sort.Search(len(t.groups), func(i int) bool { return t.groups[i].first > s.last })
	return t.groups[from:to]
}

// addRows adds the ids of a span that some file holds.
func (t *Table) addRows(ids *roaring64.Bitmap, s span) {
	for _, g := range t.groupsIn(s) {
		g.shared(s).addTo(ids)
	}
}

// hasAll reports whether one bucket holds every id of a span.
func (t *Table) hasAll(s span, b bucket) bool {
	var present int64
	for _, g := range t.groupsIn(s) {
		if g.bucket == b {
			present += g.shared(s).rows()
		}
	}
	return present == s.rows()
}

// arrange takes in the index files and data files of the chosen partitions.
func (t *Table) arrange(ctx context.Context, l *loader, entries []*tablefile.DataEntry) error {
	for i, e := range t.everyIndex {
		if chosen, err := t.partitions.add(e.Partition); err != nil {
			return fmt.Errorf("the index file %s: %w", e.Name, err)
		} else if chosen {
			t.indexes = append(t.indexes, &t.everyIndex[i])
		}
	}
	for _, e := range t.indexes {
		if !t.isBesideData(e) {
			continue
		}
		if err := t.findFolder(ctx, bucketOf(e), e.Name); err != nil {
			return err
		}
	}
	var files []*dataFile
	for _, e := range entries {
		if chosen, err := t.partitions.add(e.Partition); err != nil {
			return fmt.Errorf("the data file %s: %w", e.File.Name, err)
		} else if !chosen || e.File.Rows == 0 {
			continue
		}
		f := &dataFile{FileMeta: &e.File, bucket: bucket{string(e.Partition), e.Bucket}}
		schema, err := l.schema(ctx, f.SchemaID)
		if err != nil {
			return err
		}
		if f.fields, err = f.Fields(schema); err != nil {
			return err
		}
		if err := t.findFolder(ctx, f.bucket, f.Name); err != nil {
			return err
		}
		files = append(files, f)
	}
	if err := t.numberRows(files); err != nil {
		return err
	}
	return t.groupFiles(files)
}

// numberRows sets the files' spans, and sorts the files by them. Where Paimon has no ids, the
// order is that in which it breaks ties between equal scores.
func (t *Table) numberRows(files []*dataFile) error {
	if t.HasRowIDs() {
		for _, f := range files {
			if f.FirstRowID == nil {
				return tablefile.Unsupportedf("%s was written without row ids; rewrite it with Paimon", f.Name)
			}
			f.span = span{*f.FirstRowID, *f.FirstRowID + f.Rows - 1}
		}
		slices.SortFunc(files, func(a, b *dataFile) int {
			if a.first != b.first {
				return cmp.Compare(a.first, b.first)
			}
			return strings.Compare(a.Name, b.Name)
		})
		return nil
	}
	slices.SortFunc(files, func(a, b *dataFile) int {
		return cmp.Or(strings.Compare(a.bucket.partition, b.bucket.partition), cmp.Compare(a.bucket.number, b.bucket.number), strings.Compare(a.Name, b.Name))
	})
	var next int64
	for _, f := range files {
		if f.span, next = (span{next, next + f.Rows - 1}), next+f.Rows; next > tablefile.MaxRowID {
			return fmt.Errorf("its files cannot have more than %d rows", int64(tablefile.MaxRowID))
		}
	}
	return nil
}

func (t *Table) groupFiles(files []*dataFile) error {
	var g *rowGroup
	for _, f := range files {
		if g == nil || f.first > g.last {
			g = &rowGroup{span: f.span, bucket: f.bucket}
			t.groups = append(t.groups, g)
		}
		if f.bucket != g.bucket {
			return fmt.Errorf("%s and %s are in different partitions, but share row ids", g.files[0].Name, f.Name)
		}
		g.last, g.files = max(g.last, f.last), append(g.files, f)
	}
	for _, g := range t.groups {
		slices.SortStableFunc(g.files, func(a, b *dataFile) int { return cmp.Compare(b.Sequence, a.Sequence) })
	}
	return nil
}
