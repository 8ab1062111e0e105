package input

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/transform"

	"github.com/tarn/tarn/internal/parallel"
	"github.com/tarn/tarn/storage"
)

// The files of a folder are loaded in batches, side by side, since to open a
// small one takes longer than to index it, and in a store far longer.
const (
	batchFiles  = 256
	batchBytes  = 8 << 20
	loadsAtOnce = 16
)

// A document is a file whose whole text is one row.
type document struct {
	text   string
	binary bool
	err    error
}

func (s *scan) isDocument(f *file) bool { return f.inFolder && s.opts.Format == "" }

// readDocument makes one row of the first of some files, unless it is binary.
func (s *scan) readDocument(ctx context.Context, files []*file) (err error) {
	columns, err := s.declareText("path", "text")
	if err != nil || s.surveying {
		return err
	}
	if len(s.loaded) == 0 {
		if s.loaded, err = s.loadBatch(ctx, files); err != nil {
			return err
		}
	}
	f, d := files[0], s.loaded[0]
	s.loaded = s.loaded[1:]
	s.consumed.Add(f.size)
	switch {
	case d.err != nil:
		return d.err
	case d.binary:
		s.skipped = append(s.skipped, f.name)
		return nil
	}
	return cmp.Or(s.add(columns[0], f.name, false), s.add(columns[1], d.text, false), s.endRow(len(d.text)))
}

// loadBatch loads one or more files from the start of a list.
func (s *scan) loadBatch(ctx context.Context, files []*file) ([]document, error) {
	n, size := 1, files[0].size
	for ; n < min(len(files), batchFiles) && s.isDocument(files[n]) && size+files[n].size <= batchBytes; n++ {
		size += files[n].size
	}
	batch := make([]document, n)
	return batch, parallel.Each(ctx, loadsAtOnce, loadsAtOnce, func(ctx context.Context, first int) error {
		var buffer bytes.Buffer
		for i := first; i < n; i += loadsAtOnce {
			buffer.Reset()
			batch[i] = s.load(ctx, files[i], &buffer)
		}
		return nil
	})
}

func (s *scan) load(ctx context.Context, f *file, buffer *bytes.Buffer) document {
	raw, err := storage.Stream(ctx, f.location)
	if err != nil {
		return document{err: err}
	}
	defer raw.Close()
	var text []byte
	for _, upTo := range []int{binaryHead, s.maxRow + 1} {
		if _, err = buffer.ReadFrom(io.LimitReader(raw, int64(upTo-buffer.Len()))); err == nil {
			text, _, err = transform.Bytes(textDecoder(), buffer.Bytes())
		}
		switch {
		case err != nil || isBinary(text):
			return document{binary: true, err: err}
		case buffer.Len() < upTo:
			// The same file gives the same row, whichever system last saved it.
			return document{text: strings.ReplaceAll(string(text), "\r\n", "\n")}
		case f.size > int64(s.maxRow):
			return document{err: errRowTooLong(s.maxRow)}
		}
		buffer.Grow(max(int(f.size)-buffer.Len(), 0) + bytes.MinRead)
	}
	return document{err: errRowTooLong(s.maxRow)}
}

func (s *scan) remarkOnSkipped() {
	switch len(s.skipped) {
	case 0:
	case 1:
		s.remark("skipped the binary file %s", s.skipped[0])
	default:
		s.remark("skipped %d binary files, such as %s", len(s.skipped), s.skipped[0])
	}
}

// remarkOnTables points out --format when a folder's files are mostly tables,
// which are unlikely to be meant as one row each.
func (in *Input) remarkOnTables(folder string, files []*file) {
	for _, format := range []Format{JSONLines, CSV, TSV, Parquet} {
		others := slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return f.hasFormat(format) })
		if 2*len(others) < len(files) {
			in.remark("%s: each file is one row; to read the rows inside them, pass --format %s", folder, format)
		}
	}
}
