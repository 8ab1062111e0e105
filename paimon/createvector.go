package paimon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/vector"
)

// vectorKeys has the options of a vector index that Tarn knows, and the usual name of each.
var vectorKeys = map[string]string{
	"metric": "metric", "distance.metric": "metric", "dimension": "dimension", "index.dimension": "dimension", "nlist": "nlist", "pq.m": "pq.m",
}

// vectorOptions puts some options over the table's. Those for the column win over those for the
// type, and the metric and the dimension are those of the index's files, if it has any.
func (t *Table) vectorOptions(ctx context.Context, column *field, kind vector.Type, given map[string]string) (opts vector.WriterOptions, err error) {
	prefixes := []string{string(kind) + ".", "fields." + column.Name + "."}
	values, unused := map[string]string{}, maps.Clone(given)
	take := func(options map[string]string, prefixes ...string) {
		for _, prefix := range prefixes {
			for _, key := range slices.Sorted(maps.Keys(vectorKeys)) {
				if value, set := options[prefix+key]; set {
					values[vectorKeys[key]] = strings.ToLower(strings.TrimSpace(value))
					delete(unused, prefix+key)
				}
			}
		}
	}
	take(t.schema.Options, prefixes...)
	take(given, "", prefixes[0], prefixes[1])
	if delete(unused, optionRowsPerShard); len(unused) > 0 {
		return opts, fmt.Errorf("unknown option %q; those of an %s index are metric, dimension, nlist, pq.m and %s", slices.Min(slices.Collect(maps.Keys(unused))), kind, optionRowsPerShard)
	}

	opts = vector.WriterOptions{Type: kind, Metric: vector.Metric(strings.ReplaceAll(values["metric"], "-", "_"))}
	for key, number := range map[string]*int{"dimension": &opts.Dimension, "nlist": &opts.Lists, "pq.m": &opts.Subvectors} {
		if text, set := values[key]; set && text != "auto" {
			if *number, err = strconv.Atoi(text); err != nil || *number < 1 {
				return opts, fmt.Errorf("%s must be a whole number above 0, not %q", key, text)
			}
		}
	}
	at := slices.IndexFunc(t.everyIndex, func(e indexEntry) bool {
		return e.Global != nil && e.Global.FieldID == column.ID && e.Type == string(kind)
	})
	if at < 0 {
		return opts, nil
	}
	err = t.withVectors(ctx, &t.everyIndex[at], nil, func(r *vector.Reader) error {
		info := r.Info()
		if cmp.Or(opts.Metric, info.Metric) != info.Metric || cmp.Or(opts.Dimension, info.Dimension) != info.Dimension {
			return fmt.Errorf("the index has the metric %s and %d dimensions; drop it first to change them", info.Metric, info.Dimension)
		}
		opts.Metric, opts.Dimension = info.Metric, info.Dimension
		return nil
	})
	return opts, err
}

// planVector reads the options of a vector index, and returns how many rows a shard has.
func (b *build) planVector(ctx context.Context) (rows int64, err error) {
	kind := vector.Type(b.change.indexType)
	column, err := b.schema.vectorColumn(b.opts.Column)
	if err != nil {
		return 0, err
	}
	if standing, err := b.vectorType(column); err != nil {
		return 0, err
	} else if standing != kind && len(b.indexFiles(column, string(standing))) > 0 {
		return 0, fmt.Errorf("the column %q has an %s index; drop it first to change its type", column.Name, standing)
	}
	b.options = map[string]string{} // Paimon records none
	if b.vector, err = b.vectorOptions(ctx, column, kind, b.opts.Options); err != nil {
		return 0, err
	}
	if b.vector.Dimension == 0 {
		if b.vector.Dimension, err = b.firstDimension(ctx, column); err != nil {
			return 0, err
		}
	}
	if _, err := vector.NewWriter(ctx, b.vector); err != nil {
		return 0, err
	}
	return b.rowsPerShard(b.opts.Options)
}

// firstDimension returns the length of a column's first vector, which all shards must share.
func (t *Table) firstDimension(ctx context.Context, column *field) (dimension int, err error) {
	live, err := t.liveRows(ctx)
	if err != nil {
		return 0, err
	}
	found := errors.New("found")
	err = t.scanVectors(ctx, column, live, func(_ int64, v []float32) error {
		if dimension = len(v); dimension > 0 {
			return found
		}
		return nil
	})
	if errors.Is(err, found) {
		return dimension, nil
	}
	return 0, cmp.Or(err, fmt.Errorf("the column %q has no vectors yet", column.Name))
}

func (b *build) writeVector(ctx context.Context, e *indexEntry, rows *roaring64.Bitmap, threads int, afterRow func()) error {
	opts := b.vector
	opts.Threads = threads
	w, err := vector.NewWriter(ctx, opts)
	if err != nil {
		return err
	}
	err = b.scanVectors(ctx, b.change.column, rows, func(id int64, v []float32) error {
		if afterRow(); v != nil && len(v) != opts.Dimension { // The writer would name the shard's own id.
			return fmt.Errorf("row %d: it has %d dimensions, not %d", id, len(v), opts.Dimension)
		}
		return w.Add(id-e.Global.First, v)
	})
	if err == nil {
		e.Size, err = b.change.writeNew(ctx, b.indexLocation(e), w)
	}
	return err
}
