package paimon

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/storage"
)

// maxRowID is far above any table's, and keeps damaged counts from overflowing, or from
// asking for a bitmap that no memory holds.
const maxRowID = 1 << 40

// A span is the row ids from first to last, both included.
type span struct{ first, last int64 }

func (s span) rows() int64         { return s.last - s.first + 1 }
func (s span) holds(id int64) bool { return s.first <= id && id <= s.last }

func (s span) addTo(ids *roaring64.Bitmap) *roaring64.Bitmap {
	ids.AddRange(uint64(s.first), uint64(s.last)+1)
	return ids
}

func (s span) bitmap() *roaring64.Bitmap { return s.addTo(roaring64.New()) }

// A bucket is a folder of data files.
type bucket struct {
	partition *partition
	number    int
}

// A dataFile holds some columns of a span of rows.
type dataFile struct {
	fileMeta
	span
	bucket   bucket
	location string
	fields   []field // those that it holds, as its own schema has them
}

// sequenceOf says when a column that the file holds was last written.
func (f *dataFile) sequenceOf(column *field) int64 {
	if len(f.Sequences) != len(f.fields) {
		return f.Sequence
	}
	return f.Sequences[slices.IndexFunc(f.fields, func(own field) bool { return own.ID == column.ID })]
}

// A rowGroup is the files that share some rows, newest first. Without data evolution, it is
// always one file.
type rowGroup struct {
	span
	bucket bucket
	files  []*dataFile
}

// source returns the file that has a cell's current value, or nil if none was ever written.
func (g *rowGroup) source(column *field, id int64) *dataFile {
	for _, f := range g.files {
		if f.holds(id) && fieldWithID(f.fields, column.ID) != nil {
			return f
		}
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

// placeFiles gives the files of the chosen partitions their rows' ids, and groups them.
func (t *Table) placeFiles(ctx context.Context, entries []dataEntry, partitions *partitions) error {
	schemas := map[int64]*schema{t.schema.ID: t.schema}
	var files []*dataFile
	for _, e := range entries {
		partition, err := partitions.decode(e.Partition)
		if err != nil {
			return err
		}
		if !partition.chosen || e.File.Rows == 0 {
			continue
		}
		if id := e.File.SchemaID; schemas[id] == nil {
			if schemas[id], err = findSchema(ctx, t.location, id, false); err != nil {
				return err
			}
		}
		f := &dataFile{fileMeta: e.File, bucket: bucket{partition, e.Bucket}}
		if f.fields, err = f.writtenFields(schemas[f.SchemaID]); err != nil {
			return err
		}
		f.location = cmp.Or(externalLocation(f.ExternalPath), t.inBucket(f.bucket, f.Name))
		files = append(files, f)
	}
	if err := t.numberRows(files); err != nil {
		return err
	}

	slices.SortStableFunc(files, func(a, b *dataFile) int { return cmp.Compare(a.first, b.first) })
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

// numberRows sets the files' spans. Where Paimon has no ids, the order is that in which it
// breaks ties between equal scores.
func (t *Table) numberRows(files []*dataFile) error {
	slices.SortFunc(files, func(a, b *dataFile) int {
		return cmp.Or(strings.Compare(a.bucket.partition.key, b.bucket.partition.key), cmp.Compare(a.bucket.number, b.bucket.number), strings.Compare(a.Name, b.Name))
	})
	var next int64
	for _, f := range files {
		if t.HasRowIDs() {
			if f.FirstRowID == nil {
				return unsupportedf("%s was written without row ids; rewrite it with Paimon", f.Name)
			}
			next = *f.FirstRowID
		}
		if next < 0 || f.Rows < 0 || f.Rows > maxRowID-next {
			return fmt.Errorf("%s cannot have %d rows from id %d", f.Name, f.Rows, next)
		}
		f.span = span{next, next + f.Rows - 1}
		next += f.Rows
	}
	return nil
}

func (m *fileMeta) writtenFields(s *schema) (fields []field, err error) {
	if m.Columns == nil {
		return s.Fields, nil
	}
	for _, name := range m.Columns {
		if f, err := s.column(name); err == nil {
			fields = append(fields, *f)
		} else if !strings.HasPrefix(name, "_") { // as Paimon's own do, such as _ROW_ID
			return nil, unsupportedf("%s holds %q, which is not a whole column of its schema; compact the table with Paimon", m.Name, name)
		}
	}
	return fields, nil
}

// inBucket returns the location of a file in a bucket's folder.
func (t *Table) inBucket(b bucket, name string) string {
	name = b.partition.folder + "bucket-" + strconv.Itoa(b.number) + "/" + name
	switch folder := t.schema.Options["data-file.path-directory"]; {
	case folder == "":
		return t.path(name)
	case strings.HasPrefix(folder, "/") || strings.Contains(folder, ":/"):
		return storage.Join(externalLocation(folder), name)
	default:
		return t.path(strings.TrimSuffix(folder, "/"), name)
	}
}

// externalLocation turns one of Paimon's paths, in which "%" and "?" stand for themselves,
// into a location.
func externalLocation(path string) string {
	scheme, rest, isURL := strings.Cut(path, ":/")
	if !isURL {
		return path
	}
	var host string
	if hostAndPath, hasHost := strings.CutPrefix(rest, "/"); hasHost {
		host, rest, _ = strings.Cut(hostAndPath, "/")
	}
	return storage.Join(scheme+"://"+host+"/", rest)
}

// indexLocation finds an index file. Only those that belong to one bucket can be beside its data.
func (t *Table) indexLocation(e *indexEntry) string {
	switch {
	case e.ExternalPath != "":
		return externalLocation(e.ExternalPath)
	case t.schema.enabled("index-file-in-data-file-dir") && (e.Global == nil || t.schema.hasPrimaryKey()):
		return t.inBucket(bucket{e.partition, e.Bucket}, e.Name)
	}
	return t.path("index", e.Name)
}
