//go:build cgo && unix

package main

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/capi/internal/contract"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/ftindex/fixture"
	"github.com/tarn/tarn/internal/oracle"
)

// A sample is an archive, and the same rows for brute force.
type sample struct {
	name   string
	data   []byte
	oracle *oracle.Index
}

func randomRows(random *rand.Rand, layout string, n int) []oracle.Row {
	shape := oracle.Shape{Fields: []string{"text"}, Words: oracle.English, Separator: " ", MaxWords: 30}
	return oracle.RandomRows(random, oracle.RandomIDs(random, layout, n), shape)
}

func ownSample(t *testing.T, rows []oracle.Row) sample {
	w := must(engine.NewWriter(engine.WriterOptions{}))(t)
	for _, row := range rows {
		var fields []engine.Field
		for _, value := range row.Values {
			fields = append(fields, engine.Field{Name: value.Field, Text: value.Text})
		}
		check(t, w.AddFields(row.ID, fields...))
	}
	var out bytes.Buffer
	must(w.WriteTo(&out))(t)
	return sample{"Tarn's", out.Bytes(), must(oracle.New(nil, rows))(t)}
}

// nativeSample does not stem: brute force would also try fuzzy words as written, which the archive lacks.
func nativeSample(t *testing.T, rows []oracle.Row) sample {
	spec, half := fixture.Spec{Fields: []string{"text"}, Tokenizer: "default"}, len(rows)/2
	return sample{"native", fixture.New(spec, rows[:half], rows[half:]).Pack(), must(oracle.New(spec.Options(), rows))(t)}
}

// samples returns the same rows as an archive of Tarn's, and as one of the native engine's.
func samples(t *testing.T, layout string, n int) []sample {
	rows := randomRows(rand.New(rand.NewPCG(1, 1)), layout, n)
	return []sample{ownSample(t, rows), nativeSample(t, rows)}
}

func (s sample) open(t *testing.T) contract.Reader {
	r := must(contract.Open(bytes.NewReader(s.data)))(t)
	t.Cleanup(r.Free)
	return r
}

// randomQuery returns a query as JSON, and every row that it matches.
func (s sample) randomQuery(t *testing.T, random *rand.Rand) (string, []oracle.Hit) {
	q := s.oracle.RandomQuery(random, 2)
	return string(must(json.Marshal(q))(t)), must(s.oracle.Rank(q))(t)
}

// emptyCache gives the library a new cache until the test ends.
func emptyCache(t *testing.T, size int64) {
	old, empty := cache, archive.NewCache(size)
	cache = func() (*archive.Cache, error) { return empty, nil }
	t.Cleanup(func() { cache = old })
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}
