package paimon

import (
	"cmp"
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/tablefile"
)

// Coverage says what the searches of a TextIndex or a VectorIndex cover.
type Coverage struct {
	Column string
	Files  int // of the index, the temporary ones included
	// Unsearched counts the rows that no search will find, because no index covers them. In a
	// primary-key table those are the versions of keys that are waiting for a compaction.
	Unsearched int64
	// Reindexed counts the rows that had to be indexed again in memory, whatever the mode, because
	// their column may have been rewritten in snapshots that have expired. CreateIndex ends that.
	Reindexed int64
}

// indexFiles returns the files of one index of a column, in the order of their rows.
func (t *Table) indexFiles(column *tablefile.Field, indexType string) (entries []*tablefile.IndexEntry) {
	for _, e := range t.indexes {
		if e.Type == indexType && indexesColumn(e, column) {
			entries = append(entries, e)
		}
	}
	slices.SortStableFunc(entries, func(a, b *tablefile.IndexEntry) int { return cmp.Compare(a.Global.First, b.Global.First) })
	return entries
}

// findIndex returns the first file that fits, in the chosen partitions if it can, or nil.
func (t *Table) findIndex(fits func(*tablefile.IndexEntry) bool) *tablefile.IndexEntry {
	if i := slices.IndexFunc(t.indexes, fits); i >= 0 {
		return t.indexes[i]
	}
	for i := range t.everyIndex {
		if fits(&t.everyIndex[i]) {
			return &t.everyIndex[i]
		}
	}
	return nil
}

func indexesColumn(e *tablefile.IndexEntry, column *tablefile.Field) bool {
	return e.Global != nil && e.Global.FieldID == column.ID
}

// A validity says how far some files of a global index still hold their column's values.
type validity struct {
	// usable has the files that answer for all their rows but the rewritten ones.
	usable    []*tablefile.IndexEntry
	rewritten []span // rising, and apart
	// unproven has the other files. Any of their rows may have changed, and the snapshots that
	// would tell have expired. Since Paimon would find those rows, every mode reads them.
	unproven []*tablefile.IndexEntry
	// outdated has the files that are unproven, or have rewritten rows.
	outdated map[*tablefile.IndexEntry]bool
}

func (h *history) validity(ctx context.Context, column *tablefile.Field, entries []*tablefile.IndexEntry) (*validity, error) {
	c := &validity{outdated: map[*tablefile.IndexEntry]bool{}}
	for _, e := range entries {
		found, err := h.changesSince(ctx, column, e)
		switch {
		case err != nil:
			return nil, err
		case found.unproven:
			c.unproven, c.outdated[e] = append(c.unproven, e), true
		case len(found.rewritten) > 0:
			c.rewritten = append(c.rewritten, found.rewritten...)
			c.usable, c.outdated[e] = append(c.usable, e), true
		default:
			c.usable = append(c.usable, e)
		}
	}
	c.rewritten = joinSpans(c.rewritten)
	return c, nil
}

// A division sorts the rows that are not deleted by how a search finds them.
type division struct {
	*validity
	indexed   *roaring64.Bitmap
	doubtful  *roaring64.Bitmap // those of the unproven files
	unindexed *roaring64.Bitmap
}

func (t *Table) divide(ctx context.Context, column *tablefile.Field, entries []*tablefile.IndexEntry) (d division, err error) {
	if d.unindexed, err = t.liveRows(ctx); err != nil {
		return d, err
	}
	if d.validity, err = t.history().validity(ctx, column, entries); err != nil {
		return d, err
	}
	d.indexed, d.doubtful = t.currentRows(d.validity), t.rowsOf(d.unproven)
	for _, rows := range []*roaring64.Bitmap{d.indexed, d.doubtful} {
		rows.And(d.unindexed)
		d.unindexed.AndNot(rows)
	}
	return d, nil
}

// currentRows returns the rows that the usable files answer for. Some may be deleted.
func (t *Table) currentRows(c *validity) *roaring64.Bitmap {
	rows := roaring64.New()
	for _, e := range c.usable {
		for _, s := range spanOf(e).appendWithout(nil, c.rewritten) {
			t.addRows(rows, s)
		}
	}
	return rows
}

func (t *Table) rowsOf(entries []*tablefile.IndexEntry) *roaring64.Bitmap {
	rows := roaring64.New()
	for _, e := range entries {
		t.addRows(rows, spanOf(e))
	}
	return rows
}
