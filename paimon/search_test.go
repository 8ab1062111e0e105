package paimon

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/internal/tabletest"
	"github.com/tarn/tarn/query"
)

var (
	ctx     = context.Background()
	allowed = CreateOptions{CommitOptions: CommitOptions{Column: "content", NoOtherWriters: true}, ReadersUseTarn: true}
)

func (f *fixture) open() *Table        { return must(Open(ctx, f.Dir, OpenOptions{})) }
func (f *fixture) createIndex() Commit { return must(CreateIndex(ctx, f.Dir, allowed)) }

func (f *fixture) text(mode Mode) *TextIndex {
	return must(f.open().Text(ctx, TextOptions{Column: "content", Mode: mode}))
}

func find(x *TextIndex, words string) (ids []int64) {
	for _, hit := range must(x.Search(ctx, query.AnyWord("", words), engine.SearchOptions{Limit: 1000})) {
		ids = append(ids, hit.RowID)
	}
	return ids
}

func wantEqual(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v\nwant %s", got, want)
	}
}

func wantError(t *testing.T, err, kind error, words string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v; want %q (%v)", err, words, kind)
	}
}

// archiveOf indexes the texts that are not empty, by their ids.
func archiveOf(texts map[int64]string) []byte {
	w := must(engine.NewWriter(engine.WriterOptions{Threads: 1}))
	for id, text := range texts {
		if text != "" {
			check(w.Add(id, text))
		}
	}
	var out bytes.Buffer
	must(w.WriteTo(&out))
	return out.Bytes()
}

func numbered(first int64, texts ...string) map[int64]string {
	byID := map[int64]string{}
	for i, text := range texts {
		byID[first+int64(i)] = text
	}
	return byID
}

func TestSearchEqualsEachShardAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	f, texts := newFixture(t.TempDir(), nil), randomTexts(random, 500)
	first, second := f.AppendTexts("a", texts[:130]...), f.AppendTexts("a", texts[130:250]...)
	f.AppendTexts("long/name", texts[250:420]...)
	f.createIndex()
	tail := f.AppendTexts("a", texts[420:]...)
	f.DeleteRows(first, false, 0, 99, 100)
	f.DeleteRows(second, true, 5)
	f.DeleteRows(tail, false, 1)
	deleted, unindexed := roaring64.BitmapOf(0, 99, 100, 135), numbered(420, texts[420:]...)
	delete(unindexed, 421) // so it is not in the statistics either

	var shards []*engine.Reader
	for _, s := range []span{{0, 99}, {100, 199}, {200, 249}, {250, 299}, {300, 399}, {400, 419}} {
		shards = append(shards, must(engine.Open(ctx, bytes.NewReader(archiveOf(numbered(s.first, texts[s.first:s.last+1]...))), engine.ReaderOptions{})))
	}
	all := append(slices.Clone(shards), must(engine.Open(ctx, bytes.NewReader(archiveOf(unindexed)), engine.ReaderOptions{})))
	for mode, readers := range map[Mode][]*engine.Reader{Fast: shards, Full: all, Detail: all} {
		x := f.text(mode)
		wantEqual(t, x.Coverage().Unsearched, map[Mode]string{Fast: "79", Full: "0", Detail: "0"}[mode])
		for range 30 {
			q := query.AnyWord("content", randomWords(random, 2))
			var want []engine.Hit
			for _, r := range readers {
				want = append(want, must(r.Search(ctx, q, engine.SearchOptions{Limit: 1000, Deleted: deleted}))...)
			}
			slices.SortFunc(want, engine.CompareHits)
			got := must(x.Search(ctx, q, engine.SearchOptions{Limit: 20}))
			wantEqual(t, got, fmt.Sprint(want[:min(20, len(want))]))
			wantEqual(t, must(x.Count(ctx, q, engine.SearchOptions{})), fmt.Sprint(len(want)))
			for i, row := range must(x.table.Rows(ctx, got)) {
				wantEqual(t, row.Text("content"), texts[got[i].RowID])
				wantEqual(t, must(x.Explain(ctx, q, got[i].RowID)).Score, fmt.Sprint(got[i].Score))
			}
		}
	}
}

