package fuzz

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tarn/tarn/internal/input"
)

// FuzzInput reads bytes in each format of text, and as row ids. The answer must not
// depend on how the bytes arrive, and a fault must name its place.
func FuzzInput(f *testing.F) {
	for _, seed := range []string{
		`{"id": 1, "text": "a\u00e9", "by": {"tags": ["b", 2, null]}}` + "\n" + `[{"id": "2", "Text": "c"}]`,
		"Title,,\r\n,,\r\nid,text,by\r\n1,\"a, \"\"b\"\"\nc\",5\" disk\r\n2.0, d \r\n",
		"sep=;\n# note\nid;text\n1;a\n", "id\ttext\n1\t\"a\n2\tb\"\n", "\xff\xfea\x00\r\x00b\x00", "id\n7\n\n\"8\"\n",
		"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x4b\xe4\x02\x00\x07\xa1\xea\xdd\x02\x00\x00\x00",
	} {
		for choice := range uint8(8) {
			f.Add([]byte(seed), choice)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, choice uint8) {
		opts := input.Options{Format: []input.Format{input.JSONLines, input.CSV, input.TSV, input.Lines}[choice&3]}
		if choice&4 != 0 {
			opts.ID, opts.Store = "id", []string{"by"}
		}
		if choice&8 != 0 {
			opts.Text = []string{"text"}
		}
		opts.NoHeader, opts.NoQuotes = choice&16 != 0, choice&32 != 0

		rows, err := readRows(t, opts, bytes.NewReader(data))
		again, errAgain := readRows(t, opts, iotest.HalfReader(bytes.NewReader(data)))
		if !slices.Equal(rows, again) || (err == nil) != (errAgain == nil) {
			t.Fatalf("got %q, %v, and in pieces %q, %v", rows, err, again, errAgain)
		}
		_, idErr := input.ReadRowIDs(context.Background(), input.Stdin, bytes.NewReader(data))
		for _, err := range []error{err, idErr} {
			if err != nil && (!strings.HasPrefix(err.Error(), "standard input") || strings.Contains(err.Error(), "internal error")) {
				t.Fatal(err)
			}
		}
	})
}

func readRows(t *testing.T, opts input.Options, stdin io.Reader) (rows []string, err error) {
	opts.Stdin = stdin
	in, err := input.Open(context.Background(), []string{input.Stdin}, opts)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	text, stored := in.Columns()
	err = in.Read(context.Background(), func(row *input.Row) error {
		for _, value := range row.Values {
			if !slices.Contains(text, value.Column) && !slices.Contains(stored, value.Column) {
				t.Fatalf("the column %q is not among %q or %q", value.Column, text, stored)
			}
		}
		rows = append(rows, fmt.Sprint(*row))
		return nil
	})
	return rows, err
}
