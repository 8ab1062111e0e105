// Package sample makes small scalar indexes for tests to damage.
package sample

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/rand/v2"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/scalarindex"
	"github.com/tarn/tarn/internal/wheretest"
)

// An Index is a file of a few blocks, with nulls and repeated values.
type Index struct {
	Kind        scalarindex.Kind
	Type        predicate.Type
	Compression string
	File        []byte

	tests  []predicate.Tree
	sealed [][2]int // the spans that a checksum follows
}

// All returns an index of each kind and compression, for each type that it takes.
func All(types ...string) (all []*Index, err error) {
	for _, kind := range []scalarindex.Kind{scalarindex.BTree, scalarindex.Bitmap, scalarindex.RangeBitmap} {
		for _, name := range types {
			for _, compression := range []string{"none", "zstd", "lz4"} {
				x := &Index{Kind: kind, Type: predicate.TypeOf(name), Compression: compression}
				if kind.Check(x.Type) == nil && (kind != scalarindex.RangeBitmap || compression == "none") {
					all, err = append(all, x), errors.Join(err, x.build())
				}
			}
		}
	}
	return all, err
}

func (x *Index) build() error {
	opts, distinct := scalarindex.WriterOptions{BlockSize: 30, Compression: x.Compression}, 6
	if x.Compression != "none" { // a block must be larger to shrink
		opts.BlockSize, distinct = 200, 24
	}
	w, err := scalarindex.NewWriter(context.Background(), x.Kind, x.Type, opts)
	if err != nil {
		return err
	}
	defer w.Close()
	r, values := rand.New(rand.NewPCG(1, 2)), []any{nil}
	for len(values) <= distinct {
		if v := wheretest.Value(r, x.Type.String()); v != nil {
			values = append(values, v)
		}
	}
	for _, value := range append(values, values[:4]...) {
		v, valueErr := x.Type.Value(value)
		err = errors.Join(err, valueErr, w.Append(v))
	}
	var file bytes.Buffer
	_, writeErr := w.WriteTo(&file)
	x.File, x.sealed = file.Bytes(), findSealed(file.Bytes())
	x.tests = []predicate.Tree{
		{}, predicate.Test(predicate.NotEqual, "x", values[1]), predicate.Test(predicate.In, "x", values[2:5]...),
	}
	if x.Type.Class == predicate.ClassText {
		x.tests = append(x.tests, predicate.Test(predicate.Like, "x", "%a_%"))
	}
	return errors.Join(err, writeErr)
}

// findSealed tries every span, and so needs to know no format.
func findSealed(file []byte) (spans [][2]int) {
	for start := 0; start < len(file); start++ {
		sum := ^uint32(0)
		for end := start + 1; end+crc32.Size <= len(file); end++ {
			sum = crc32.IEEETable[byte(sum)^file[end-1]] ^ sum>>8
			if end > start+crc32.Size && ^sum == binary.LittleEndian.Uint32(file[end:]) {
				spans, start = append(spans, [2]int{start, end}), end+crc32.Size-1
				break
			}
		}
	}
	return spans
}

// Sealed reports whether a checksum guards a byte of the file.
func (x *Index) Sealed(at int) bool {
	for _, span := range x.sealed {
		if span[0] <= at && at < span[1]+crc32.Size {
			return true
		}
	}
	return false
}

// Repaired returns a damaged copy of the file with its checksums made right.
func (x *Index) Repaired(damaged []byte) []byte {
	file := bytes.Clone(damaged)
	for _, span := range x.sealed {
		if span[1]+crc32.Size <= len(file) {
			binary.LittleEndian.PutUint32(file[span[1]:], crc32.ChecksumIEEE(file[span[0]:span[1]]))
		}
	}
	return file
}

// Search takes a file for this index, and returns the count and the first rows of each of some
// tests, which between them read all of it.
func (x *Index) Search(ctx context.Context, file []byte) (found []uint64, err error) {
	opts := scalarindex.ReaderOptions{Cache: archive.NewCache(1 << 20)}
	r, err := scalarindex.Open(ctx, x.Kind, x.Type, bytes.NewReader(file), int64(len(file)), opts)
	if err != nil {
		return nil, err
	}
	for _, test := range x.tests {
		rows, err := r.Where(ctx, "x", test)
		if err != nil {
			return nil, err
		}
		first := make([]uint64, 64)
		found = append(append(found, rows.GetCardinality()), first[:rows.ManyIterator().NextMany(first)]...)
	}
	return found, nil
}