func TestIndexedRowsThatHaveGoneAreNotFound(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	first := f.AppendTexts("a", "lake")
	f.AppendTexts("a", "lake")
	f.createIndex()
	f.Commit([]record{tabletest.Removal(first)})
	wantEqual(t, find(f.text(Fast), "lake"), "[1]")
}

func TestUnindexedRowsAreAnalysedAsTheIndexWas(t *testing.T) {
	f := newFixture(t.TempDir(), map[string]string{"global-index.search-mode": "FULL"})
	f.AppendTexts("a", "mountain")
	wantEqual(t, find(f.text(""), "mountains"), "[0]") // with no index at all
	opts := allowed
	opts.Options = map[string]string{"full-text.tokenizer": "ngram"}
	must(CreateIndex(ctx, f.Dir, opts))
	f.AppendTexts("a", "fountain")
	wantEqual(t, find(f.text(""), "unt"), "[0 1]")

	// So are those of a partition that has no index yet, when they get one too.
	f.AppendTexts("b", "county")
	opts.Options, opts.Partitions = nil, []map[string]string{{"dt": "b"}}
	for _, mode := range []Mode{Full, Fast} {
		wantEqual(t, find(must(must(Open(ctx, f.Dir, OpenOptions{Partitions: opts.Partitions})).Text(ctx, TextOptions{Mode: mode})), "unt"), "[2]")
		must(CreateIndex(ctx, f.Dir, opts))
	}
}

func TestSnapshotsTagsAndPartitions(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	wantEqual(t, find(f.text(Full), "lake"), "[]")
	f.AppendTexts("a", "lake")
	f.AppendTexts("b:c", "lake")
	f.Write("tag/tag-v1", f.Read("snapshot/snapshot-2"))
	f.createIndex()
	f.AppendTexts("a", "lake")
	search := func(opts OpenOptions) []int64 {
		return slices.Sorted(slices.Values(find(must(must(Open(ctx, f.Dir, opts)).Text(ctx, TextOptions{Column: "content", Mode: Full})), "lake")))
	}
	wantEqual(t, search(OpenOptions{Snapshot: 1}), "[0]")
	wantEqual(t, search(OpenOptions{Tag: "v1"}), "[0 1]")
	wantEqual(t, search(OpenOptions{Partitions: []map[string]string{{"dt": "a"}}}), "[0 2]")
	wantEqual(t, search(OpenOptions{Partitions: []map[string]string{{"dt": "b:c"}, {"dt": "z"}}}), "[1]")
	for _, hint := range []string{"1", "2", "3", "", "99"} {
		f.Write(latestHint, []byte(hint))
		wantEqual(t, f.open().Snapshot(), "4")
	}
	for words, opts := range map[string]OpenOptions{"no snapshot 9": {Snapshot: 9}, `no tag "v2"`: {Tag: "v2"}, "not a partition key": {Partitions: []map[string]string{{"id": "1"}}}} {
		_, err := Open(ctx, f.Dir, opts)
		wantError(t, err, nil, words)
	}
	_, err := Open(ctx, t.TempDir(), OpenOptions{})
	wantError(t, err, ErrNotTable, "")
}

