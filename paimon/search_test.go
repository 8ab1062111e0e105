package paimon

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/query"
)

var (
	ctx     = context.Background()
	allowed = CreateOptions{CommitOptions: CommitOptions{Column: "content", NoOtherWriters: true}, ReadersUseTarn: true}
)

func (f *fixture) open() *Table        { return must(Open(ctx, f.dir, OpenOptions{})) }
func (f *fixture) createIndex() Commit { return must(CreateIndex(ctx, f.dir, allowed)) }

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
	first, second := f.appendTexts("a", texts[:130]...), f.appendTexts("a", texts[130:250]...)
	f.appendTexts("long/name", texts[250:420]...)
	f.createIndex()
	tail := f.appendTexts("a", texts[420:]...)
	f.deleteRows(first, false, 0, 99, 100)
	f.deleteRows(second, true, 5)
	f.deleteRows(tail, false, 1)
	deleted, unindexed := roaring64.BitmapOf(0, 99, 100, 135), numbered(420, texts[420:]...)
	delete(unindexed, 421) // so it is not in the statistics either

	var shards []*engine.Reader
	for _, s := range []span{{0, 99}, {100, 199}, {200, 249}, {250, 299}, {300, 399}, {400, 419}} {
		shards = append(shards, must(engine.Open(ctx, bytes.NewReader(archiveOf(numbered(s.first, texts[s.first:s.last+1]...))), engine.ReaderOptions{})))
	}
	all := append(slices.Clone(shards), must(engine.Open(ctx, bytes.NewReader(archiveOf(unindexed)), engine.ReaderOptions{})))
	for mode, readers := range map[Mode][]*engine.Reader{Fast: shards, Full: all, Detail: all} {
		x := f.text(mode)
		wantEqual(t, x.Unsearched(), map[Mode]string{Fast: "79", Full: "0", Detail: "0"}[mode])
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

func TestRewrittenRowsCountAsUnindexed(t *testing.T) {
	for name, source := range map[string][]byte{"the scan is recorded": scanRecord(2), "it is not": nil} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t.TempDir(), nil)
			f.appendTexts("a", "old", "old")
			second := f.appendTexts("a", "old", "old")
			f.addIndex("a", "", span{0, 3}, source, archiveOf(numbered(0, "old", "old", "old", "old")))
			f.rewrite("a", second, "new", "old")
			wantEqual(t, []any{find(f.text(Fast), "old new"), f.text(Fast).Unsearched()}, "[[0 1] 2]")
			wantEqual(t, []any{find(f.text(Full), "new"), len(find(f.text(Full), "old"))}, "[[2] 3]")
			wantEqual(t, must(f.open().Indexes(ctx))[0].Unindexed, "2")

			commit := f.createIndex()
			wantEqual(t, []any{commit.Added, commit.Removed, find(f.text(Fast), "new"), f.text(Fast).Unsearched()}, "[1 1 [2] 0]")
		})
	}
}

func TestCompactionKeepsAnIndexCurrent(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	old := f.appendTexts("a", "lake")
	f.createIndex()
	merged := addFile(f, "a", articles(0, "a", []string{"lake"}), record{"_FIRST_ROW_ID": 0, "_WRITE_COLS_SEQUENCES": []int64{3, 1, 1}})
	f.commit([]record{removal(old), merged})
	wantEqual(t, find(f.text(Fast), "lake"), "[0]")
}

func TestCompactionWithLaterRowsHidesNoRewrite(t *testing.T) {
	for action, afterExpiry := range map[string]string{"THROW_ERROR": "1", "IGNORE": "3"} {
		f := newFixture(t.TempDir(), map[string]string{"global-index.column-update-action": action})
		first, second := f.appendTexts("a", "lake"), f.appendTexts("a", "lake")
		f.createIndex()
		inputs := []record{first, second, f.rewrite("a", second, "hill"), f.appendTexts("a", "lake")}
		merged := addFile(f, "a", articles(0, "a", []string{"lake", "hill", "lake"}), record{"_FIRST_ROW_ID": 0, "_MAX_SEQUENCE_NUMBER": 5, "_FILE_SOURCE": sourceCompaction})
		f.commit([]record{removal(inputs[0]), removal(inputs[1]), removal(inputs[2]), removal(inputs[3]), merged})
		wantEqual(t, []any{find(f.text(Fast), "lake"), f.text(Fast).Unsearched()}, "[[0] 2]")
		check(os.Remove(filepath.Join(f.dir, "snapshot/snapshot-5")))
		wantEqual(t, f.text(Fast).Unsearched(), afterExpiry)
	}
}

