package paimon

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/scalarindex"
	"github.com/tarn/tarn/internal/tablefile"
)

const optionRowsPerFile = "sorted-index.records-per-file"

func (b *build) scalarRecipe() (r recipe, err error) {
	kind, column := scalarindex.Kind(b.change.indexType), b.change.column
	switch kind {
	case scalarindex.BTree, scalarindex.Bitmap:
	case scalarindex.RangeBitmap:
		return r, tablefile.Unsupportedf("Java Paimon has no global index of the type %s, so its filters on the column would fail; use btree, or set file-index.range-bitmap.columns, whose indexes Tarn reads", kind)
	default:
		return r, tablefile.Unsupportedf("Tarn builds full-text, btree, bitmap, ivf-flat, ivf-sq and ivf-pq indexes, not %s; use Paimon's create_global_index", kind)
	}
	keyType := predicate.TypeOf(column.Type.Name)
	if err := kind.Check(keyType); err != nil {
		return r, tablefile.Unsupportedf("the column %q has the type %s, which Tarn does not put in a %s index", column.Name, column.Type.Name, kind)
	}
	options, rows, err := b.scalarOptions(kind)
	return recipe{rows, func(ctx context.Context, j *job) error {
		own := options
		own.Memory = j.memory
		w, err := scalarindex.NewWriter(ctx, kind, keyType, own)
		if err != nil {
			return err
		}
		defer w.Close()
		// Deleted rows go in too, since Java takes a file to have all the rows of its range.
		err = b.scanScalars(ctx, column, spanOf(j.entry).bitmap(), func(ids []uint64, values []predicate.Value) error {
			for i := range values {
				if err := w.Append(values[i]); err != nil {
					return blameRow(int64(ids[i]), err)
				}
				j.countRow()
			}
			return nil
		})
		if err == nil {
			err = b.change.writeIndex(ctx, j.entry, w)
			j.entry.Global.Meta = w.Meta()
		}
		return err
	}}, err
}

// scalarOptions puts the user's options over the table's. It also returns the rows of a file.
func (b *build) scalarOptions(kind scalarindex.Kind) (opts scalarindex.WriterOptions, rows int64, err error) {
	compression, level := string(kind)+"-index.compression", string(kind)+"-index.compression-level"
	blockSize := map[scalarindex.Kind]string{scalarindex.BTree: "btree-index.block-size", scalarindex.Bitmap: "bitmap-index.dictionary-block-size"}[kind]
	known := []string{blockSize, compression, level, optionRowsPerFile}
	options := map[string]string{}
	maps.Copy(options, b.schema.Options)
	for key, value := range b.opts.Options {
		if options[key] = value; !slices.Contains(known, key) {
			return opts, 0, fmt.Errorf("a %s index has no option %q; it has %s", kind, key, strings.Join(known, ", "))
		}
	}
	size, err := memoryOption(options, blockSize)
	if err != nil {
		return opts, 0, err
	}
	opts = scalarindex.WriterOptions{BlockSize: int(min(size, 1<<30)), Compression: strings.ToLower(options[compression]), TempDir: b.opts.TempDir}
	if opts.CompressionLevel, err = strconv.Atoi(cmp.Or(options[level], "1")); err != nil {
		return opts, 0, fmt.Errorf("%s must be a whole number, not %q", level, options[level])
	}
	rows, err = countOption(optionRowsPerFile, cmp.Or(options[optionRowsPerFile], options["sorted-index.records-per-range"], options["btree-index.records-per-range"], "25000000"))
	return opts, rows, err
}