// addLevel commits files with the given names to a level, each with the texts "lake", null
// and "lake", and their archive.
func addLevel(f *fixture, number int, names ...string) (entries []record) {
	l, texts := level{number: number}, map[int64]string{}
	for i, name := range names {
		rows := []string{"lake", "", "lake"}
		entries = append(entries, tabletest.AddFile(f.Table, "a", tabletest.Articles(int64(name[0]-'a')*10, "a", rows), record{"_FILE_NAME": name + ".parquet", "_LEVEL": number, "_FILE_SOURCE": 1}))
		l.files = append(l.files, &dataFile{FileMeta: &tablefile.FileMeta{Name: name + ".parquet", Rows: 3}})
		maps.Copy(texts, numbered(int64(3*i), rows...))
	}
	f.Commit(entries)
	f.AddIndex("a", FullText, 0, int64(3*len(names)-1), l.sourceList(), archiveOf(texts))
	return entries
}

func TestPrimaryKeyLevels(t *testing.T) {
	f := newFixture(t.TempDir(), map[string]string{"bucket": "1", optionDeletionVectors: "true", "pk-full-text.index.columns": "content"}, "id")
	f.DeleteRows(addLevel(f, 5, "a", "c")[1], false, 0)
	addLevel(f, 4, "b", "d")
	f.Commit([]record{tabletest.Removal(addLevel(f, 3, "e", "f")[0])}) // which leaves its archive stale
	f.AppendTexts("a", "lake")                                         // at level 0

	// All scores are equal, so the order is that of the file names, a page at a time.
	x := f.text("")
	var keys []string
	for opts := (engine.SearchOptions{Limit: 2}); ; {
		hits := must(x.Search(ctx, query.AnyWord("", "lake"), opts))
		if len(hits) == 0 {
			break
		}
		for _, row := range must(x.table.Rows(ctx, hits, "id")) {
			keys = append(keys, row.Text("id"))
		}
		opts.After = &hits[len(hits)-1]
	}
	wantEqual(t, keys, "[0 2 10 12 22 30 32]")
	wantEqual(t, []int64{x.Coverage().Unsearched, must(x.table.Count(ctx)), must(x.table.Indexes(ctx))[0].Indexed}, "[4 14 11]")
	wantEqual(t, must(x.Count(ctx, query.AnyWord("", "lake"), engine.SearchOptions{PreFilter: roaring64.BitmapOf(0, 3, 6, 8), Deleted: roaring64.BitmapOf(8)})), "2")
	_, err := x.Search(ctx, query.AnyWord("", "lake"), engine.SearchOptions{OmitScores: true, After: &engine.Hit{}})
	wantError(t, err, nil, "needs its score")
	_, err = x.table.Text(ctx, TextOptions{Mode: Full})
	wantError(t, err, errors.ErrUnsupported, "only in the mode fast")
}

func TestWhatIsNotReadIsNamed(t *testing.T) {
	set := func(key, value string) func(*fixture) {
		return func(f *fixture) { f.Options[key] = value; f.WriteSchema() }
	}
	for words, change := range map[string]func(*fixture){
		"format orc": func(f *fixture) {
			f.Commit([]record{tabletest.AddFile(f.Table, "a", []tabletest.Article{{}}, record{"_FILE_NAME": "x.orc"})})
		},
		"has version 1": func(f *fixture) {
			e := tabletest.AddFile(f.Table, "a", []tabletest.Article{{}}, nil)
			e["_VERSION"] = 1
			f.Commit([]record{e})
		},
		"lucene-fts":      func(f *fixture) { f.AddIndex("a", "lucene-fts", 0, 0, nil, nil) },
		"has version 4":   func(f *fixture) { f.Write("snapshot/snapshot-1", []byte(`{"version": 4}`)) },
		"format-table":    set("type", "format-table"),
		"fallback-branch": set("scan.fallback-branch", "old"),
		"created with data-evolution.enabled = true": set(optionDataEvolution, "false"),
	} {
		f := newFixture(t.TempDir(), nil)
		f.AppendTexts("a", "lake")
		change(f)
		table, err := Open(ctx, f.Dir, OpenOptions{})
		if err == nil {
			_, err = table.Text(ctx, TextOptions{Column: "content", Mode: Full})
		}
		wantError(t, err, errors.ErrUnsupported, words)
	}
}

