package paimon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/internal/tabletest"
)

func lakes(n int) []string { return slices.Repeat([]string{"lake"}, n) }

// aroundWrites returns options with which every write goes through a function.
func aroundWrites(around func(name string, write func() error) error) CreateOptions {
	opts := allowed
	opts.Threads = 1
	opts.write = func(ctx context.Context, location string, content io.WriterTo, exclusive bool) (size int64, err error) {
		err = around(filepath.Base(location), func() (err error) {
			size, err = writeFile(ctx, location, content, exclusive)
			return err
		})
		return size, err
	}
	return opts
}

// racing returns options with which another writer acts just before Tarn's first snapshots.
func racing(times int, act func()) CreateOptions {
	return aroundWrites(func(name string, write func() error) error {
		if strings.HasPrefix(name, snapshotPrefix) && times > 0 {
			times--
			act()
		}
		return write()
	})
}

func shardsOf(table *Table) (spans []span) {
	for _, e := range table.indexFiles(&tablefile.Field{ID: 1}, FullText) {
		spans = append(spans, spanOf(e))
	}
	return spans
}

func TestOnlyUncoveredRowsAreCutIntoShards(t *testing.T) {
	f := newFixture(t.TempDir(), map[string]string{"full-text.stem": "false", "full-text.searcher-pool.max-size": "0"})
	wantEqual(t, f.createIndex().Snapshot, "0")
	f.AppendTexts("a", lakes(30)...)
	f.AppendTexts("a", lakes(100)...)
	f.AppendTexts("b", lakes(20)...)
	f.NextRowID += 10
	f.AppendTexts("b", "", "")
	opts := allowed
	opts.Partitions, opts.Progress = []map[string]string{{"dt": "b"}}, new(Progress)
	commit := must(CreateIndex(ctx, f.Dir, opts))
	wantEqual(t, []any{commit.Snapshot, commit.Rows, opts.Progress.Done.Load(), shardsOf(f.open())}, "[5 22 22 [{130 149} {160 161}]]")

	f.AppendTexts("b", lakes(50)...)
	wantEqual(t, f.createIndex().Rows, "180")
	wantEqual(t, shardsOf(f.open()), "[{0 99} {100 129} {130 149} {160 161} {162 199} {200 211}]")
	wantEqual(t, f.createIndex().Snapshot, "0")
	last := f.open().indexes[5].Global
	wantEqual(t, fmt.Sprintf("%s %q", last.Meta, last.Source), `{"stem":"false"} "DEIX\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x06"`)
	index := must(f.open().Indexes(ctx))[0]
	wantEqual(t, []any{index.Column, index.Type, index.Files, index.Indexed, index.Unindexed, index.Options}, "[content full-text 6 202 0 map[stem:false]]")
}

func TestRefusalsComeBeforeAnyWork(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	f.AppendTexts("a", "lake")
	f.AppendTexts("b", "lake")
	f.AddIndex("b", FullText, 1, 1, nil, []byte("PFTIDX01 and more"))
	before := fmt.Sprint(f.Files())
	for words, change := range map[string]func(*CreateOptions){
		ErrOtherWriters.Error(): func(o *CreateOptions) { o.NoOtherWriters = false },
		ErrOtherReaders.Error(): func(o *CreateOptions) { o.ReadersUseTarn = false },
		"has the type BIGINT":   func(o *CreateOptions) { o.Column = "id" },
		"tokenizer":             func(o *CreateOptions) { o.Options = map[string]string{"tokeniser": "raw"} },
		"drop it first":         func(o *CreateOptions) { o.Options = map[string]string{"tokenizer": "raw"} },
		"above 0":               func(o *CreateOptions) { o.Options = map[string]string{optionRowsPerShard: "0"} },
	} {
		opts := aroundWrites(func(name string, _ func() error) error { t.Errorf("wrote %s", name); return nil })
		change(&opts)
		_, err := CreateIndex(ctx, f.Dir, opts)
		wantError(t, err, nil, words)
	}
	_, err := DropIndex(ctx, f.Dir, CommitOptions{Column: "content"})
	wantError(t, err, ErrOtherWriters, "")
	wantEqual(t, f.Files(), before)

	f.createIndex()
	f.AppendTexts("a", "lake")
	wantEqual(t, must(CreateIndex(ctx, f.Dir, CreateOptions{CommitOptions: allowed.CommitOptions})).Added, "1") // no longer the first

	_, err = CreateIndex(ctx, newFixture(t.TempDir(), map[string]string{"bucket": "4", optionRowTracking: "false"}).Dir, allowed)
	wantError(t, err, errors.ErrUnsupported, "bucket = -1, row-tracking.enabled = true;")
}

func TestCommitsKeepWhatIsNotOurs(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	f.DeleteRows(f.AppendTexts("a", lakes(3)...), false, 1)
	f.AddIndex("a", "fm", 0, 2, []byte("theirs"), []byte("index"))
	before, _ := f.Latest()
	f.createIndex()
	wantEqual(t, must(DropIndex(ctx, f.Dir, allowed.CommitOptions)).Removed, "1")

	after, id := f.Latest()
	wantEqual(t, []any{id, string(f.Read(latestHint)), after["new"], after["nextRowId"], after["changelogManifestList"]}, "[5 5 kept 3 <nil>]")
	wantEqual(t, f.ReadManifest(after["indexManifest"]), fmt.Sprint(f.ReadManifest(before["indexManifest"])))
	wantEqual(t, f.ReadManifest(after["baseManifestList"]), fmt.Sprint(slices.Concat(f.ReadManifest(before["baseManifestList"]), f.ReadManifest(before["deltaManifestList"]))))
	wantEqual(t, find(must(must(Open(ctx, f.Dir, OpenOptions{Snapshot: 4})).Text(ctx, TextOptions{})), "lake"), "[0 2]")
	_, err := DropIndex(ctx, f.Dir, allowed.CommitOptions)
	wantError(t, err, nil, "has no full-text index")
}

