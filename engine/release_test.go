package engine_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

var release = flag.Bool("release", false, "write the archives of a new format version")

// A sample is one kind of archive.
type sample struct {
	name, layout string
	rows         int
	options      options
	words        []string
	unstored     bool
}

var samples = []sample{
	{name: "empty"},
	{name: "default", rows: 300},
	{name: "unstored", rows: 300, unstored: true},
	{name: "no-positions", rows: 300, options: options{"with-position": "false"}},
	{name: "no-filters", rows: 100, options: options{"stem": "false", "remove-stop-words": "false", "lower-case": "false", "ascii-folding": "false"}},
	{name: "own-scores", rows: 100, options: options{"bm25.k1": "2", "bm25.b": "0.3", "stop-words": "lake;data"}},
	{name: "fields", rows: 100, options: options{"text-fields": "a,b,c", "fields.a.tokenizer": "whitespace", "fields.b.tokenizer": "raw"}},
	{name: "ngram", rows: 60, options: options{"tokenizer": "ngram"}},
	{name: "ngram-sizes", rows: 60, options: options{"tokenizer": "ngram", "ngram.min-gram": "1", "ngram.max-gram": "3"}},
	{name: "jieba", rows: 100, words: oracle.Chinese, options: options{"tokenizer": "jieba", "jieba.user-words": "数据湖"}},
	{name: "jieba-offsets", rows: 100, words: oracle.Chinese, options: options{"tokenizer": "jieba", "jieba.ordinal-position": "false"}},
	{name: "native-analysis", rows: 100, options: options{"native-analysis": "true"}},
	{name: "ids-with-holes", rows: 300, layout: "thinning"},
	{name: "ids-listed", rows: 1100, layout: "very sparse"},
	{name: "ids-largest", rows: 50, layout: "up to the largest"},
	// Several partitions, with inline lists.
	{name: "many-terms", rows: 2000, words: numberedWords(20_000)},
	// Each kind of container under several keys, and lists of several parts and pages.
	{name: "long-lists", rows: 70_000, layout: "offset", unstored: true,
		words: slices.Concat(slices.Repeat([]string{"lake"}, 3000), slices.Repeat([]string{"data", "run"}, 100), oracle.English)},
}

func numberedWords(n int) (words []string) {
	for i := range uint32(n) {
		words = append(words, fmt.Sprintf("w%x", i*2654435761))
	}
	return words
}

// inflected words tie an archive to each language's stemmer and stop list, which a library could change.
var inflected = map[string]string{
	"arabic":     "البحيرات الجبلية والمسافرون يكتبون رسائلهم",
	"danish":     "bjergsøerne og vandrerne fandt stierne hurtigere",
	"dutch":      "de bergmeren en wandelaars ontdekten mogelijkheden",
	"english":    "the generously dying skies of universities communicated",
	"finnish":    "järvissä ja vuorilla vaeltajat kulkevat polkujaan",
	"french":     "les lacs montagneux étaient merveilleusement éclairés",
	"german":     "die Bergseen für Wanderungen überraschen größere Häuser",
	"greek":      "οι ορεινές λίμνες μαγεύουν τους ταξιδιώτες",
	"hungarian":  "a hegyekben tavakat találtak vándoraink",
	"italian":    "i laghetti alpini splendevano meravigliosamente",
	"norwegian":  "fjellvannene og vandrerne oppdaget mulighetene",
	"portuguese": "as lagoas montanhosas brilhavam nas explorações",
	"romanian":   "lacurile munților străluceau călătorilor",
	"russian":    "горные озёра и путешественники встречались радостно",
	"spanish":    "las lagunas montañosas brillaban maravillosamente",
	"swedish":    "fjällsjöarna och vandrarna upptäckte möjligheterna",
	"tamil":      "மலைகளில் ஏரிகள் பயணிகளுக்கு இருக்கின்றன",
	"turkish":    "dağlardaki göllerimizden yolcular geçiyorlardı",
}

// TestRelease writes a new version's archives: go test ./engine -run 'TestRelease$' -release
func TestRelease(t *testing.T) {
	const versionAt = 20 // past the framing of the head
	dir := filepath.Join(releasedFiles, fmt.Sprint("v", build(engine.WriterOptions{}, nil)[versionAt]), "archives")
	if _, err := os.Stat(dir); (err == nil) == *release {
		t.Fatalf("%s: a format version's archives are written once, by -release", dir)
	}
	if !*release {
		return
	}
	check(os.MkdirAll(dir, 0o777))
	random := seeded(t)
	for _, s := range samples {
		shape := oracle.Shape{Fields: must(oracle.New(s.options, nil)).Fields(), Words: s.words, Separator: " ", MaxWords: 12}
		if s.words == nil {
			shape.Words = oracle.English
		}
		rows := oracle.RandomRows(random, oracle.RandomIDs(random, cmp.Or(s.layout, "contiguous"), s.rows), shape)
		s.write(dir, rows, s.queries(random, rows))
	}

	languages := sample{name: "languages", options: options{"max-token-length": "80"}}
	var rows []oracle.Row
	var queries []query.Query
	names := slices.Sorted(maps.Keys(inflected))
	languages.options["text-fields"] = strings.Join(names, ",")
	for i, name := range names {
		languages.options["fields."+name+".language"] = name
		rows = append(rows, oracle.Row{ID: int64(i), Values: []oracle.Value{{Field: name, Text: inflected[name]}}})
		queries = append(queries, &query.Match{Column: name, Text: inflected[name]})
	}
	languages.write(dir, rows, queries)
}

// queries draws some that find something.
func (s sample) queries(random *rand.Rand, rows []oracle.Row) []query.Query {
	index := must(oracle.New(s.options, rows))
	queries := []query.Query{&query.MatchAll{}}
	for len(rows) > 0 && len(queries) < 25 {
		if q := index.RandomQuery(random, 1+len(queries)%2); len(must(index.Rank(q))) > 0 {
			queries = append(queries, q)
		}
	}
	return queries
}

// write stores the rows' archive, and what brute force says of them.
func (s sample) write(dir string, rows []oracle.Row, queries []query.Query) {
	index := must(oracle.New(s.options, rows))
	opts := engine.WriterOptions{Options: s.options}
	if !s.unstored {
		opts.Store = append(index.Fields(), "number")
	}
	w := must(engine.NewWriter(opts))
	defer w.Close()
	var ids []int64
	var stored []engine.Row
	for _, row := range rows {
		fields := fieldsOf(row)
		if !s.unstored {
			fields = append(fields, engine.Field{Name: "number", Text: fmt.Sprint(len(ids) % 7), Literal: true})
		}
		check(w.AddFields(row.ID, fields...))
		ids, stored = append(ids, row.ID), append(stored, fields)
	}

	want := expected{IDs: digest(ids)}
	if !s.unstored {
		want.Stored = digestRows(stored)
	}
	for i := range index.Fields() {
		want.Terms = append(want.Terms, digestTerms(index.Terms(i)))
	}
	for _, q := range queries {
		all := must(index.Rank(q))
		want.Searches = append(want.Searches, expectedSearch{must(json.Marshal(q)), int64(len(all)), all[:min(len(all), 2*releasedLimit)]})
	}
	aSearchALine := bytes.ReplaceAll(must(json.Marshal(want)), []byte(`{"Query":`), []byte("\n"+`{"Query":`))
	check(os.WriteFile(filepath.Join(dir, s.name+".json"), append(aSearchALine, '\n'), 0o666))
	check(os.WriteFile(filepath.Join(dir, s.name+".tarn"), written(w), 0o666))
}
