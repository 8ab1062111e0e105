package paimon

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/storage"
	"github.com/tarn/tarn/vector"
)

// VectorOptions say which column to search for near vectors, and how.
type VectorOptions struct {
	// Column may be empty if the table has only one column of vectors.
	Column string
	// Mode, if empty, is the table's vector-index.search-mode, or else its
	// global-index.search-mode, or else Fast. The others score the unindexed rows exactly.
	Mode Mode
	// Cache is as in vector.ReaderOptions.
	Cache *archive.Cache
}

// A VectorIndex searches one column of a data-evolution table.
type VectorIndex struct {
	table      *Table
	column     *field
	cache      *archive.Cache
	entries    []*indexEntry
	indexed    *roaring64.Bitmap // the live rows that the entries can answer for
	rest       *vector.Reader    // of the other rows, if they are searched
	unsearched int64
}

// Vector prepares the search of a column. It reads the deletion vectors and, unless the mode
// is Fast, the rows that no index covers, which stay in memory.
func (t *Table) Vector(ctx context.Context, opts VectorOptions) (*VectorIndex, error) {
	x := &VectorIndex{table: t, cache: opts.Cache}
	if err := x.load(ctx, opts); err != nil {
		return nil, t.blame(err)
	}
	return x, nil
}

func (x *VectorIndex) load(ctx context.Context, opts VectorOptions) (err error) {
	t := x.table
	mode, err := t.searchMode(opts.Mode, "vector-index", Fast)
	if err != nil {
		return err
	}
	if !t.HasRowIDs() {
		return unsupportedf("Tarn searches vectors only in a data-evolution table")
	}
	if x.column, err = t.schema.vectorColumn(opts.Column); err != nil {
		return err
	}
	kind, err := t.vectorType(x.column)
	if err != nil {
		return err
	}
	x.entries = t.indexFiles(x.column, string(kind))
	live, err := t.liveRows(ctx)
	if err != nil {
		return err
	}
	covered, err := t.coverageOf(ctx, x.column, x.entries)
	if err != nil {
		return err
	}
	x.indexed = roaring64.And(live, covered.current)
	rest := roaring64.AndNot(live, covered.current)
	if mode == Fast || rest.IsEmpty() {
		x.unsearched = int64(rest.GetCardinality())
		return nil
	}
	return x.indexInMemory(ctx, kind, rest)
}

func (f *field) holdsVectors() bool {
	return f.Type.is("ARRAY", "VECTOR") && f.Type.Element != nil && f.Type.Element.is("FLOAT")
}

func (s *schema) vectorColumn(name string) (*field, error) {
	if name == "" {
		all := slices.DeleteFunc(slices.Clone(s.Fields), func(f field) bool { return !f.holdsVectors() })
		if len(all) != 1 {
			return nil, fmt.Errorf("name the column of vectors: %d have the type ARRAY or VECTOR of FLOAT", len(all))
		}
		name = all[0].Name
	}
	f, err := s.column(name)
	if err == nil && !f.holdsVectors() {
		return nil, fmt.Errorf("the column %q has the type %s, and vector search needs ARRAY or VECTOR of FLOAT", name, f.Type.name)
	}
	return f, err
}

// vectorType returns the type of a column's index, or Flat if it has none.
func (t *Table) vectorType(column *field) (kind vector.Type, err error) {
	for _, e := range t.everyIndex {
		if e.Global == nil || e.Global.FieldID != column.ID {
			continue
		}
		other := vector.Type(e.Type)
		switch unknown := other.Check(); {
		case unknown != nil:
			err = unknown
		case kind != "" && kind != other:
			return "", fmt.Errorf("the column %q has both an %s and an %s index; drop one", column.Name, kind, other)
		default:
			kind = other
		}
	}
	if kind != "" {
		return kind, nil
	}
	return vector.Flat, err
}

// withVectors opens an index file for the length of a call.
func (t *Table) withVectors(ctx context.Context, e *indexEntry, cache *archive.Cache, use func(*vector.Reader) error) error {
	location := t.indexLocation(e)
	file, err := storage.Open(ctx, location)
	if err != nil {
		return err
	}
	defer file.Close()
	r, err := vector.Open(ctx, file, e.Size, vector.ReaderOptions{Cache: cache, Name: location})
	if err == nil {
		err = use(r)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", storage.Redact(location), err)
	}
	return nil
}

func (x *VectorIndex) indexInMemory(ctx context.Context, kind vector.Type, rows *roaring64.Bitmap) error {
	opts, err := x.table.vectorOptions(ctx, x.column, kind, nil)
	if err != nil {
		return err
	}
	w, err := vector.NewWriter(ctx, vector.WriterOptions{Metric: opts.Metric, Dimension: opts.Dimension, Lists: 1})
	if err != nil {
		return err
	}
	if err := x.table.scanVectors(ctx, x.column, rows, w.Add); err != nil {
		return err
	}
	var file bytes.Buffer
	size, err := w.WriteTo(&file)
	if errors.Is(err, vector.ErrEmpty) {
		return nil
	} else if err == nil {
		x.rest, err = vector.Open(ctx, bytes.NewReader(file.Bytes()), size, vector.ReaderOptions{Cache: x.cache})
	}
	return err
}

// scanVectors reads a column of some rows. A null is nil.
func (t *Table) scanVectors(ctx context.Context, column *field, rows *roaring64.Bitmap, yield func(id int64, v []float32) error) error {
	return t.scan(ctx, []*field{column}, rows, func(id int64, cells []cell) error {
		if cells[0].null {
			return yield(id, nil)
		}
		v, err := vector.Parse(cells[0].text)
		if err != nil {
			return fmt.Errorf("row %d: %w", id, err)
		}
		return yield(id, v)
	})
}
