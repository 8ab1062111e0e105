package input

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/tarn/tarn/storage"
)

// readDocument makes one row of a file in a folder, unless it is binary.
func (s *scan) readDocument(ctx context.Context, f *file) error {
	columns, err := s.declareText("path", "text")
	if err != nil || s.surveying {
		return err
	}
	defer s.consumed.Add(f.size)
	raw, err := storage.Stream(ctx, f.location)
	if err != nil {
		return err
	}
	defer raw.Close()

	decoded := asText(raw)
	var text strings.Builder
	if _, err := io.CopyN(&text, decoded, binaryHead); ignoreEOF(err) != nil {
		return err
	}
	if isBinary([]byte(text.String())) {
		s.skipped = append(s.skipped, f.name)
		return nil
	}
	if f.size > int64(s.maxRow) {
		return errRowTooLong(s.maxRow)
	}
	text.Grow(max(int(f.size)-text.Len(), 0))
	if _, err := io.Copy(&text, io.LimitReader(decoded, int64(s.maxRow))); err != nil {
		return err
	}
	// The same file gives the same row, whichever system last saved it.
	body := strings.ReplaceAll(text.String(), "\r\n", "\n")
	return cmp.Or(s.add(columns[0], f.name, false), s.add(columns[1], body, false), s.endRow(text.Len()))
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
