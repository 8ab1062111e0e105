package paimon

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/scalarindex"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/internal/tabletest"
	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/scalar"
	"github.com/tarn/tarn/vector"
)

// sources are the two kinds of index: Java's and Tarn's record their scan, and PyPaimon's do not.
func sources(scanned int64) map[string][]byte {
	return map[string][]byte{"the scan is recorded": tablefile.ScanRecord(scanned), "it is not": nil}
}

func TestRewrittenRowsCountAsUnindexed(t *testing.T) {
	for name, source := range sources(2) {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t.TempDir(), nil)
			f.AppendTexts("a", "old", "old")
			second := f.AppendTexts("a", "old", "old")
			f.AddIndex("a", FullText, 0, 3, source, archiveOf(numbered(0, "old", "old", "old", "old")))
			f.Rewrite("a", second, "new", "old")
			wantEqual(t, []any{find(f.text(Fast), "old new"), f.text(Fast).Coverage().Unsearched}, "[[0 1] 2]")
			wantEqual(t, []any{find(f.text(Full), "new"), len(find(f.text(Full), "old"))}, "[[2] 3]")
			wantEqual(t, must(f.open().Indexes(ctx))[0].Unindexed, "2")

			commit := f.createIndex()
			wantEqual(t, []any{commit.Added, commit.Removed, find(f.text(Fast), "new"), f.text(Fast).Coverage().Unsearched}, "[1 1 [2] 0]")
		})
	}
}

func TestAColumnsOwnSequenceNumberKeepsItsIndexCurrent(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	old := f.AppendTexts("a", "lake")
	f.createIndex()
	merged := tabletest.AddFile(f.Table, "a", tabletest.Articles(0, "a", []string{"lake"}), record{"_FIRST_ROW_ID": 0, "_FILE_SOURCE": 1, "_WRITE_COLS_SEQUENCES": []int64{3, 1, 1}})
	f.Commit([]record{tabletest.Removal(old), merged})
	f.Expire()
	wantEqual(t, []any{find(f.text(Fast), "lake"), f.text(Fast).Coverage().Reindexed}, "[[0] 0]")
}

func TestCompactionAndExpiryHideNoRewrite(t *testing.T) {
	for name, source := range sources(2) {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t.TempDir(), nil)
			first, second := f.AppendTexts("a", "lake"), f.AppendTexts("a", "lake")
			f.AddIndex("a", FullText, 0, 1, source, archiveOf(numbered(0, "lake", "lake")))
			rewritten, later := f.Rewrite("a", second, "hill"), f.AppendTexts("a", "lake")
			tabletest.Compact(f.Table, "a", tabletest.Articles(0, "a", []string{"lake", "hill", "lake"}), first, second, rewritten, later)
			state := func() []any {
				x := f.text(Fast)
				return []any{find(x, "lake"), find(x, "hill"), x.Coverage().Unsearched, x.Coverage().Reindexed}
			}
			wantEqual(t, state(), "[[0] [] 2 0]")
			f.Expire()
			wantEqual(t, state(), "[[0] [1] 1 2]")
			wantEqual(t, f.createIndex().Removed, "1")
			f.Expire()
			wantEqual(t, state(), "[[0 2] [1] 0 0]")
		})
	}
}

func TestAnArchiveThatIsBuiltAgainScoresAsBefore(t *testing.T) {
	f, texts := newFixture(t.TempDir(), nil), randomTexts(rand.New(rand.NewPCG(8, 8)), 330)
	f.AppendTexts("a", texts[:150]...)
	indexed := f.AppendTexts("a", texts[150:320]...)
	f.createIndex()
	top := func() string {
		return fmt.Sprint(must(f.text(Fast).Search(ctx, query.AnyWord("", "w3 w20"), engine.SearchOptions{Limit: 500})))
	}
	before := top()
	tabletest.Compact(f.Table, "a", tabletest.Articles(150, "a", texts[150:]), indexed, f.AppendTexts("a", texts[320:]...))
	wantEqual(t, []any{top() == before, f.text(Fast).Coverage().Reindexed}, "[true 0]")
	f.Expire()
	wantEqual(t, []any{top() == before, f.text(Fast).Coverage().Reindexed}, "[true 220]")
}

