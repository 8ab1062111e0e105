package paimon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/avro"
)

var errInjected = errors.New("injected")

// names lists the table's files.
func (f *fixture) names() (names []string) {
	check(fs.WalkDir(os.DirFS(f.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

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
	for _, e := range table.indexFiles(&field{ID: 1}, FullText) {
		spans = append(spans, e.Global.span())
	}
	return spans
}

func TestOnlyUncoveredRowsAreCutIntoShards(t *testing.T) {
	f := newFixture(t.TempDir(), map[string]string{"full-text.stem": "false", "full-text.searcher-pool.max-size": "0"})
	wantEqual(t, f.createIndex().Snapshot, "0")
	f.appendTexts("a", lakes(30)...)
	f.appendTexts("a", lakes(100)...)
	f.appendTexts("b", lakes(20)...)
	f.nextRowID += 10
	f.appendTexts("b", "", "")
	opts := allowed
	opts.Partitions, opts.Progress = []map[string]string{{"dt": "b"}}, new(Progress)
	commit := must(CreateIndex(ctx, f.dir, opts))
	wantEqual(t, []any{commit.Snapshot, commit.Rows, opts.Progress.Done.Load(), shardsOf(f.open())}, "[5 22 22 [{130 149} {160 161}]]")

	f.appendTexts("b", lakes(50)...)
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
	f.appendTexts("a", "lake")
	f.appendTexts("b", "lake")
	f.addIndex("b", "", span{1, 1}, nil, []byte("PFTIDX01 and more"))
	before := fmt.Sprint(f.names())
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
		_, err := CreateIndex(ctx, f.dir, opts)
		wantError(t, err, nil, words)
	}
	_, err := DropIndex(ctx, f.dir, CommitOptions{Column: "content"})
	wantError(t, err, ErrOtherWriters, "")
	wantEqual(t, f.names(), before)

	f.createIndex()
	f.appendTexts("a", "lake")
	wantEqual(t, must(CreateIndex(ctx, f.dir, CreateOptions{CommitOptions: allowed.CommitOptions})).Added, "1") // no longer the first

	_, err = CreateIndex(ctx, newFixture(t.TempDir(), map[string]string{"bucket": "4", optionRowTracking: "false"}).dir, allowed)
	wantError(t, err, errors.ErrUnsupported, "bucket = -1, row-tracking.enabled = true;")
}

func TestCommitsKeepWhatIsNotOurs(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	f.deleteRows(f.appendTexts("a", lakes(3)...), false, 1)
	f.addIndex("a", "fm", span{0, 2}, []byte("theirs"), []byte("index"))
	before, _ := f.latest()
	f.createIndex()
	wantEqual(t, must(DropIndex(ctx, f.dir, allowed.CommitOptions)).Removed, "1")

	after, id := f.latest()
	wantEqual(t, []any{id, string(f.read(latestHint)), after["new"], after["nextRowId"], after["changelogManifestList"]}, "[5 5 kept 3 <nil>]")
	wantEqual(t, f.readManifest(after["indexManifest"]), fmt.Sprint(f.readManifest(before["indexManifest"])))
	wantEqual(t, f.readManifest(after["baseManifestList"]), fmt.Sprint(slices.Concat(f.readManifest(before["baseManifestList"]), f.readManifest(before["deltaManifestList"]))))
	wantEqual(t, find(must(must(Open(ctx, f.dir, OpenOptions{Snapshot: 4})).Text(ctx, TextOptions{})), "lake"), "[0 2]")
	_, err := DropIndex(ctx, f.dir, allowed.CommitOptions)
	wantError(t, err, nil, "has no full-text index")
}

func TestAFieldIsNeverLostToAnotherSchema(t *testing.T) {
	records := []record{{"_VERSION": int32(2), "_FILE_NAME": "m", "_NEW": "kept"}}
	narrow := avro.MustParse(`{"type": "record", "name": "list", "fields": [{"name": "_VERSION", "type": "int"}]}`)
	_, err := encodeWhole(records, narrow)
	wantError(t, err, nil, "a field would be lost")
	back, _, err := decodeAvro[record](must(encodeWhole(records, narrow, listSchema)))
	wantEqual(t, []any{back, err}, fmt.Sprint([]any{records, nil}))
}

func TestASnapshotThatCameFirstIsKept(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	f.appendTexts("a", "lake")
	var theirs []byte
	commit := must(CreateIndex(ctx, f.dir, racing(1, func() {
		f.appendTexts("a", "lake")
		theirs = f.read("snapshot/snapshot-2")
	})))
	wantEqual(t, string(f.read("snapshot/snapshot-2")), string(theirs))
	wantEqual(t, []any{commit.Snapshot, find(f.text(Fast), "lake"), f.text(Fast).Unsearched()}, "[3 [0] 1]")
	wantEqual(t, len(must(filepath.Glob(filepath.Join(f.dir, "manifest", "index-manifest-*")))), "1")

	_, err := CreateIndex(ctx, f.dir, racing(commitAttempts, func() { f.commit(nil) }))
	wantError(t, err, ErrConflict, "came first 10 times")
}

func TestChangesSinceTheScanFailTheCommit(t *testing.T) {
	for words, act := range map[string]func(*fixture, record){
		"have gone":              func(f *fixture, file record) { f.commit([]record{removal(file)}) },
		"was rewritten":          func(f *fixture, file record) { f.rewrite("a", file, "hill") },
		"another commit indexed": func(f *fixture, _ record) { f.addIndex("a", "", span{0, 0}, nil, nil) },
		"was dropped":            func(f *fixture, _ record) { f.fields[1]["id"] = 9; f.writeSchema(); f.commit(nil) },
		"rolled back": func(f *fixture, _ record) {
			check(os.Remove(filepath.Join(f.dir, "snapshot/snapshot-1")))
			f.nextRowID = 0
			f.appendTexts("a", "hill")
			f.commit(nil)
		},
	} {
		f := newFixture(t.TempDir(), nil)
		file := f.appendTexts("a", "lake")
		_, err := CreateIndex(ctx, f.dir, racing(1, func() { act(f, file) }))
		wantError(t, err, ErrConflict, words)
		wantEqual(t, []any{f.open().Snapshot(), must(filepath.Glob(filepath.Join(f.dir, "index", "full-text-*")))}, "[2 []]")
	}
}

func TestAnOverwriteIsReported(t *testing.T) {
	for _, after := range []string{"snapshot-2", "LATEST"} {
		f := newFixture(t.TempDir(), nil)
		f.appendTexts("a", "lake")
		_, err := CreateIndex(ctx, f.dir, aroundWrites(func(name string, write func() error) error {
			if check(write()); name == after {
				check(os.Remove(filepath.Join(f.dir, "snapshot/snapshot-2")))
				f.appendTexts("a", "lake")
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
			f.appendTexts("a", lakes(150)...)
			before, count := fmt.Sprint(f.names()), 0
			wantValid := func() {
				wantEqual(t, len(find(f.text(Full), "lake")), "150")
				wantEqual(t, f.text(Fast).Unsearched(), map[int64]string{1: "150", 2: "0"}[f.open().Snapshot()])
			}
			commit, err := CreateIndex(ctx, f.dir, aroundWrites(func(_ string, write func() error) error {
				if count++; count != failing {
					return write()
				}
				if tookEffect {
					check(write())
				}
				wantValid()
				return errInjected
			}))
			wantValid()
			if failing == writes || failing == writes-1 && tookEffect {
				wantEqual(t, []any{err, commit.Snapshot, commit.HintErr != nil}, fmt.Sprint([]any{nil, 2, failing == writes}))
			} else {
				wantError(t, err, errInjected, "")
				wantEqual(t, f.names(), before)
			}
		}
	}
}

func TestAnInterruptionLeavesNothing(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	f.appendTexts("a", lakes(150)...)
	before := fmt.Sprint(f.names())
	interrupted, cancel := context.WithCancel(ctx)
	defer cancel()
	_, err := CreateIndex(interrupted, f.dir, aroundWrites(func(name string, write func() error) error {
		if strings.HasPrefix(name, "index-manifest") {
			defer cancel()
		}
		return write()
	}))
	wantError(t, err, context.Canceled, "")
	wantEqual(t, f.names(), before)
}
