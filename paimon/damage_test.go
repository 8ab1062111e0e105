package paimon

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"iter"
	"strings"
	"testing"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/scalarindex"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/internal/tabletest"
	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/scalar"
	"github.com/tarn/tarn/vector"
)

// everyKind makes a table that has each kind of file, and each type of index.
func everyKind(t *testing.T, uncompressed bool) *fixture {
	f := &fixture{tabletest.Sample(t.TempDir())}
	f.Uncompressed = uncompressed
	f.DeleteRows(f.AppendSamples("a lake", "", "lake tarn", "hill"), uncompressed, 3)
	f.createIndex()
	f.indexColumn(t, "id", scalarindex.BTree)
	must(f.indexVectors(vector.Flat, nil))
	f.AppendSamples("lake")
	return f
}

// readAll answers a query of each kind, and returns the answers as text.
func readAll(ctx context.Context, location string) (string, error) {
	table, err := Open(ctx, location, OpenOptions{})
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for _, read := range []func(context.Context, *Table, io.Writer) error{readText, readVectors, readSplits} {
		if err := read(ctx, table, &out); err != nil {
			return "", err
		}
	}
	return out.String(), nil
}

func readText(ctx context.Context, table *Table, out io.Writer) error {
	allowed, err := table.Where(ctx, scalar.And(scalar.Less("id", 9), scalar.IsNull("note")), nil)
	if err != nil {
		return err
	}
	x, err := table.Text(ctx, TextOptions{Column: "content", Mode: Fast, Cache: archive.NewCache(1 << 20)})
	if err != nil {
		return err
	}
	hits, err := x.Search(ctx, query.AnyWord("", "lake hill"), engine.SearchOptions{PreFilter: allowed})
	if err != nil {
		return err
	}
	rows, err := table.Rows(ctx, hits)
	fmt.Fprintln(out, allowed, hits, rows)
	return err
}

func readVectors(ctx context.Context, table *Table, out io.Writer) error {
	x, err := table.Vector(ctx, VectorOptions{Mode: Full, Cache: archive.NewCache(1 << 20)})
	if err != nil {
		return err
	}
	hits, err := x.Search(ctx, []float32{1, 1}, vector.SearchOptions{})
	fmt.Fprintln(out, hits)
	return err
}

func readSplits(ctx context.Context, table *Table, out io.Writer) error {
	splits, err := table.Plan(ctx, PlanOptions{Where: scalar.GreaterOrEqual("id", 0)})
	for i := 0; i < len(splits) && err == nil; i++ {
		err = splits[i].Scan(ctx, ScanOptions{}, func(row engine.Row) error { _, err := fmt.Fprintln(out, row); return err })
	}
	return err
}

// damageBudget has room for the largest block of a manifest that is believed.
const damageBudget = 160 << 20

// someDamage is every damage under stress, and otherwise a sample.
func someDamage(data []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		i := 0
		for damage, damaged := range faulttest.Damaged(data) {
			if i++; (faulttest.Stress || i%(len(data)/20+1) == 0) && !yield(damage, damaged) {
				return
			}
		}
	}
}

// filesInUse returns one file of each kind that the last snapshot needs, but for the indexes,
// whose packages have sweeps of their own.
func (f *fixture) filesInUse() []string {
	table := f.open()
	return []string{
		latestHint, fmt.Sprint("snapshot/snapshot-", table.Snapshot()), "schema/schema-1", "index/" + table.indexes[0].Name,
		"manifest/" + table.snapshot.BaseList, "manifest/" + table.snapshot.Index,
		fmt.Sprint("manifest/", f.ReadManifest(table.snapshot.DeltaList)[0]["_FILE_NAME"]), "dt=a/bucket-0/" + table.groups[0].files[0].Name,
	}
}

func TestDamageGivesAnErrorOrAnAnswer(t *testing.T) {
	dryRun := aroundWrites(func(name string, _ func() error) error {
		return map[bool]error{true: faulttest.ErrInjected}[strings.HasPrefix(name, snapshotPrefix)]
	}).CommitOptions
	for _, uncompressed := range []bool{false, true} {
		f := everyKind(t, uncompressed)
		want, tried := must(readAll(ctx, f.Dir)), 0
		for _, name := range f.filesInUse() {
			if uncompressed && strings.HasPrefix(name, "s") { // the same again
				continue
			}
			whole := f.Read(name)
			for damage, damaged := range someDamage(whole) {
				f.Write(name, damaged)
				var got string
				err := faulttest.Bounded(t, name+", "+damage, damageBudget, func() (err error) {
					if got, err = readAll(ctx, f.Dir); err == nil && strings.HasPrefix(name, "manifest/") {
						_, _ = DropIndex(ctx, f.Dir, dryRun)
					}
					return err
				})
				// Few of these files have a checksum, so a changed byte may be believed, or blamed on
				// the file that it names. A cut always shows, unless it leaves an index manifest that
				// is valid and empty.
				tried++
				cut, checked := len(damaged) < len(whole), name == latestHint || strings.HasPrefix(name, "index/")
				emptied := cut && isEmptyIndexManifest(damaged)
				switch {
				case err != nil && !strings.Contains(err.Error(), f.Dir), err != nil && (cut || checked) && !emptied && !strings.Contains(err.Error(), name):
					t.Fatalf("%s, %s: the error does not name it: %v", name, damage, err)
				case err == nil && got != want && (cut || checked) && !emptied:
					t.Fatalf("%s, %s: got %s, want %s", name, damage, got, want)
				}
			}
			f.Write(name, whole)
		}
		t.Logf("%d damaged files", tried)
	}
}

func isEmptyIndexManifest(file []byte) bool {
	entries, err := tablefile.ParseIndexManifest(file)
	return err == nil && len(entries) == 0 && bytes.Contains(file, []byte("_INDEX_TYPE"))
}

func TestADamagedSplitGivesAnErrorOrAnAnswer(t *testing.T) {
	f := everyKind(t, false)
	t.Chdir(f.Dir) // a damaged location may be a relative one
	line := must(f.planLines(t, PlanOptions{Where: must(scalar.Parse("id >= 0 AND MATCH(content, 'lake')"))})[0].MarshalJSON())
	ran := 0
	for damage, damaged := range someDamage(line) {
		if faulttest.Bounded(t, damage, damageBudget, func() error {
			split, err := ParseSplit(damaged)
			if err != nil {
				return err
			}
			return split.Scan(ctx, ScanOptions{}, func(engine.Row) error { return nil })
		}) == nil {
			ran++
		}
	}
	if ran == 0 {
		t.Error("no damaged split reached its rows")
	}
}

func TestHugeCountsAreRefusedOrCostNothing(t *testing.T) {
	f := everyKind(t, false)
	f.Commit(nil, f.IndexEntry("a", "bitmap", 100, tablefile.MaxRowID-1, nil, nil))
	check(faulttest.Bounded(t, "a wide scalar index", 16<<20, func() error { _, err := f.open().Indexes(ctx); return err }))
	f.Commit(nil, f.IndexEntry("a", FullText, 100, tablefile.MaxRowID-1, nil, nil))
	wantError(t, faulttest.Bounded(t, "a wide archive", 16<<20, func() error { _, err := readAll(ctx, f.Dir); return err }), nil, "cannot cover")
	f.Commit([]record{tabletest.AddFile(f.Table, "a", []tabletest.Article{{}}, record{"_ROW_COUNT": int64(1 << 39)})})
	_, err := Open(ctx, f.Dir, OpenOptions{})
	wantError(t, err, nil, "cannot have 549755813888 rows")
}