func TestASnapshotThatCameFirstIsKept(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	f.AppendTexts("a", "lake")
	var theirs []byte
	commit := must(CreateIndex(ctx, f.Dir, racing(1, func() {
		f.AppendTexts("a", "lake")
		theirs = f.Read("snapshot/snapshot-2")
	})))
	wantEqual(t, string(f.Read("snapshot/snapshot-2")), string(theirs))
	wantEqual(t, []any{commit.Snapshot, find(f.text(Fast), "lake"), f.text(Fast).Coverage().Unsearched}, "[3 [0] 1]")
	wantEqual(t, len(must(filepath.Glob(filepath.Join(f.Dir, "manifest", "index-manifest-*")))), "1")

	_, err := CreateIndex(ctx, f.Dir, racing(commitAttempts, func() { f.Commit(nil) }))
	wantError(t, err, ErrConflict, "came first 10 times")
}

func TestChangesSinceTheScanFailTheCommit(t *testing.T) {
	for words, act := range map[string]func(*fixture, record){
		"have gone":              func(f *fixture, file record) { f.Commit([]record{tabletest.Removal(file)}) },
		"was rewritten":          func(f *fixture, file record) { f.Rewrite("a", file, "hill") },
		"another commit indexed": func(f *fixture, _ record) { f.AddIndex("a", FullText, 0, 0, nil, nil) },
		"was dropped":            func(f *fixture, _ record) { f.Fields[1]["id"] = 9; f.WriteSchema(); f.Commit(nil) },
		"rolled back": func(f *fixture, _ record) {
			f.Remove("snapshot/snapshot-1")
			f.NextRowID = 0
			f.AppendTexts("a", "hill")
			f.Commit(nil)
		},
	} {
		f := newFixture(t.TempDir(), nil)
		file := f.AppendTexts("a", "lake")
		_, err := CreateIndex(ctx, f.Dir, racing(1, func() { act(f, file) }))
		wantError(t, err, ErrConflict, words)
		wantEqual(t, []any{f.open().Snapshot(), must(filepath.Glob(filepath.Join(f.Dir, "index", "full-text-*")))}, "[2 []]")
	}
}

func TestAnOverwriteIsReported(t *testing.T) {
	for _, after := range []string{"snapshot-2", "LATEST"} {
		f := newFixture(t.TempDir(), nil)
		f.AppendTexts("a", "lake")
		_, err := CreateIndex(ctx, f.Dir, aroundWrites(func(name string, write func() error) error {
			if check(write()); name == after {
				f.Remove("snapshot/snapshot-2")
				f.AppendTexts("a", "lake")
			}
			return nil
		}))
		wantError(t, err, ErrOverwritten, "snapshot 2")
		wantEqual(t, find(f.text(Full), "lake"), "[0 1]")
	}
}

// Each write fails in turn, before it takes effect and after. The table is also read at every
// such point, which is what a kill would leave.
func TestTheTableIsValidWhicheverWriteFails(t *testing.T) {
	const writes = 7 // two archives, three manifests, the snapshot and the hint
	for _, tookEffect := range []bool{false, true} {
		for failing := 1; failing <= writes; failing++ {
			f := newFixture(t.TempDir(), nil)
			f.AppendTexts("a", lakes(150)...)
			before, count := fmt.Sprint(f.Files()), 0
			wantValid := func() {
				wantEqual(t, len(find(f.text(Full), "lake")), "150")
				wantEqual(t, f.text(Fast).Coverage().Unsearched, map[int64]string{1: "150", 2: "0"}[f.open().Snapshot()])
			}
			commit, err := CreateIndex(ctx, f.Dir, aroundWrites(func(_ string, write func() error) error {
				if count++; count != failing {
					return write()
				}
				if tookEffect {
					check(write())
				}
				wantValid()
				return faulttest.ErrInjected
			}))
			wantValid()
			if failing == writes || failing == writes-1 && tookEffect {
				wantEqual(t, []any{err, commit.Snapshot, commit.HintErr != nil}, fmt.Sprint([]any{nil, 2, failing == writes}))
			} else {
				wantError(t, err, faulttest.ErrInjected, "")
				wantEqual(t, f.Files(), before)
			}
		}
	}
}

func TestProgressStartsAgainWithEachBuild(t *testing.T) {
	f, opts := newFixture(t.TempDir(), nil), allowed
	opts.Progress = new(Progress)
	for _, rows := range []int{5, 2} {
		f.AppendTexts("a", lakes(rows)...)
		must(CreateIndex(ctx, f.Dir, opts))
		wantEqual(t, []int64{opts.Progress.Done.Load(), opts.Progress.Total.Load()}, fmt.Sprint([]int{rows, rows}))
	}
}