// The table has random appends, rewrites, compactions, expiries and index builds. Whatever
// is found must match now, and in the mode Full so must all that matches.
func TestNoHistoryGivesAStaleRow(t *testing.T) {
	type part struct {
		files       []record
		first, last int
	}
	for seed := range uint64(map[bool]int{false: 3, true: 150}[faulttest.Stress]) {
		random, f := rand.New(rand.NewPCG(seed, 11)), newFixture(t.TempDir(), map[string]string{optionRowsPerShard: "4"})
		var texts []string
		var parts []part
		draw := func(n int) (words []string) {
			for range n {
				words = append(words, []string{"lake", "hill"}[random.IntN(2)])
			}
			return words
		}
		for step := range 16 {
			switch at, action := random.IntN(max(1, len(parts))), random.IntN(6); {
			case action == 0 || len(parts) < 2:
				more := draw(1 + random.IntN(3))
				parts, texts = append(parts, part{[]record{f.AppendTexts("a", more...)}, len(texts), len(texts) + len(more)}), append(texts, more...)
			case action == 1:
				p := &parts[at]
				copy(texts[p.first:], draw(p.last-p.first))
				p.files = append(p.files, f.Rewrite("a", p.files[0], texts[p.first:p.last]...))
			case action == 2 && at > 0:
				a, b := parts[at-1], parts[at]
				merged := tabletest.Compact(f.Table, "a", tabletest.Articles(int64(a.first), "a", texts[a.first:b.last]), slices.Concat(a.files, b.files)...)
				parts = slices.Replace(parts, at-1, at+1, part{[]record{merged}, a.first, b.last})
			case action == 3:
				f.Expire()
			case seed%3 == 0 && len(f.open().indexes) == 0: // as PyPaimon does
				f.AddIndex("a", FullText, 0, int64(len(texts)-1), nil, archiveOf(numbered(0, texts...)))
			case seed%3 > 0 || step > 12:
				f.createIndex()
				f.indexColumn(t, "content", scalarindex.BTree)
			}
			var want []int64
			for id, text := range texts {
				if text == "lake" {
					want = append(want, int64(id))
				}
			}
			fast, full := find(f.text(Fast), "lake"), slices.Sorted(slices.Values(find(f.text(Full), "lake")))
			filtered := must(f.open().Where(ctx, scalar.Equal("content", "lake"), nil)).ToArray()
			if slices.ContainsFunc(fast, func(id int64) bool { return texts[id] != "lake" }) || !slices.Equal(full, want) || fmt.Sprint(filtered) != fmt.Sprint(want) {
				t.Fatalf("seed %d, step %d: fast gives %v, full %v and the filter %v; want %v", seed, step, fast, full, filtered, want)
			}
		}
	}
}

func TestAnIndexOfAnEarlierTypeIsNotAsked(t *testing.T) {
	type narrow struct {
		ID int32 `parquet:"id"`
	}
	f := newFixture(t.TempDir(), nil)
	f.Fields[0]["type"] = "INT"
	f.WriteSchema()
	old := tabletest.AddFile(f.Table, "a", []narrow{{0}, {1}, {2}}, record{"_WRITE_COLS": []string{"id"}})
	f.Commit([]record{old})
	f.indexColumn(t, "id", scalarindex.BTree)
	f.Fields[0]["type"] = "BIGINT"
	f.WriteSchema()
	tabletest.Compact(f.Table, "a", tabletest.Articles(0, "a", lakes(3)), old)
	for _, unindexed := range []string{"3", "0"} {
		wantEqual(t, scannedIDs(t, ScanOptions{}, f.planLines(t, PlanOptions{Where: scalar.Greater("id", 0), Mode: Fast})...), "[1 2]")
		wantEqual(t, must(f.open().Indexes(ctx))[0].Unindexed, unindexed)
		f.indexColumn(t, "id", scalarindex.BTree)
	}
	f.AppendTexts("a", "lake")
	must(DropIndex(ctx, f.Dir, CommitOptions{Column: "id", Type: "btree", NoOtherWriters: true}))
	f.indexColumn(t, "id", scalarindex.BTree)
	f.Expire() // the appended file still shows that the index is the newer
	wantEqual(t, must(f.open().Indexes(ctx))[0].Unindexed, "0")
}

func TestVectorsThatMayHaveChangedAreReadAgain(t *testing.T) {
	f := vectorFixture(t)
	first := f.appendLine(3)
	must(f.indexVectors(vector.Flat, nil))
	tabletest.Compact(f.Table, "a", []vectorRow{{"a", []float32{9, 1}}, {"a", []float32{1, 1}}, {"a", []float32{2, 1}}, {"a", []float32{3, 1}}}, first, f.appendLine(1))
	f.Expire()
	x := must(f.open().Vector(ctx, VectorOptions{}))
	wantEqual(t, []any{must(x.Search(ctx, []float32{9, 1}, vector.SearchOptions{Limit: 1})), x.Coverage().Reindexed, x.Coverage().Unsearched}, "[[{0 1}] 3 1]")
}

func TestFastModeKeepsTheRowsThatWereCompactedWithRewrittenOnes(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	first, second, third := f.AppendTexts("a", "lake"), f.AppendTexts("a", "lake"), f.AppendTexts("a", "lake")
	f.indexColumn(t, "content", scalarindex.BTree)
	tabletest.Compact(f.Table, "a", tabletest.Articles(0, "a", []string{"lake", "hill", "lake"}), first, second, third, f.Rewrite("a", second, "hill"))
	for mode, want := range map[Mode]string{Fast: "[0 2]", Full: "[0 1 2]"} {
		wantEqual(t, scannedIDs(t, ScanOptions{}, f.planLines(t, PlanOptions{Where: scalar.Greater("content", "a"), Mode: mode})...), want)
	}
}