func TestIndexedRowsThatHaveGoneAreNotFound(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	first := f.appendTexts("a", "lake")
	f.appendTexts("a", "lake")
	f.createIndex()
	f.commit([]record{removal(first)})
	wantEqual(t, find(f.text(Fast), "lake"), "[1]")
}

func TestUnindexedRowsAreAnalysedAsTheIndexWas(t *testing.T) {
	f := newFixture(t.TempDir(), map[string]string{"global-index.search-mode": "FULL"})
	f.appendTexts("a", "mountain")
	wantEqual(t, find(f.text(""), "mountains"), "[0]") // with no index at all
	opts := allowed
	opts.Options = map[string]string{"full-text.tokenizer": "ngram"}
	must(CreateIndex(ctx, f.dir, opts))
	f.appendTexts("a", "fountain")
	wantEqual(t, find(f.text(""), "unt"), "[0 1]")

	// So are those of a partition that has no index yet, when they get one too.
	f.appendTexts("b", "county")
	opts.Options, opts.Partitions = nil, []map[string]string{{"dt": "b"}}
	for _, mode := range []Mode{Full, Fast} {
		wantEqual(t, find(must(must(Open(ctx, f.dir, OpenOptions{Partitions: opts.Partitions})).Text(ctx, TextOptions{Mode: mode})), "unt"), "[2]")
		must(CreateIndex(ctx, f.dir, opts))
	}
}

func TestSnapshotsTagsAndPartitions(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	wantEqual(t, find(f.text(Full), "lake"), "[]")
	f.appendTexts("a", "lake")
	f.appendTexts("b:c", "lake")
	f.write("tag/tag-v1", f.read("snapshot/snapshot-2"))
	f.createIndex()
	f.appendTexts("a", "lake")
	search := func(opts OpenOptions) []int64 {
		return slices.Sorted(slices.Values(find(must(must(Open(ctx, f.dir, opts)).Text(ctx, TextOptions{Column: "content", Mode: Full})), "lake")))
	}
	wantEqual(t, search(OpenOptions{Snapshot: 1}), "[0]")
	wantEqual(t, search(OpenOptions{Tag: "v1"}), "[0 1]")
	wantEqual(t, search(OpenOptions{Partitions: []map[string]string{{"dt": "a"}}}), "[0 2]")
	wantEqual(t, search(OpenOptions{Partitions: []map[string]string{{"dt": "b:c"}, {"dt": "z"}}}), "[1]")
	for _, hint := range []string{"1", "", "99"} {
		f.write(latestHint, []byte(hint))
		wantEqual(t, f.open().Snapshot(), "4")
	}
	for words, opts := range map[string]OpenOptions{"no snapshot 9": {Snapshot: 9}, `no tag "v2"`: {Tag: "v2"}, "not a partition key": {Partitions: []map[string]string{{"id": "1"}}}} {
		_, err := Open(ctx, f.dir, opts)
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
		entries = append(entries, addFile(f, "a", articles(int64(name[0]-'a')*10, "a", rows), record{"_FILE_NAME": name + ".parquet", "_LEVEL": number, "_FILE_SOURCE": sourceCompaction}))
		l.files = append(l.files, &dataFile{fileMeta: fileMeta{Name: name + ".parquet", Rows: 3}})
		maps.Copy(texts, numbered(int64(3*i), rows...))
	}
	f.commit(entries)
	f.addIndex("a", "", span{0, int64(3*len(names) - 1)}, l.sourceList(), archiveOf(texts))
	return entries
}

