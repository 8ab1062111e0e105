package paimon

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// scanMarker starts the source metadata of a global index: a magic number and a version.
// The id of the snapshot that the index scanned follows.
const scanMarker = "DEIX\x00\x00\x00\x01"

func scanRecord(snapshot int64) []byte {
	return binary.BigEndian.AppendUint64([]byte(scanMarker), uint64(snapshot))
}

// scanned returns the snapshot whose rows the index holds. PyPaimon does not record it.
func (g *globalIndex) scanned() (snapshot int64, known bool) {
	id, marked := bytes.CutPrefix(g.Source, []byte(scanMarker))
	if !marked || len(id) != 8 {
		return 0, false
	}
	return int64(binary.BigEndian.Uint64(id)), true
}

func (g *globalIndex) span() span { return span{g.First, g.Last} }

// indexFiles returns the files of one index of a column, in the order of their rows.
func (t *Table) indexFiles(column *field, indexType string) (entries []*indexEntry) {
	for i, e := range t.indexes {
		if e.Global != nil && e.Global.FieldID == column.ID && e.Type == indexType {
			entries = append(entries, &t.indexes[i])
		}
	}
	slices.SortStableFunc(entries, func(a, b *indexEntry) int { return cmp.Compare(a.Global.First, b.Global.First) })
	return entries
}

// A coverage says for which rows some files of a global index can answer.
type coverage struct {
	current *roaring64.Bitmap // in a file's range, and unchanged since; some may be deleted
	stale   []*indexEntry     // the files that have rows whose column was rewritten
}

func (t *Table) coverageOf(ctx context.Context, column *field, entries []*indexEntry) (coverage, error) {
	c, rewritten := coverage{current: roaring64.New()}, roaring64.New()
	history := indexHistory{}
	for _, e := range entries {
		e.Global.span().addTo(c.current)
		rows, err := t.rewrittenRows(ctx, column, e, history)
		if err != nil {
			return c, err
		}
		if !rows.IsEmpty() {
			c.stale = append(c.stale, e)
			rewritten.Or(rows)
		}
	}
	c.current.AndNot(rewritten)
	return c, nil
}
