package paimon

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/tablefile"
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
	table    *Table
	column   *tablefile.Field
	kind     vector.Type // "" if it has no index
	cache    *archive.Cache
	entries  []*tablefile.IndexEntry
	indexed  *roaring64.Bitmap // the live rows that the entries can answer for
	rest     *vector.Reader    // of the other rows, if they are searched
	coverage Coverage
}

// Vector prepares the search of a column. It reads the deletion vectors and, unless the mode
// is Fast, the rows that no index covers, which stay in memory. So do those that Coverage.Reindexed counts.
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
		return tablefile.Unsupportedf("Tarn searches vectors only in a data-evolution table")
	}
	if x.column, err = t.vectorColumn(opts.Column); err != nil {
		return err
	}
	if x.kind, err = t.vectorType(x.column); err != nil {
		return err
	}
	rows, err := t.divide(ctx, x.column, t.indexFiles(x.column, string(x.kind)))
	if err != nil {
		return err
	}
	x.entries, x.indexed = rows.usable, rows.indexed
	x.coverage = Coverage{Column: x.column.Name, Files: len(x.entries), Reindexed: int64(rows.doubtful.GetCardinality())}
	if mode == Fast {
		x.coverage.Unsearched = int64(rows.unindexed.GetCardinality())
		return x.indexInMemory(ctx, rows.doubtful)
	}
	return x.indexInMemory(ctx, roaring64.Or(rows.doubtful, rows.unindexed))
}

func (t *Table) vectorColumn(name string) (*tablefile.Field, error) {
	if name == "" {
		all := slices.DeleteFunc(slices.Clone(t.schema.Fields), func(f tablefile.Field) bool { return !f.Type.IsVector() })
		if len(all) != 1 {
			return nil, fmt.Errorf("name the column of vectors: %d have the type ARRAY or VECTOR of FLOAT", len(all))
		}
		name = all[0].Name
	}
	f, err := t.schema.Column(name)
	if err == nil && !f.Type.IsVector() {
		return nil, fmt.Errorf("the column %q has the type %s, and vector search needs ARRAY or VECTOR of FLOAT", name, f.Type.Name)
	}
	return f, err
}

// vectorType returns the type of a column's index, or "" if it has none.
func (t *Table) vectorType(column *tablefile.Field) (kind vector.Type, err error) {
	for _, e := range t.everyIndex {
		if !indexesColumn(&e, column) {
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
	return "", err
}

// unnamedMetric scores a column that has no index, if the table's options do not say how. As in
// Paimon, it is not an index's default.
const unnamedMetric = vector.L2

// metricWithoutIndex looks where Paimon does for a column that has no index: at the metric that
// the table sets for the column, or for everything, or else at the only one that it names.
func (t *Table) metricWithoutIndex(column *tablefile.Field) vector.Metric {
	options, own := t.schema.Options, "fields."+column.Name+"."
	if set := cmp.Or(options[own+"distance.metric"], options[own+"metric"], options["distance.metric"], options["metric"]); set != "" {
		return metricOption(set)
	}
	var named vector.Metric
	for key, value := range options {
		metric := metricOption(value)
		if !strings.HasSuffix(key, ".metric") || !slices.Contains([]vector.Metric{vector.L2, vector.Cosine, vector.InnerProduct}, metric) {
			continue
		}
		if named = cmp.Or(named, metric); named != metric {
			return unnamedMetric
		}
	}
	return cmp.Or(named, unnamedMetric)
}

func metricOption(value string) vector.Metric {
	return vector.Metric(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(value)), "-", "_"))
}

// withVectors opens an index file for the length of a call.
func (t *Table) withVectors(ctx context.Context, e *tablefile.IndexEntry, cache *archive.Cache, use func(*vector.Reader) error) error {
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
	return blameFile(location, err)
}

func (x *VectorIndex) indexInMemory(ctx context.Context, rows *roaring64.Bitmap) error {
	if rows.IsEmpty() {
		return nil
	}
	opts := vector.WriterOptions{Metric: x.table.metricWithoutIndex(x.column), Lists: 1}
	if x.kind != "" {
		err := x.table.withVectors(ctx, x.table.vectorFile(x.column, x.kind), x.cache, func(r *vector.Reader) error {
			opts.Metric, opts.Dimension = r.Info().Metric, r.Info().Dimension
			return nil
		})
		if err != nil {
			return err
		}
	}
	w, err := vector.NewWriter(ctx, opts)
	if err != nil {
		return err
	}
	defer w.Close()
	if err := x.table.scanVectors(ctx, x.column, rows, w.Add); err != nil {
		return err
	}
	var file bytes.Buffer
	size, err := w.WriteTo(&file)
	if errors.Is(err, vector.ErrEmpty) {
		return nil
	} else if err == nil {
		x.coverage.Files++
		x.rest, err = vector.Open(ctx, bytes.NewReader(file.Bytes()), size, vector.ReaderOptions{Cache: x.cache})
	}
	return err
}

// scanVectors lends each vector of a column of some rows. A null is nil.
func (t *Table) scanVectors(ctx context.Context, column *tablefile.Field, rows *roaring64.Bitmap, yield func(id int64, v []float32) error) error {
	return scanColumn(ctx, t, column, rows, (*tablefile.Cursor).Vector, yield)
}
