package paimon

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tarn/tarn/scalar"
)

const optionRowsPerFile = "sorted-index.records-per-file"

// planScalar reads the options of a BTree or bitmap index, and returns how many rows a file has.
func (b *build) planScalar() (rows int64, err error) {
	kind := scalar.Kind(b.change.indexType)
	switch kind {
	case scalar.BTree, scalar.Bitmap:
	case scalar.RangeBitmap:
		return 0, unsupportedf("Java Paimon has no global index of the type %s, so its filters on the column would fail; use btree, or set file-index.range-bitmap.columns, whose indexes Tarn reads", kind)
	default:
		return 0, unsupportedf("Tarn builds full-text, btree, bitmap, ivf-flat, ivf-sq and ivf-pq indexes, not %s; use Paimon's create_global_index", kind)
	}
	if err := kind.Check(scalar.TypeOf(b.change.column.Type.name)); err != nil {
		return 0, unsupportedf("the column %q has the type %s, which Tarn does not put in a %s index", b.opts.Column, b.change.column.Type.name, kind)
	}

	compression, level := string(kind)+"-index.compression", string(kind)+"-index.compression-level"
	blockSize := map[scalar.Kind]string{scalar.BTree: "btree-index.block-size", scalar.Bitmap: "bitmap-index.dictionary-block-size"}[kind]
	known := []string{blockSize, compression, level, optionRowsPerFile}
	options := map[string]string{}
	maps.Copy(options, b.schema.Options)
	for key, value := range b.opts.Options {
		if options[key] = value; !slices.Contains(known, key) {
			return 0, fmt.Errorf("a %s index has no option %q; it has %s", kind, key, strings.Join(known, ", "))
		}
	}
	size, err := memoryOption(options, blockSize)
	if err != nil {
		return 0, err
	}
	b.scalar = scalar.WriterOptions{BlockSize: int(min(size, 1<<30)), Compression: strings.ToLower(options[compression]), TempDir: b.opts.TempDir}
	if b.scalar.CompressionLevel, err = strconv.Atoi(cmp.Or(options[level], "1")); err != nil {
		return 0, fmt.Errorf("%s must be a whole number, not %q", level, options[level])
	}
	text := cmp.Or(options[optionRowsPerFile], options["sorted-index.records-per-range"], options["btree-index.records-per-range"], "25000000")
	if rows, err = strconv.ParseInt(text, 10, 64); err != nil || rows < 1 {
		return 0, fmt.Errorf("%s must be a whole number above 0, not %q", optionRowsPerFile, text)
	}
	return min(rows, maxRowID), nil
}

// writeScalar indexes deleted rows too, since Java takes a file to have all the rows of its range.
func (b *build) writeScalar(ctx context.Context, e *indexEntry, memory int64, afterRow func(id int64)) error {
	opts := b.scalar
	opts.Memory = memory
	w, err := scalar.NewWriter(ctx, scalar.Kind(e.Type), scalar.TypeOf(b.change.column.Type.name), opts)
	if err != nil {
		return err
	}
	defer w.Close()
	err = b.scanValues(ctx, b.change.column, e.Global.span().bitmap(), func(id int64, v scalar.Value) error {
		afterRow(id)
		return w.Append(v)
	})
	if err != nil {
		return err
	}
	e.Size, err = b.change.writeNew(ctx, b.indexLocation(e), w)
	e.Global.Meta = w.Meta()
	return err
}

// memoryOption reads a size such as "64 kb", whose units Paimon takes as powers of 1024.
// It returns 0 if the option is not set.
func memoryOption(options map[string]string, key string) (int64, error) {
	text, set := options[key]
	if !set {
		return 0, nil
	}
	if parts := regexp.MustCompile(`^\s*(\d{1,15})\s*([kmgt]?)(b|bytes|[ie]bibytes)?\s*$`).FindStringSubmatch(strings.ToLower(text)); parts != nil {
		n, _ := strconv.ParseInt(parts[1], 10, 64)
		if shift := 10 * strings.Index("bkmgt", parts[2]); n < 1<<(62-shift) {
			return n << shift, nil
		}
	}
	return 0, fmt.Errorf("%s must be a size such as 64 kb, not %q", key, text)
}
