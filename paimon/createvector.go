package paimon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/vector"
)

// vectorKeys has the options of a vector index that Tarn knows, and the usual name of each.
var vectorKeys = map[string]string{
	"metric": "metric", "distance.metric": "metric", "dimension": "dimension", "index.dimension": "dimension", "nlist": "nlist", "pq.m": "pq.m",
}

// vectorOptions puts some options over the table's. Those for the column win over those for the
// type, and the metric and the dimension are those of the index's files, if it has any.
func (t *Table) vectorOptions(ctx context.Context, column *tablefile.Field, kind vector.Type, given map[string]string) (opts vector.WriterOptions, err error) {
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
	standing := t.vectorFile(column, kind)
	if take(t.schema.Options, prefixes...); standing != nil {
		delete(values, "metric")
		delete(values, "dimension")
	}
	take(given, "", prefixes[0], prefixes[1])
	if delete(unused, optionRowsPerShard); len(unused) > 0 {
		return opts, fmt.Errorf("unknown option %q; those of an %s index are metric, dimension, nlist, pq.m and %s", slices.Min(slices.Collect(maps.Keys(unused))), kind, optionRowsPerShard)
	}

	opts = vector.WriterOptions{Type: kind, Metric: metricOption(values["metric"])}
	for key, number := range map[string]*int{"dimension": &opts.Dimension, "nlist": &opts.Lists, "pq.m": &opts.Subvectors} {
		if text, set := values[key]; set && text != "auto" {
			n, err := countOption(key, text)
			if *number = int(n); err != nil {
				return opts, err
			}
		}
	}
	if standing == nil {
		return opts, nil
	}
	err = t.withVectors(ctx, standing, nil, func(r *vector.Reader) error {
		info := r.Info()
		if cmp.Or(opts.Metric, info.Metric) != info.Metric || cmp.Or(opts.Dimension, info.Dimension) != info.Dimension {
			return fmt.Errorf("the index has the metric %s and %d dimensions; drop it first to change them", info.Metric, info.Dimension)
		}
		opts.Metric, opts.Dimension = info.Metric, info.Dimension
		return nil
	})
	return opts, err
}

// vectorFile returns a file of a column's index, in the chosen partitions if it can, or nil.
func (t *Table) vectorFile(column *tablefile.Field, kind vector.Type) *tablefile.IndexEntry {
	return t.findIndex(func(e *tablefile.IndexEntry) bool { return indexesColumn(e, column) && e.Type == string(kind) })
}

func (b *build) vectorRecipe(ctx context.Context) (r recipe, err error) {
	kind := vector.Type(b.change.indexType)
	column, err := b.vectorColumn(b.opts.Column)
	if err != nil {
		return r, err
	}
	if standing, err := b.vectorType(column); err != nil {
		return r, err
	} else if standing != kind && standing != "" {
		return r, fmt.Errorf("the column %q has an %s index; drop it first to change its type", column.Name, standing)
	}
	options, err := b.vectorOptions(ctx, column, kind, b.opts.Options)
	if err == nil && options.Dimension == 0 {
		options.Dimension, err = b.firstDimension(ctx, column)
	}
	if err != nil {
		return r, err
	}
	trial, err := vector.NewWriter(ctx, options) // which checks them
	if err != nil {
		return r, err
	}
	defer trial.Close()
	r.write = func(ctx context.Context, j *job) error { return b.writeVectors(ctx, j, options) }
	r.rows, err = b.rowsPerShard(b.opts.Options)
	return r, err
}

// firstDimension returns the length of a column's first vector, which all shards must share.
func (t *Table) firstDimension(ctx context.Context, column *tablefile.Field) (dimension int, err error) {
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

func (b *build) writeVectors(ctx context.Context, j *job, opts vector.WriterOptions) error {
	opts.Threads, opts.Memory, opts.TempDir = j.threads, j.memory, b.opts.TempDir
	w, err := vector.NewWriter(ctx, opts)
	if err != nil {
		return err
	}
	defer w.Close()
	err = b.scanVectors(ctx, b.change.column, j.live, func(id int64, v []float32) error {
		j.countRow()
		return blameRow(id, w.Add(id-j.entry.Global.First, v))
	})
	if err != nil {
		return err
	}
	j.entry.Global.Meta = []byte("{}") // Paimon records no options
	return b.change.writeIndex(ctx, j.entry, w)
}
