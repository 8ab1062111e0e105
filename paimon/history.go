package paimon

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"slices"

	"github.com/tarn/tarn/internal/scalarindex"
	"github.com/tarn/tarn/internal/tablefile"
)

// A history finds out what has happened to a column since an index file read it. Data files'
// sequence numbers usually tell. Where they cannot, the earlier snapshots do, for as long as
// those last. It serves one goroutine.
type history struct {
	*loader
	now         *Table
	pasts       map[int64]*past // nil for a snapshot that has expired
	firstWrites map[int64]int64
}

// A past is an earlier snapshot, of which each part is read when it is first needed.
type past struct {
	*tablefile.Snapshot
	manifests [][]tablefile.DataEntry
	indexes   map[string]bool
}

func (t *Table) history() *history {
	return &history{newLoader(t.location), t, map[int64]*past{}, map[int64]int64{}}
}

// changes is what a history finds for one index file.
type changes struct {
	column    *tablefile.Field
	index     *tablefile.IndexEntry
	rewritten []span
	unproven  bool
}

func (h *history) changesSince(ctx context.Context, column *tablefile.Field, e *tablefile.IndexEntry) (*changes, error) {
	c := &changes{column: column, index: e}
	err := h.checkType(ctx, c)
	if err == nil {
		err = h.checkRows(ctx, c, h.now, spanOf(e))
	}
	if errors.Is(err, fs.ErrNotExist) { // a snapshot that is needed has expired
		c.unproven, err = true, nil
	}
	return c, err
}

// checkType doubts an index that may hold what its column was in an earlier type.
func (h *history) checkType(ctx context.Context, c *changes) error {
	old, err := h.lastOutdatedSchema(ctx, c)
	scanned, known := c.index.Global.Scanned()
	if err != nil || old < 0 || h.firstWriteAfter(old) <= scanned {
		return err
	}
	// A change of schema makes no snapshot, so the one scanned may be older than the type that
	// was indexed. But Tarn commits an index only while its column has the type that it read.
	if next, err := h.past(ctx, scanned+1); err == nil && known && next.ByTarn() && next.SchemaID > old {
		if added, err := h.hadIndex(ctx, next.ID, c.index.Name); added || err != nil {
			return err
		}
	}
	then, err := h.past(ctx, scanned)
	c.unproven = err != nil || then.SchemaID <= old
	return err
}

// lastOutdatedSchema returns the last schema in which a column had another type, if any change
// of its type altered what an index holds of it. Otherwise it returns -1.
func (h *history) lastOutdatedSchema(ctx context.Context, c *changes) (int64, error) {
	keyed := slices.Contains(scalarKinds, scalarindex.Kind(c.index.Type))
	last, later := int64(-1), &c.column.Type
	for id := h.now.schema.ID - 1; id >= 0 && (keyed || c.index.Type == FullText); id-- {
		schema, err := h.schema(ctx, id)
		if err != nil {
			return 0, err
		}
		column := tablefile.FieldWithID(schema.Fields, c.column.ID)
		if column == nil {
			break
		}
		earlier := &column.Type
		if earlier.Name == later.Name {
			continue
		}
		last = max(last, id)
		if earlier.IsText() && (!later.IsText() || later.Resizes(earlier)) || !earlier.IsText() && keyed {
			return last, nil
		}
		later = earlier
	}
	return -1, nil
}

// firstWriteAfter returns the first snapshot that a data file shows to be past a schema.
func (h *history) firstWriteAfter(schema int64) int64 {
	first, found := h.firstWrites[schema]
	if found {
		return first
	}
	first = math.MaxInt64
	for _, g := range h.now.groups {
		for _, f := range g.files {
			if f.SchemaID > schema && !f.Compacted() {
				first = min(first, f.Sequence)
			}
		}
	}
	h.firstWrites[schema] = first
	return first
}

// checkRows looks at the files that give some rows their values, in the table as it is or was.
func (h *history) checkRows(ctx context.Context, c *changes, t *Table, within span) error {
	if scanned, known := c.index.Global.Scanned(); known && t.snapshot.ID <= scanned {
		return nil
	}
	for _, g := range t.groupsIn(within) {
		for left := g.shared(within); left.rows() > 0 && !c.unproven; {
			f, rows := g.source(c.column, left.first)
			if left.first = rows.last + 1; f == nil {
				continue
			}
			original := !f.Compacted() && f.Sequence == g.files[len(g.files)-1].Sequence
			if err := h.checkFile(ctx, c, f, original, rows.shared(within), t.snapshot.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkFile looks at some rows of a file that a snapshot has. An original file is the one that
// first held its rows.
func (h *history) checkFile(ctx context.Context, c *changes, f *dataFile, original bool, rows span, snapshot int64) (err error) {
	scanned, known := c.index.Global.Scanned()
	written := f.sequenceOf(c.column)
	newer := written > scanned
	if f.Compacted() { // It has the highest number of its inputs, so they were all there by then.
		written = min(written, snapshot-1)
	}
	if !known { // With no record of its scan, an index is the older if the table had it at the write.
		if original {
			return nil
		}
		newer, err = h.hadIndex(ctx, written, c.index.Name)
	}
	switch {
	case err != nil || !newer:
		return err
	case !f.Compacted():
		c.rewritten = append(c.rewritten, rows)
		return nil
	}
	// The number may be that of other columns, or of rows appended beside these. The inputs tell.
	then, err := h.part(ctx, written, rows)
	if err != nil {
		return err
	}
	if !then.hasAll(rows, f.bucket) { // they have been given new ids since
		c.unproven = true
		return nil
	}
	return h.checkRows(ctx, c, then, rows)
}

func (h *history) past(ctx context.Context, id int64) (*past, error) {
	if _, read := h.pasts[id]; !read {
		switch s, err := readSnapshot(ctx, h.table, id); {
		case err == nil:
			h.pasts[id] = &past{Snapshot: s}
		case errors.Is(err, fs.ErrNotExist):
			h.pasts[id] = nil
		default:
			return nil, err
		}
	}
	if h.pasts[id] == nil {
		return nil, fs.ErrNotExist
	}
	return h.pasts[id], nil
}

func (h *history) hadIndex(ctx context.Context, id int64, name string) (bool, error) {
	p, err := h.past(ctx, id)
	if err != nil {
		return false, err
	}
	if p.indexes == nil {
		entries, err := readIndexManifest(ctx, h.table, p.Snapshot)
		if err != nil {
			return false, err
		}
		p.indexes = map[string]bool{}
		for _, e := range entries {
			p.indexes[e.Name] = true
		}
	}
	return p.indexes[name], nil
}

// part returns an earlier snapshot with only the data files that hold some rows.
func (h *history) part(ctx context.Context, id int64, rows span) (*Table, error) {
	p, err := h.past(ctx, id)
	if err == nil && p.manifests == nil {
		p.manifests, err = h.manifests(ctx, p.Snapshot)
	}
	if err != nil {
		return nil, err
	}
	var entries []tablefile.DataEntry
	for _, manifest := range p.manifests {
		for i := range manifest {
			if f := &manifest[i].File; f.FirstRowID != nil && rows.shared(span{*f.FirstRowID, *f.FirstRowID + f.Rows - 1}).rows() > 0 {
				entries = append(entries, manifest[i])
			}
		}
	}
	then := &Table{location: h.table, snapshot: p.Snapshot, schema: h.now.schema}
	if then.partitions, err = newPartitions(then.schema, nil); err != nil {
		return nil, err
	}
	return then, then.arrange(ctx, h.loader, tablefile.LiveFiles([][]tablefile.DataEntry{entries}))
}
