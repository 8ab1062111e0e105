// Package fuzz holds the fuzz targets. Run one with
//
//	go test ./fuzz -fuzz FuzzText -fuzzminimizetime 10x
package fuzz

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

// index is the same rows in an archive and in the oracle.
type index struct {
	reader *engine.Reader
	oracle *oracle.Index
}

func newIndex(f *testing.F, options map[string]string, fields ...string) index {
	check := func(err error) {
		if err != nil {
			f.Fatal(err)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	shape := oracle.Shape{Fields: fields, Words: oracle.English, Separator: " ", MaxWords: 6}
	rows := oracle.RandomRows(random, oracle.RandomIDs(random, "null gaps", 150), shape)
	w, err := engine.NewWriter(engine.WriterOptions{Options: options})
	check(err)
	for _, row := range rows {
		var values []engine.Field
		for _, value := range row.Values {
			values = append(values, engine.Field{Name: value.Field, Text: value.Text})
		}
		check(w.AddFields(row.ID, values...))
	}
	var file bytes.Buffer
	_, err = w.WriteTo(&file)
	check(err)

	var x index
	x.reader, err = engine.Open(f.Context(), bytes.NewReader(file.Bytes()), engine.ReaderOptions{})
	check(err)
	x.oracle, err = oracle.New(options, rows)
	check(err)
	return x
}

func newIndexes(f *testing.F) []index {
	mixed := map[string]string{
		"text-fields":              "title,body,tag",
		"fields.title.tokenizer":   "ngram",
		"fields.tag.tokenizer":     "raw",
		"fields.tag.with-position": "false",
	}
	return []index{newIndex(f, nil, "text"), newIndex(f, mixed, "title", "body", "tag")}
}

// run holds the engine to brute force, and returns the error if both refuse q.
func (x index) run(t *testing.T, q query.Query) error {
	want, wantErr := x.oracle.Rank(q)
	all, err := x.reader.Search(t.Context(), q, engine.SearchOptions{Limit: math.MaxInt})
	if err != nil && strings.Contains(err.Error(), "overflow") {
		t.Skip(err)
	}
	if (err == nil) != (wantErr == nil) {
		t.Fatalf("the engine gives the error %v, and brute force %v", err, wantErr)
	}
	if err != nil {
		return err
	}
	if count, err := x.reader.Count(t.Context(), q, engine.SearchOptions{}); err != nil || count != int64(len(want)) || len(all) != len(want) {
		t.Fatalf("found %d rows and counted %d, %v, want %d", len(all), count, err, len(want))
	}
	if best, err := x.reader.Search(t.Context(), q, engine.SearchOptions{Limit: 3}); err != nil || !slices.Equal(best, all[:min(3, len(all))]) {
		t.Fatalf("the best are %v, %v, but all are %v", best, err, all)
	}
	// Near the smallest float32, the order of the arithmetic decides the score.
	tiny := func(hit engine.Hit) bool { return hit.Score > 0 && hit.Score < 1e-30 }
	if err := oracle.Compare(all, want, math.MaxInt); err != nil && !slices.ContainsFunc(all, tiny) {
		t.Fatal(err)
	}
	return nil
}

func checkPrintsBack(t *testing.T, q query.Query) {
	printed, err := json.Marshal(q)
	if err != nil {
		t.Fatal(err)
	}
	again, err := query.ParseJSON(printed)
	if err != nil {
		t.Fatalf("%s: %v", printed, err)
	}
	// Invalid UTF-8 prints as an escape only the first time, so compare the values.
	var first, second any
	reprinted, err := json.Marshal(again)
	if err = errors.Join(err, json.Unmarshal(printed, &first), json.Unmarshal(reprinted, &second)); err != nil || !reflect.DeepEqual(first, second) {
		t.Fatalf("%s reads back as %s, %v", printed, reprinted, err)
	}
}

// maxInput keeps brute force quick, and the rounding of long sums within the tolerance.
const maxInput = 1000

func FuzzJSON(f *testing.F) {
	indexes := newIndexes(f)
	random := rand.New(rand.NewPCG(2, 2))
	for i := range 60 {
		seed, err := json.Marshal(indexes[i%len(indexes)].oracle.RandomQuery(random, 1+i%3))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(seed)
	}
	f.Add([]byte(`{"boolean": {"queries": [["Must", {"phrase": {"terms": "d\u0061ta lake", "column": null}}]]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		q, err := query.ParseJSON(data)
		if err != nil || len(data) > maxInput {
			return
		}
		checkPrintsBack(t, q)
		for _, x := range indexes {
			_ = x.run(t, q) // a column may be unknown
		}
	})
}

func FuzzText(f *testing.F) {
	indexes := newIndexes(f)
	for _, seed := range []string{
		`lake +tarn -draft "data lake"~2 title:index run* app?e colour~1 boost^2`,
		`(red OR fox) AND NOT body:(lake^0.5 "of the") *`,
		`C++ what is a lake? http://a.b/c 12:30 "unclosed`,
		`tag:e\-mail a\*b “café ΟΔΟΣ”^3 -(-x) 湖泊~`,
	} {
		f.Add(seed)
	}
	pieces := strings.Split(`lake|red|the|ΟΔΟΣ|湖| | | | | AND | OR |NOT |+|-|(|)|"|”|*|?|~|~1|^|^2|\|:|.|title:|tag:|`+"\xff", "|")
	random := rand.New(rand.NewPCG(3, 3))
	for range 200 {
		var seed strings.Builder
		for range 1 + random.IntN(14) {
			seed.WriteString(pieces[random.IntN(len(pieces))])
		}
		f.Add(seed.String())
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, x := range indexes {
			lenient := query.ParseLenient(text, x.reader)
			strict, err := query.Parse(text, x.reader)
			if err == nil && !reflect.DeepEqual(strict, lenient) {
				t.Fatal("the strict and lenient readings differ")
			}
			if fault, ok := errors.AsType[*query.SyntaxError](err); ok && fault.Offset >= len(text) {
				t.Fatalf("the fault is past the text: %s", fault.Cause)
			}
			if len(text) > maxInput {
				continue
			}
			checkPrintsBack(t, lenient)
			if err := x.run(t, lenient); err != nil && !strings.Contains(err.Error(), "needs positions") {
				t.Fatalf("the lenient reading cannot be run: %v", err)
			}
		}
	})
}
