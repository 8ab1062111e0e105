package paimon

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/idset"
	"github.com/tarn/tarn/internal/parallel"
	"github.com/tarn/tarn/internal/tablefile"
)

// deletions holds the deleted positions of the data files that have any.
type deletions map[*dataFile]*roaring64.Bitmap

// liveIn counts the rows of a file that are not deleted.
func (d deletions) liveIn(f *dataFile) int64 {
	if d[f] == nil {
		return f.Rows
	}
	return f.Rows - int64(d[f].GetCardinality())
}

func (t *Table) readDeletions(ctx context.Context) (deletions, error) {
	entries := slices.DeleteFunc(slices.Clone(t.indexes), func(e *tablefile.IndexEntry) bool { return len(e.Vectors) == 0 })
	if len(entries) == 0 {
		return nil, nil
	}
	type place struct {
		bucket bucket
		name   string
	}
	files := map[place]*dataFile{}
	for _, g := range t.groups {
		for _, f := range g.files {
			files[place{f.bucket, f.Name}] = f
		}
	}
	found := make([]deletions, len(entries))
	err := parallel.Each(ctx, len(entries), readsAtOnce, func(ctx context.Context, i int) (err error) {
		e := entries[i]
		found[i], err = readFile(ctx, t.indexLocation(e), 0, func(file []byte) (deletions, error) {
			return parseDeletions(file, e.Vectors, func(name string) *dataFile { return files[place{bucketOf(e), name}] })
		})
		return err
	})
	deleted := deletions{}
	for _, some := range found {
		maps.Copy(deleted, some)
	}
	return deleted, err
}

func parseDeletions(file []byte, vectors []tablefile.DeletionVector, named func(string) *dataFile) (deletions, error) {
	deleted := deletions{}
	for _, v := range vectors {
		f := named(v.DataFile)
		if f == nil {
			continue // a vector can outlive its file
		}
		positions, err := v.Positions(file, f.Rows)
		if err != nil {
			return nil, fmt.Errorf("the deletion vector of %s: %w", f.Name, err)
		}
		if !positions.IsEmpty() {
			deleted[f] = roaring64.Roaring32AsRoaring64(positions)
		}
	}
	return deleted, nil
}

// liveRows returns the ids of the rows that are in a file, and not deleted from it.
func (t *Table) liveRows(ctx context.Context) (*roaring64.Bitmap, error) {
	deleted, err := t.readDeletions(ctx)
	if err != nil {
		return nil, err
	}
	live, gone := roaring64.New(), roaring64.New()
	for _, g := range t.groups {
		g.addTo(live)
		for _, f := range g.files {
			if positions := deleted[f]; positions != nil {
				gone.Or(idset.Shift(positions, f.first))
			}
		}
	}
	live.AndNot(gone)
	return live, nil
}

// visibleRows returns the rows that a plain read by Paimon gives.
func (t *Table) visibleRows(ctx context.Context) (*roaring64.Bitmap, error) {
	if err := t.checkMerged(); err != nil {
		return nil, err
	}
	ids, err := t.liveRows(ctx)
	if err != nil || !t.schema.HasPrimaryKey() {
		return ids, err
	}
	for _, g := range t.groups {
		if g.files[0].Level == 0 {
			ids.RemoveRange(uint64(g.first), uint64(g.last)+1)
		}
	}
	return ids, nil
}

// checkMerged refuses a primary-key table in which a read would have to merge the versions of a key.
func (t *Table) checkMerged() error {
	if !t.schema.HasPrimaryKey() {
		return nil
	}
	marked := t.schema.Enabled(optionDeletionVectors)
	mergeOnRead := marked && t.schema.Enabled("deletion-vectors.merge-on-read")
	// Above level 0, a table that keeps the first row of each key has no other.
	unique := marked || strings.EqualFold(t.schema.Options["merge-engine"], "first-row")
	for _, g := range t.groups {
		if f := g.files[0]; !unique || f.Level == 0 && mergeOnRead || f.Level > 0 && f.Retractions > 0 {
			return tablefile.Unsupportedf("Tarn does not merge the versions of a key; set %s = true, and compact the table fully", optionDeletionVectors)
		}
	}
	return nil
}
