package fuzz

import (
	"bytes"
	"maps"
	"strings"
	"testing"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/tokenize"
)

// termRows counts the rows that hold each term.
type termRows = map[string]int64

// FuzzWriter takes options as key=value, separated by spaces, and rows separated by "|".
func FuzzWriter(f *testing.F) {
	const text = "The Frozen lakes|e\u0301te\u0301 ΟΔΟΣ \xff\x00 Straße||清华大学 3.5% internationalization’s|lakes"
	for _, options := range []string{
		"", "language=de stop-words=lakes;x", "tokenizer=whitespace lower-case=false with-position=false", "tokenizer=raw native-analysis=true",
		"tokenizer=ngram ngram.min-gram=1 ngram.max-gram=4 stem=true", "tokenizer=jieba jieba.ordinal-position=false jieba.user-words=华大学",
		"columns=a,b fields.a.language=greek max-token-length=9 bm25.k1=0",
	} {
		f.Add(options, text)
	}
	f.Fuzz(func(t *testing.T, spec, text string) {
		given := map[string]string{}
		for option := range strings.FieldsSeq(spec) {
			key, value, _ := strings.Cut(option, "=")
			given[key] = value
		}
		options, err := tokenize.ParseOptions(given)
		if err != nil || len(text) > 500 {
			return
		}
		field, rows, want := options.Fields[0], strings.Split(text, "|"), termRows{}
		for _, row := range rows {
			held := map[string]bool{}
			for token := range field.Analyzer.TokensSeq(row) {
				if token.Dropped == tokenize.Kept && !held[token.Term] {
					held[token.Term] = true
					want[token.Term]++
				}
			}
		}
		got, stored, err := indexedTerms(t, given, field.Name, rows)
		if err != nil || !maps.Equal(got, want) || !maps.Equal(stored, options.Map()) {
			t.Fatalf("got the terms %v under %v, and %v; want %v under %v", got, stored, err, want, options.Map())
		}
	})
}

// indexedTerms builds and verifies an archive, and returns the terms of a field and its options.
func indexedTerms(t *testing.T, options map[string]string, field string, rows []string) (termRows, map[string]string, error) {
	t.Helper()
	w, err := engine.NewWriter(engine.WriterOptions{Options: options, Threads: 1})
	if err != nil {
		return nil, nil, err
	}
	defer w.Close()
	for _, row := range rows {
		if err := w.AppendFields(engine.Field{Name: field, Text: row}); err != nil {
			return nil, nil, err
		}
	}
	var file bytes.Buffer
	if _, err := w.WriteTo(&file); err != nil {
		return nil, nil, err
	}
	r, err := engine.Open(t.Context(), bytes.NewReader(file.Bytes()), engine.ReaderOptions{Cache: archive.NewCache(1 << 20)})
	if err != nil {
		return nil, nil, err
	}
	if err := r.Verify(t.Context()); err != nil {
		return nil, nil, err
	}
	terms := termRows{}
	err = r.Terms(t.Context(), field, func(term string, rows int64) bool {
		terms[term] = rows
		return true
	})
	return terms, r.Options().Map(), err
}
