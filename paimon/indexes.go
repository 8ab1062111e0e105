package paimon

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/tablefile"
)

// An Index describes the files of one type that index one column.
type Index struct {
	Column string `json:"column"`
	Type   string `json:"type"`
	Files  int    `json:"files"`
	Bytes  int64  `json:"bytes"`
	// Rows that are not deleted are either Indexed or Unindexed. Those whose column was
	// rewritten after the index scanned it, or may have been, are Unindexed.
	Indexed   int64 `json:"indexed_rows"`
	Unindexed int64 `json:"unindexed_rows"`
	// Options are those that the first file records, if it is a type that records them.
	Options map[string]string `json:"options"`
}

// Indexes lists the indexes of every type, by column and then by type.
func (t *Table) Indexes(ctx context.Context) ([]Index, error) {
	live, err := t.liveRows(ctx)
	if err != nil {
		return nil, t.blame(err)
	}
	var types []string
	for _, e := range t.indexes {
		types = append(types, e.Type)
	}
	slices.Sort(types)
	types = slices.Compact(types)

	var indexes []Index
	history := t.history()
	for _, column := range t.schema.Fields {
		for _, indexType := range types {
			entries := t.indexFiles(&column, indexType)
			if len(entries) == 0 {
				continue
			}
			covered, err := t.coveredRows(ctx, history, &column, entries)
			if err != nil {
				return nil, t.blame(err)
			}
			index := Index{Column: column.Name, Type: indexType, Files: len(entries), Indexed: int64(live.AndCardinality(covered))}
			index.Unindexed = int64(live.GetCardinality()) - index.Indexed
			for _, e := range entries {
				index.Bytes += e.Size
			}
			if json.Unmarshal(entries[0].Global.Meta, &index.Options) != nil {
				index.Options = nil // other types keep other things there, such as their first and last keys
			}
			indexes = append(indexes, index)
		}
	}
	return indexes, nil
}

func (t *Table) coveredRows(ctx context.Context, h *history, column *tablefile.Field, entries []*tablefile.IndexEntry) (*roaring64.Bitmap, error) {
	if !t.schema.HasPrimaryKey() {
		covered, err := h.validity(ctx, column, entries)
		if err != nil {
			return nil, err
		}
		return t.currentRows(covered), nil
	}
	levels, err := t.indexedLevels(entries)
	covered := roaring64.New()
	for _, l := range levels {
		for _, f := range l.files {
			f.addTo(covered)
		}
	}
	return covered, err
}
