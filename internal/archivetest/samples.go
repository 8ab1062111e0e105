package archivetest

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/ftindex/fixture"
	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

// A Sample is a sound archive, and all that tests ask of it.
type Sample struct {
	Name  string
	Data  []byte
	Calls []Call[*engine.Reader]
}

// NewSample describes an archive of some rows that VariedRows made. It panics if that is not sound.
func NewSample(name string, data []byte, rows []oracle.Row) Sample {
	return Sample{name, data, ReaderCalls(Queries(must(Open(data))), SomeIDs(rows))}
}

// Open opens an archive with a cache of its own. Half of all archives are read as Paimon reads them.
func Open(data []byte) (*engine.Reader, error) {
	opts := engine.ReaderOptions{Cache: archive.NewCache(16 << 20), ExactReads: crc32.ChecksumIEEE(data)%2 == 0}
	return engine.Open(context.Background(), bytes.NewReader(data), opts)
}

// Queries returns one of each kind that an archive of VariedRows can answer.
func Queries(r *engine.Reader) (queries []query.Query) {
	texts := []string{`lake`, `data run colour red`, `+lake +data -red`, `universit* colur~1 *ta`, `-colour`}
	if r.Options().Map()["with-position"] != "false" {
		texts = append(texts, `"lake data"`, `red "data colour data"~3 "lake running"~1`)
	}
	for _, text := range texts {
		queries = append(queries, query.ParseLenient(text, r))
	}
	return queries
}

// SomeIDs returns the ids of a few rows, the long one of VariedRows among them.
func SomeIDs(rows []oracle.Row) []int64 {
	if len(rows) == 0 {
		return nil
	}
	return []int64{rows[longRow].ID, rows[0].ID, rows[len(rows)/2].ID, rows[len(rows)-1].ID}
}

const longRow = 7

// VariedRows have a term for each kind of list and, from 300 rows, for each kind of container.
func VariedRows(n int, id func(row int64) int64) []oracle.Row {
	random, rows := rand.New(rand.NewPCG(uint64(n), 1)), make([]oracle.Row, n)
	for i := range rows {
		var text strings.Builder
		for n, word := range []string{"lake ", "data ", "running ", "universities ", "colour ", "red "} {
			if random.IntN(1+n*n) == 0 {
				text.WriteString(strings.Repeat(word, 1+random.IntN(3)*random.IntN(2)))
			}
		}
		if i == longRow {
			text.WriteString(strings.Repeat("data colour ", min(n*n/20, 520)) + "高山湖泊")
		}
		rows[i] = oracle.Row{ID: id(int64(i)), Values: []oracle.Value{{Field: "text", Text: strings.TrimSpace(text.String())}}}
	}
	return rows
}

// titled gives every fifth row a second field, and a second value of the first.
func titled(rows []oracle.Row) []oracle.Row {
	for i := 0; i < len(rows); i += 5 {
		rows[i].Values = append(rows[i].Values, oracle.Value{Field: "title", Text: fmt.Sprint("red lake ", i%3)}, oracle.Value{Field: "text", Text: "lake"})
	}
	return rows
}

// Dense numbers rows from 0.
func Dense(row int64) int64 { return row }

func sparse(row int64) int64 { return 1<<62 + 1000*row }

// Build writes an archive of some rows. Options are written as key=value, separated by spaces.
func Build(rows []oracle.Row, options string, store ...string) []byte {
	opts := engine.WriterOptions{Options: map[string]string{}, Store: store}
	for option := range strings.FieldsSeq(options) {
		key, value, _ := strings.Cut(option, "=")
		opts.Options[key] = value
	}
	w := must(engine.NewWriter(opts))
	defer w.Close()
	for _, row := range rows {
		var fields []engine.Field
		for _, value := range row.Values {
			fields = append(fields, engine.Field{Name: value.Field, Text: value.Text})
		}
		must(0, w.AddFields(row.ID, fields...))
	}
	var out bytes.Buffer
	must(w.WriteTo(&out))
	return out.Bytes()
}

// Samples returns an archive of each kind that Tarn writes.
var Samples = sync.OnceValue(func() (samples []Sample) {
	add := func(name string, rows []oracle.Row, options string, store ...string) {
		samples = append(samples, NewSample(name, Build(rows, options, store...), rows))
	}
	add("stemmed and stored", VariedRows(300, Dense), "", "text")
	add("listed ids", VariedRows(100, sparse), "stem=false")
	add("holes in two containers", VariedRows(300, func(row int64) int64 { return 65_400 + 2*row }), "tokenizer=whitespace stem=false")
	add("no positions", VariedRows(300, Dense), "with-position=false")
	add("two fields, one stored", titled(VariedRows(100, sparse)), "text-fields=text,title", "title")
	add("grams", VariedRows(40, Dense), "tokenizer=ngram ngram.min-gram=3 ngram.max-gram=4")
	add("raw", VariedRows(40, Dense), "tokenizer=raw")
	add("jieba", VariedRows(40, Dense), "tokenizer=jieba jieba.ordinal-position=false")
	add("empty", nil, "", "text")

	var merged, converted bytes.Buffer
	rows := VariedRows(100, Dense)
	half := must(Open(Build(rows[:50], "")))
	inputs := []engine.MergeInput{{Reader: half, Deleted: setOf([]int64{3, 4})}, {Reader: half, Offset: 50}}
	must(engine.Merge(context.Background(), &merged, inputs, engine.BuildOptions{}))
	must(engine.Convert(context.Background(), &converted, bytes.NewReader(Native(fixture.Spec{Tokenizer: "ngram"}, rows[:30])), engine.BuildOptions{}))
	return append(samples, NewSample("merged", merged.Bytes(), rows), NewSample("converted", converted.Bytes(), rows[:30]))
})

// Native writes an archive as Paimon's native engine would, with a segment for each list of
// rows. Its one field is "text", unless spec names others.
func Native(spec fixture.Spec, segments ...[]oracle.Row) []byte {
	if spec.Fields == nil {
		spec.Fields = []string{"text"}
	}
	return fixture.New(spec, segments...).Pack()
}

// NativeSamples returns an archive of each kind that Paimon's native engine writes.
var NativeSamples = sync.OnceValue(func() (samples []Sample) {
	add := func(name string, spec fixture.Spec, rows []oracle.Row) {
		samples = append(samples, NewSample("native, "+name, Native(spec, rows), rows))
	}
	add("stemmed", fixture.Spec{Tokenizer: "default", English: true}, VariedRows(140, Dense))
	add("no positions", fixture.Spec{Tokenizer: "raw", NoPositions: true}, VariedRows(20, sparse))
	add("grams", fixture.Spec{Tokenizer: "ngram"}, VariedRows(10, Dense))
	rows := titled(VariedRows(30, func(row int64) int64 { return row * 7 % 31 }))
	twice := Native(fixture.Spec{Fields: []string{"text", "title"}, Tokenizer: "whitespace"}, rows[:20], rows[20:])
	return append(samples, NewSample("native, two fields and segments", twice, rows), NewSample("native, empty", Native(fixture.Spec{Tokenizer: "default"}), nil))
})

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