func TestHybridTakesARouteOfAnyKind(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	f.AppendTexts("a", "lake lake", "lake hill hill", "hill")
	own := Route{Weight: 3, Search: func(context.Context) ([]engine.Hit, error) { return []engine.Hit{{RowID: 1, Score: 9}}, nil }}
	text := f.text(Full).Route(query.AnyWord("", "lake"), engine.SearchOptions{}, 0)
	wantEqual(t, must(Hybrid(ctx, engine.MRR, 0, text, own)), "[{1 3.5} {0 1}]")
	_, err := Hybrid(ctx, engine.MRR, 0, text, Route{Search: func(context.Context) ([]engine.Hit, error) { return nil, os.ErrClosed }})
	wantError(t, err, os.ErrClosed, "route 2")
}

func TestPartitionsAreChosenByValue(t *testing.T) {
	for _, c := range []struct {
		typ          string
		slot         uint64
		same         []string
		other, wrong string
	}{
		{"INT", 1, []string{"1", "01", "+1"}, "10", "one"},
		{"BOOLEAN", 1, []string{"true", "TRUE"}, "false", "yes"},
		{"DECIMAL(10, 2)", 150, []string{"1.50", "1.5"}, "15", "1,5"},
		{"DATE", 31, []string{"1970-02-01", "1970/2/1", "31"}, "32", "01.02.1970"},
		{"TIMESTAMP(3)", 60_000, []string{"1970-01-01 00:01:00.000", "1970-01-01 00:01:00", "1970-01-01T00:01"}, "1970-01-01", "noon"},
	} {
		f := newFixture(t.TempDir(), nil)
		f.Fields[2]["type"] = c.typ
		f.WriteSchema()
		entry := tabletest.AddFile(f.Table, "a", []tabletest.Article{{}}, nil)
		entry["_PARTITION"] = binary.LittleEndian.AppendUint64(tabletest.PartitionKey("")[:12], c.slot)
		f.Commit([]record{entry})
		open := func(value string) (*Table, error) {
			return Open(ctx, f.Dir, OpenOptions{Partitions: []map[string]string{{"dt": value}}})
		}
		for _, value := range append(c.same, c.other, "__DEFAULT_PARTITION__") {
			if chosen := must(must(open(value)).Count(ctx)) == 1; chosen != slices.Contains(c.same, value) {
				t.Errorf("%s, %s: chosen is %v", c.typ, value, chosen)
			}
		}
		_, err := open(c.wrong)
		wantError(t, err, nil, `the partition key "dt"`)
	}
}

// Paimon takes only the columns from an earlier schema.
func TestAnEarlierSnapshotIsReadByTheLatestOptions(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	f.AppendTexts("a", "lake")
	f.Write("tag/tag-v1", f.Read("snapshot/snapshot-1"))
	f.Fields[1]["name"], f.Options["global-index.search-mode"] = "renamed", "full"
	f.WriteSchema()
	earlier := []OpenOptions{{Snapshot: 1}, {Tag: "v1"}}
	for _, opts := range earlier {
		wantEqual(t, find(must(must(Open(ctx, f.Dir, opts)).Text(ctx, TextOptions{Column: "content"})), "lake"), "[0]")
	}
	f.Options["query-auth.enabled"] = "true"
	f.WriteSchema()
	for _, opts := range earlier {
		_, err := Open(ctx, f.Dir, opts)
		wantError(t, err, errors.ErrUnsupported, "query-auth.enabled")
	}

	// Deletion vectors do not mark the old versions in files from before they were enabled.
	f = newFixture(t.TempDir(), nil, "id")
	f.AppendTexts("a", "lake")
	f.Options[optionDeletionVectors] = "true"
	f.WriteSchema()
	_, err := must(Open(ctx, f.Dir, earlier[0])).Count(ctx)
	wantError(t, err, errors.ErrUnsupported, "does not merge")
}