func TestPrimaryKeyLevels(t *testing.T) {
	f := newFixture(t.TempDir(), map[string]string{"bucket": "1", optionDeletionVectors: "true", "pk-full-text.index.columns": "content"}, "id")
	f.deleteRows(addLevel(f, 5, "a", "c")[1], false, 0)
	addLevel(f, 4, "b", "d")
	f.commit([]record{removal(addLevel(f, 3, "e", "f")[0])}) // which leaves its archive stale
	f.appendTexts("a", "lake")                               // at level 0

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
	wantEqual(t, []int64{x.Unsearched(), must(x.table.Count(ctx)), must(x.table.Indexes(ctx))[0].Indexed}, "[4 14 11]")
	wantEqual(t, must(x.Count(ctx, query.AnyWord("", "lake"), engine.SearchOptions{PreFilter: roaring64.BitmapOf(0, 3, 6, 8), Deleted: roaring64.BitmapOf(8)})), "2")
	_, err := x.table.Text(ctx, TextOptions{Mode: Full})
	wantError(t, err, errors.ErrUnsupported, "only in the mode fast")
}

func TestWhatIsNotReadIsNamed(t *testing.T) {
	set := func(key, value string) func(*fixture) {
		return func(f *fixture) { f.options[key] = value; f.writeSchema() }
	}
	for words, change := range map[string]func(*fixture){
		"format orc":      func(f *fixture) { f.commit([]record{addFile(f, "a", []article{{}}, record{"_FILE_NAME": "x.orc"})}) },
		"has version 1":   func(f *fixture) { e := addFile(f, "a", []article{{}}, nil); e["_VERSION"] = 1; f.commit([]record{e}) },
		"lucene-fts":      func(f *fixture) { f.addIndex("a", "lucene-fts", span{0, 0}, nil, nil) },
		"has version 4":   func(f *fixture) { f.write("snapshot/snapshot-1", []byte(`{"version": 4}`)) },
		"format-table":    set("type", "format-table"),
		"fallback-branch": set("scan.fallback-branch", "old"),
		"created with data-evolution.enabled = true": set(optionDataEvolution, "false"),
	} {
		f := newFixture(t.TempDir(), nil)
		f.appendTexts("a", "lake")
		change(f)
		table, err := Open(ctx, f.dir, OpenOptions{})
		if err == nil {
			_, err = table.Text(ctx, TextOptions{Column: "content", Mode: Full})
		}
		wantError(t, err, errors.ErrUnsupported, words)
	}
}

func TestDamagedDeletionVectorIsAnError(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	name := f.deleteRows(f.appendTexts("a", "lake", "lake"), true, 1)
	table, whole := f.open(), f.read(name)
	for i := range whole {
		damaged := slices.Clone(whole)
		damaged[i] ^= 0x41
		for _, data := range [][]byte{damaged, whole[:i]} {
			f.write(name, data)
			_, err := table.Text(ctx, TextOptions{Column: "content"})
			wantError(t, err, nil, name[len("index/"):])
		}
	}
}

func TestDamagedMetadataNeverPanics(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	f.deleteRows(f.appendTexts("a partition", "lake", "lake"), false, 1)
	f.createIndex()
	random, refused := rand.New(rand.NewPCG(3, 4)), 0
	for _, name := range f.names() {
		whole := f.read(name)
		for range 20 {
			damaged := slices.Clone(whole)
			damaged[random.IntN(len(whole))] ^= 1 << random.IntN(8)
			f.write(name, damaged)
			table, err := Open(ctx, f.dir, OpenOptions{})
			if err == nil {
				_, err = table.Rows(ctx, []engine.Hit{{RowID: 1}})
			}
			if err != nil {
				refused++
			}
		}
		f.write(name, whole)
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

func TestHybridTakesARouteOfAnyKind(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	f.appendTexts("a", "lake lake", "lake hill hill", "hill")
	own := Route{Weight: 3, Search: func(context.Context) ([]engine.Hit, error) { return []engine.Hit{{RowID: 1, Score: 9}}, nil }}
	text := f.text(Full).Route(query.AnyWord("", "lake"), engine.SearchOptions{}, 0)
	wantEqual(t, must(Hybrid(ctx, engine.MRR, 0, text, own)), "[{1 3.5} {0 1}]")
	_, err := Hybrid(ctx, engine.MRR, 0, text, Route{Search: func(context.Context) ([]engine.Hit, error) { return nil, os.ErrClosed }})
	wantError(t, err, os.ErrClosed, "route 2")
}
