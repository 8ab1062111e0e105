package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"hash/crc32"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

type options = map[string]string

// searcher is a Reader or Shards.
type searcher interface {
	Search(context.Context, query.Query, engine.SearchOptions) ([]engine.Hit, error)
	Count(context.Context, query.Query, engine.SearchOptions) (int64, error)
	Matches(context.Context, query.Query, engine.SearchOptions) (*roaring64.Bitmap, error)
}

// must is for calls whose failure no test expects.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

var seed = flag.Uint64("seed", 0, "varies the random tests")

// seeded returns numbers that depend only on the test's name and on -seed.
func seeded(t *testing.T) *rand.Rand {
	return rand.New(rand.NewPCG(*seed, uint64(crc32.ChecksumIEEE([]byte(t.Name())))))
}

// trials cuts a number of trials down for a short run.
func trials(n int) int {
	if testing.Short() {
		return 1 + n/8
	}
	return n
}

func show(q query.Query) string { return string(must(json.Marshal(q))) }

func parse(text string) query.Query { return must(query.ParseJSON([]byte(text))) }

func fieldsOf(row oracle.Row) []engine.Field {
	fields := make([]engine.Field, len(row.Values))
	for i, value := range row.Values {
		fields[i] = engine.Field{Name: value.Field, Text: value.Text}
	}
	return fields
}

func written(w *engine.Writer) []byte {
	var out bytes.Buffer
	must(w.WriteTo(&out))
	return out.Bytes()
}

func addRows(w *engine.Writer, rows []oracle.Row) error {
	for _, row := range rows {
		if err := w.AddFields(row.ID, fieldsOf(row)...); err != nil {
			return err
		}
	}
	return nil
}

func build(opts engine.WriterOptions, rows []oracle.Row) []byte {
	w := must(engine.NewWriter(opts))
	defer w.Close()
	check(addRows(w, rows))
	return written(w)
}

// cold gives a reader a cache of its own, so that it reads what it needs.
func cold() engine.ReaderOptions {
	return engine.ReaderOptions{Cache: archive.NewCache(1 << 28)}
}

func open(data []byte) *engine.Reader {
	return must(engine.Open(context.Background(), bytes.NewReader(data), cold()))
}

func openWithCache(data []byte, size int64) *engine.Reader {
	return must(engine.Open(context.Background(), bytes.NewReader(data), engine.ReaderOptions{Cache: archive.NewCache(size)}))
}

// corpus is the same rows in an archive and in the oracle.
type corpus struct {
	*engine.Reader
	options engine.WriterOptions
	rows    []oracle.Row
	data    []byte
	oracle  *oracle.Index
}

// newCorpus stores every field.
func newCorpus(o options, rows []oracle.Row) *corpus {
	c := &corpus{rows: rows, oracle: must(oracle.New(o, rows))}
	c.options = engine.WriterOptions{Options: o, Store: c.oracle.Fields()}
	c.data = build(c.options, rows)
	c.Reader = open(c.data)
	return c
}

// table makes a corpus of rows numbered from 0. In a text, "|" starts another value,
// and a value is for the field "text" unless it starts with "name=".
func table(o options, texts ...string) *corpus {
	rows := make([]oracle.Row, len(texts))
	for i, text := range texts {
		rows[i].ID = int64(i)
		for value := range strings.SplitSeq(text, "|") {
			field, text, named := strings.Cut(value, "=")
			if !named {
				field, text = "text", value
			}
			rows[i].Values = append(rows[i].Values, oracle.Value{Field: field, Text: text})
		}
	}
	return newCorpus(o, rows)
}

// articles makes a corpus with two fields of random English words.
func articles(random *rand.Rand, layout string, rows int) *corpus {
	shape := oracle.Shape{Fields: []string{"title", "body"}, Words: oracle.English, Separator: " ", MaxWords: 12}
	return newCorpus(options{"text-fields": "title,body"}, oracle.RandomRows(random, oracle.RandomIDs(random, layout, rows), shape))
}

func idsOf(hits []engine.Hit) []int64 {
	ids := make([]int64, len(hits))
	for i, hit := range hits {
		ids[i] = hit.RowID
	}
	return ids
}
