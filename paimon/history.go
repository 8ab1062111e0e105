package paimon

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// An indexHistory keeps the earlier snapshots that were read. One that has expired is nil.
type indexHistory map[int64]*Table

func (h indexHistory) at(ctx context.Context, t *Table, id int64) (*Table, error) {
	if _, read := h[id]; !read {
		then, err := Open(ctx, t.location, OpenOptions{Snapshot: id})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		h[id] = then
	}
	return h[id], nil
}

// rewrittenRows returns the rows of an index file whose column was written after it was read.
// Compacted files get the benefit of the doubt, unless the table lets a column that has an
// index be rewritten, which Paimon otherwise refuses.
func (t *Table) rewrittenRows(ctx context.Context, column *field, e *indexEntry, history indexHistory) (*roaring64.Bitmap, error) {
	suspicious := strings.EqualFold(t.schema.Options["global-index.column-update-action"], "IGNORE")
	return rewrites{history, column, e, suspicious}.find(ctx, t)
}

// rewrites finds the rewritten rows of an index file. A data file's sequence number usually
// tells. Where it cannot, the earlier snapshots do.
type rewrites struct {
	history indexHistory
	column  *field
	entry   *indexEntry
	// suspicious counts a compacted file as rewritten once the snapshots that could clear it
	// have expired.
	suspicious bool
}

func (r rewrites) find(ctx context.Context, t *Table) (*roaring64.Bitmap, error) {
	rows := roaring64.New()
	return rows, r.add(ctx, t, r.entry.Global.span(), rows)
}

func (r rewrites) add(ctx context.Context, t *Table, within span, rows *roaring64.Bitmap) error {
	scanned, known := r.entry.Global.scanned()
	for _, g := range t.groupsIn(within) {
		for _, f := range g.files {
			shared := span{max(f.first, within.first), min(f.last, within.last)}
			if shared.rows() < 1 || fieldWithID(f.fields, r.column.ID) == nil {
				continue
			}
			var then *Table
			var rewritten bool
			var err error
			switch written := f.sequenceOf(r.column); {
			case known && (written <= scanned || t.snapshot.ID <= scanned):
			case known && f.Source != sourceCompaction:
				rewritten = true
			case known:
				// A compacted file has the highest number of its inputs, which may be that of
				// rows appended beside these. The inputs themselves tell.
				if then, err = r.history.at(ctx, t, min(written, t.snapshot.ID-1)); then != nil {
					err = r.add(ctx, then, shared, rows)
				}
				rewritten = then == nil && r.suspicious
			case written > g.files[len(g.files)-1].Sequence:
				// With no record of its scan, an index is older if the table had it at the rewrite.
				then, err = r.history.at(ctx, t, written)
				rewritten = then != nil && slices.ContainsFunc(then.indexes, func(old indexEntry) bool { return old.Name == r.entry.Name })
			}
			if err != nil {
				return err
			}
			if rewritten {
				shared.addTo(rows)
			}
		}
	}
	return nil
}
