package bm25_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/query"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func index(t *testing.T, options map[string]string, add func(w *engine.Writer) error) *engine.Reader {
	w := must(engine.NewWriter(engine.WriterOptions{Options: options}))
	defer w.Close()
	var file bytes.Buffer
	must(0, add(w))
	must(w.WriteTo(&file))
	return must(engine.Open(t.Context(), bytes.NewReader(file.Bytes()), engine.ReaderOptions{}))
}

func indexOf(t *testing.T, options map[string]string, rows ...string) *engine.Reader {
	return index(t, options, func(w *engine.Writer) (err error) {
		for _, row := range rows {
			err = errors.Join(err, w.Append(row))
		}
		return err
	})
}

// A source gives a query in one of the three ways to write it.
type source func() (query.Query, error)

func asValue(q query.Query) source { return func() (query.Query, error) { return q, nil } }

func asJSON(text string) source {
	return func() (query.Query, error) { return query.ParseJSON([]byte(text)) }
}

func asText(r *engine.Reader, text string) source {
	return func() (query.Query, error) { return query.Parse(text, r) }
}

// checkLimit runs a query in every way, within so many MiB of allocation for each. If refusal
// is empty it has to match row 0, and otherwise to fail with an error that says so.
func checkLimit(t *testing.T, what string, r *engine.Reader, from source, mebibytes uint64, refusal string) {
	t.Helper()
	ctx, all := t.Context(), engine.SearchOptions{}
	for way, run := range map[string]func(query.Query) (bool, error){
		"search": func(q query.Query) (bool, error) {
			hits, err := r.Search(ctx, q, all)
			return len(hits) > 0 && hits[0].RowID == 0, err
		},
		"count": func(q query.Query) (bool, error) {
			n, err := r.Count(ctx, q, all)
			return n > 0, err
		},
		"explain": func(q query.Query) (bool, error) {
			e, err := r.Explain(ctx, q, 0)
			return e != nil, err
		},
	} {
		var found bool
		err := faulttest.Bounded(t, what+", "+way, mebibytes<<20, func() error {
			q, err := from()
			if err == nil {
				found, err = run(q)
			}
			return err
		})
		if refusal == "" && (err != nil || !found) || refusal != "" && (err == nil || !strings.Contains(err.Error(), refusal)) {
			t.Errorf("%s, %s: found %t with the error %.200v, want %q", what, way, found, err, refusal)
		}
	}
}

// atAndPast calls check with a limit and no refusal, and then with one more.
func atAndPast(limit int, refusal string, check func(n int, refusal string)) {
	check(limit, "")
	check(limit+1, refusal)
}

func TestTheLimitOnBytes(t *testing.T) {
	r := indexOf(t, nil, "lake")
	atAndPast(query.MaxBytes, "limit of 1048576 bytes", func(n int, refusal string) {
		padded := func(text string) string { return text + strings.Repeat(" ", n-len(text)) }
		checkLimit(t, "text", r, asText(r, padded("lake")), 16, refusal)
		checkLimit(t, "lenient text", r, asValue(query.ParseLenient(padded("lake"), r)), 16, refusal)
		checkLimit(t, "JSON", r, asJSON(padded(`{"match": {"query": "lake"}}`)), 16, refusal)
		checkLimit(t, "value", r, asValue(query.AnyWord("", padded("lake"))), 16, refusal)
	})
}

func TestTheLimitOnLevels(t *testing.T) {
	r := indexOf(t, nil, "lake tarn", "lake")
	atAndPast(query.MaxDepth, "limit of 64 levels", func(n int, refusal string) {
		checkLimit(t, "text", r, asText(r, strings.Repeat("tarn +(", n-1)+"lake"+strings.Repeat(")", n-1)), 32, refusal)
		checkLimit(t, "JSON", r, asJSON(strings.Repeat(`{"boolean": {"must": [`, n-1)+`{"match_all": {}}`+strings.Repeat("]}}", n-1)), 32, refusal)
		var q query.Query = query.AnyWord("", "lake tarn")
		for level := range n - 1 {
			q = []query.Query{
				&query.Boolean{Should: []query.Query{q, query.ExactPhrase("", "lake tarn")}},
				&query.Boolean{Must: []query.Query{q}, Should: []query.Query{query.StartsWith("", "t")}},
				&query.Boost{Positive: q, Negative: query.AnyWord("", "lake"), NegativeBoost: new(float32(0.99))},
			}[level%3]
		}
		checkLimit(t, "value", r, asValue(q), 32, refusal)
	})
	cycle := new(query.Boolean)
	cycle.Must = []query.Query{cycle}
	checkLimit(t, "cycle", r, asValue(cycle), 1, "limit of 64 levels")
}

// The rows and queries are such that each would take far longer than the test allows.
func TestSlowQueriesStopOnceCancelled(t *testing.T) {
	words := indexOf(t, nil, strings.Repeat("x y ", 100_000))
	many := indexOf(t, nil, slices.Repeat([]string{"x y"}, 100_000)...)
	grams := indexOf(t, map[string]string{"tokenizer": "ngram", "ngram.min-gram": "1", "ngram.max-gram": "2"}, strings.Repeat("xy", 50_000))
	repeated := func(q query.Query) []query.Query { return slices.Repeat([]query.Query{q}, 30_000) }
	for name, c := range map[string]struct {
		r *engine.Reader
		q query.Query
	}{
		"long phrase":        {words, &query.Phrase{Text: strings.Repeat("x y ", 30_000)}},
		"sloppy phrase":      {words, &query.Phrase{Text: strings.Repeat("x y ", 30_000), Slop: 1 << 20}},
		"sloppy grams":       {grams, &query.Phrase{Text: strings.Repeat("xy", 20_000), Slop: 3}},
		"many phrases":       {many, &query.Boolean{Must: repeated(query.ExactPhrase("", "x y"))}},
		"many that must add": {many, &query.Boolean{Should: repeated(query.ExactPhrase("", "x y")), MinimumShouldMatch: 2}},
	} {
		for _, count := range []bool{false, true} {
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			err := faulttest.Bounded(t, name, 1<<30, func() (err error) {
				if count {
					_, err = c.r.Count(ctx, c.q, engine.SearchOptions{})
				} else {
					_, err = c.r.Search(ctx, c.q, engine.SearchOptions{})
				}
				return err
			})
			if cancel(); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s: got %v, want the context's error", name, err)
			}
		}
	}
}
