//go:build peers

package reference

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/tokenize"
)

// installed is where .ci/reference puts the native engine and the texts.
const installed = "../../build/reference/"

// A request asks the native engine to index rows and search them.
type request struct {
	Options  map[string]string
	Rows     []row
	SaveAs   string // the file to write the archive to, if any
	Verbatim bool   // queries are only cut at white space, so that they name terms
	Searches []search
}

type row struct {
	ID     int64
	Fields []field
}

type field struct{ Name, Text string }

type search struct {
	Query  string
	Limit  int
	Filter []byte // a portable Roaring bitmap, or nil
}

type answer struct {
	IDs    []int64
	Scores []float32
}

// An object is a JSON query or a part of one.
type object = map[string]any

func newSearch(t *testing.T, q object, limit int, filter *roaring64.Bitmap) search {
	t.Helper()
	s := search{Query: string(must(json.Marshal(q))(t)), Limit: limit}
	if filter != nil {
		s.Filter = must(filter.ToBytes())(t)
	}
	return s
}

func askNative(t *testing.T, r request) []answer {
	t.Helper()
	command := exec.CommandContext(t.Context(), installed+"venv/bin/python", "native.py")
	command.Stdin, command.Stderr = bytes.NewReader(must(json.Marshal(r))(t)), t.Output()
	var answers []answer
	if err := json.Unmarshal(must(command.Output())(t), &answers); err != nil || len(answers) != len(r.Searches) {
		t.Fatalf("%d answers to %d searches: %v", len(answers), len(r.Searches), err)
	}
	return answers
}

// textRows makes a row of each text.
func textRows(texts []string) []row {
	rows := make([]row, len(texts))
	for i, text := range texts {
		rows[i] = row{int64(i), []field{{"text", text}}}
	}
	return rows
}

// optionMap reads options written as key=value, separated by spaces.
func optionMap(spec string) map[string]string {
	options := map[string]string{}
	for option := range strings.FieldsSeq(spec) {
		key, value, _ := strings.Cut(option, "=")
		options[key] = value
	}
	return options
}

func analyzerFor(t *testing.T, spec string) *tokenize.Analyzer {
	t.Helper()
	return must(tokenize.ParseOptions(optionMap(spec)))(t).Fields[0].Analyzer
}

// must returns a function that gives value, or ends the test if err is not nil.
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
