package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
)

// A Format is a way of laying rows out in a file.
type Format string

// The formats. JSONLines also reads indented objects, and an array of them.
const (
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
	TSV       Format = "tsv"
	Parquet   Format = "parquet"
	Lines     Format = "lines"
)

// Formats lists them all.
var Formats = []Format{JSONLines, CSV, TSV, Parquet, Lines}

// formatOfName goes by the extension, under any that says it is compressed.
func formatOfName(name string) (format Format, compressed bool) {
	name = strings.ToLower(name)
	switch ext := path.Ext(name); ext {
	case ".gz", ".zst", ".zstd":
		name, compressed = strings.TrimSuffix(name, ext), true
	}
	switch path.Ext(name) {
	case ".jsonl", ".ndjson", ".json":
		format = JSONLines
	case ".csv":
		format = CSV
	case ".tsv", ".tab":
		format = TSV
	case ".parquet", ".pq":
		format = Parquet
	case ".txt":
		format = Lines
	}
	return format, compressed
}

// formatOfHead goes by the first bytes.
func formatOfHead(head []byte) Format {
	switch {
	case bytes.HasPrefix(head, []byte("PAR1")):
		return Parquet
	case regexp.MustCompile(`^\s*(\[\s*)?\{\s*["}]`).Match(head):
		return JSONLines
	}
	return Lines
}

// binaryHead is how far into a file a NUL makes it binary, as in Git.
const binaryHead = 8000

func isBinary(head []byte) bool {
	return bytes.IndexByte(head[:min(len(head), binaryHead)], 0) >= 0
}

// readFile hands the file to its format's reader.
func (s *scan) readFile(ctx context.Context, f *file) error {
	if f.table != nil {
		return s.readPaimon(ctx, f)
	}
	format, compressed := formatOfName(f.name)
	if s.opts.Format != "" {
		format = s.opts.Format
	}
	if format == Parquet && !compressed && f.pipe == nil {
		return s.readParquetFile(ctx, f)
	}

	text, done, err := s.openText(ctx, f)
	if err != nil {
		return err
	}
	defer done()
	head, err := peek(text)
	if err != nil {
		return err
	}
	guessed := format == ""
	if guessed {
		format = formatOfHead(head)
	}
	switch binary := format != Parquet && isBinary(head); {
	case binary && f.inFolder && format == Lines:
		s.skipped = append(s.skipped, f.name)
		return nil
	case binary && s.opts.Format == "":
		return errors.New("this is a binary file, or UTF-16 with no byte-order mark; if it is text that holds a NUL, pass --format")
	case guessed && format == Lines && len(head) > 0:
		s.remark("%s: each line is a row; --format chooses another reading", f.name)
	}
	switch format {
	case JSONLines:
		return s.readJSON(f, text)
	case CSV, TSV:
		return s.readCSV(f, text, head, format)
	case Lines:
		return s.readLines(f, text, head)
	case Parquet:
		return s.readParquetStream(ctx, f, text)
	}
	return fmt.Errorf("unknown format %q", format)
}
