package paimon

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/scalarindex"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/internal/tabletest"
	"github.com/tarn/tarn/internal/wheretest"
	"github.com/tarn/tarn/scalar"
)

var typedColumns = []wheretest.Column{
	{Name: "big", Type: "BIGINT"}, {Name: "s", Type: "STRING"}, {Name: "x", Type: "DOUBLE"}, {Name: "price", Type: "DECIMAL(10, 2)"},
	{Name: "at", Type: "TIMESTAMP(6)"}, {Name: "ok", Type: "BOOLEAN"}, {Name: "dt", Type: "STRING"},
}

type typedRow struct {
	Big   *int64   `parquet:"big,optional"`
	S     *string  `parquet:"s,optional"`
	X     *float64 `parquet:"x,optional"`
	Price int64    `parquet:"price,optional,decimal(2:10)"` // zero is null
	At    int64    `parquet:"at,optional,timestamp(microsecond)"`
	OK    *bool    `parquet:"ok,optional"`
	DT    string   `parquet:"dt"`
}

func pointer[T any](value any) *T {
	if v, ok := value.(T); ok {
		return &v
	}
	return nil
}

// A typedTable is a table of random values, and what its rows should be. A deleted row is nil.
type typedTable struct {
	*fixture
	random *rand.Rand
	rows   [][]any
}

func newTypedTable(t *testing.T, seed uint64) *typedTable {
	f := newFixture(t.TempDir(), nil)
	f.Fields = nil
	for id, c := range typedColumns {
		f.Fields = append(f.Fields, record{"id": id, "name": c.Name, "type": c.Type})
	}
	f.WriteSchema()
	return &typedTable{fixture: f, random: rand.New(rand.NewPCG(seed, 9))}
}

func (f *typedTable) appendRows(dt string, n int) record {
	var rows []typedRow
	for range n {
		var v []any
		for _, c := range typedColumns {
			v = append(v, wheretest.Value(f.random, c.Type))
		}
		v[6] = dt
		row := typedRow{Big: pointer[int64](v[0]), S: pointer[string](v[1]), X: pointer[float64](v[2]), OK: pointer[bool](v[5]), DT: dt}
		if price, ok := v[3].(scalar.Number); ok {
			cents, _ := new(big.Rat).SetString(string(price) + "e2")
			row.Price = cents.Num().Int64()
		}
		if at, ok := v[4].(time.Time); ok {
			row.At = at.UnixMicro()
		}
		if row.At == 0 {
			v[4] = nil
		}
		rows, f.rows = append(rows, row), append(f.rows, v)
	}
	entry := tabletest.AddFile(f.Table, dt, rows, nil)
	f.Commit([]record{entry})
	return entry
}

func (f *fixture) indexColumn(t *testing.T, column string, kind scalarindex.Kind) {
	opts := CreateOptions{CommitOptions: CommitOptions{Column: column, Type: string(kind), NoOtherWriters: true}}
	if opts.ReadersUseTarn = kind == FullText; kind != FullText {
		opts.Options = map[string]string{optionRowsPerFile: "70"}
	}
	must(CreateIndex(t.Context(), f.Dir, opts))
}

func (f *fixture) planLines(t *testing.T, opts PlanOptions) []*Split {
	return planLines(t, f.open(), opts)
}

// planLines sends each split through its line.
func planLines(t *testing.T, table *Table, opts PlanOptions) (splits []*Split) {
	opts.Columns = []string{RowIDColumn}
	for _, s := range must(table.Plan(t.Context(), opts)) {
		splits = append(splits, must(ParseSplit(must(json.Marshal(s)))))
	}
	return splits
}

func scannedIDs(t *testing.T, opts ScanOptions, splits ...*Split) (ids []uint64) {
	for _, s := range splits {
		check(s.Scan(t.Context(), opts, func(row engine.Row) error {
			ids = append(ids, must(strconv.ParseUint(row[0].Text, 10, 64)))
			return nil
		}))
	}
	return ids
}

func TestFiltersEqualAScan(t *testing.T) {
	for seed := range uint64(map[bool]int{false: 1, true: 12}[faulttest.Stress]) {
		f := newTypedTable(t, seed)
		var entries []record
		for _, dt := range []string{"a", "a", "b", "long prefix "} {
			entries = append(entries, f.appendRows(dt, 40+f.random.IntN(60)))
			for _, c := range typedColumns {
				if f.random.IntN(3) == 0 {
					f.indexColumn(t, c.Name, []scalarindex.Kind{scalarindex.BTree, scalarindex.Bitmap}[f.random.IntN(2)])
				}
			}
		}
		type rewritten struct {
			Big int64 `parquet:"big"`
		}
		var bigs []rewritten
		for _, row := range f.rows[:tabletest.FileOf(entries[0])["_ROW_COUNT"].(int)] {
			row[0] = 1<<53 + f.random.Int64N(50)
			bigs = append(bigs, rewritten{row[0].(int64)})
		}
		f.Commit([]record{tabletest.AddFile(f.Table, "a", bigs, record{"_FIRST_ROW_ID": int64(0), "_WRITE_COLS": []string{"big"}})})
		f.DeleteRows(entries[1], false, 0, 7)
		f.rows[len(bigs)], f.rows[len(bigs)+7] = nil, nil

		table := must(Open(t.Context(), f.Dir, OpenOptions{}))
		for i := range 80 {
			where, oracle := wheretest.Predicate(f.random, typedColumns, 3)
			var want []uint64
			for id, row := range f.rows {
				if row != nil && oracle(row) == wheretest.True {
					want = append(want, uint64(id))
				}
			}
			if got := must(table.Where(t.Context(), where, nil)).ToArray(); !slices.Equal(got, want) {
				t.Fatalf("seed %d, %s: got %v, want %v", seed, where, got, want)
			}
			if got := scannedIDs(t, ScanOptions{}, f.planLines(t, PlanOptions{Where: where, SplitSize: int64(i % 2)})...); !slices.Equal(got, want) {
				t.Fatalf("seed %d, %s: the splits give %v, want %v", seed, where, got, want)
			}
		}
	}
}

// partlyIndexed has the rows 0 to 3 indexed, by id and by content, and 4 to 6 not.
func partlyIndexed(t *testing.T) *fixture {
	f := newFixture(t.TempDir(), nil)
	f.AppendTexts("a", "a lake", "the sea")
	f.AppendTexts("b", "", "deep lakes")
	f.indexColumn(t, "id", scalarindex.BTree)
	f.indexColumn(t, "content", FullText)
	f.AppendTexts("c", "lake", "river", "")
	return f
}

func TestModesAndMatch(t *testing.T) {
	f := partlyIndexed(t)
	for where, want := range map[string][2]string{
		"id >= 3":                               {"[3 4 5 6]", "[3]"},
		"id >= 1 AND content LIKE '%e%'":        {"[1 3 4 5]", "[1 3]"},
		"id = 0 OR content = 'river'":           {"[0 5]", "[0 5]"},
		"content IS NULL":                       {"[2 6]", "[2 6]"},
		"MATCH(content, 'lake')":                {"[0 3 4]", "[0 3]"},
		"NOT MATCH(content, 'lake')":            {"[1 5]", "[1]"},
		"MATCH(content, '+deep +lake') OR id=5": {"[3 5]", "[3]"},
	} {
		for mode, want := range map[Mode]string{"": want[0], Full: want[0], Detail: want[0], Fast: want[1]} {
			if got := scannedIDs(t, ScanOptions{}, f.planLines(t, PlanOptions{Where: must(scalar.Parse(where)), Mode: mode})...); fmt.Sprint(got) != want {
				t.Errorf("%s in the mode %q: got %v, want %s", where, mode, got, want)
			}
		}
	}
}

func TestFastModeOmitsNothingFromAColumnWithTwoIndexTypes(t *testing.T) {
	f := partlyIndexed(t)
	f.indexColumn(t, "id", scalarindex.Bitmap)
	f.AppendTexts("d", "pond")
	got := scannedIDs(t, ScanOptions{}, f.planLines(t, PlanOptions{Where: must(scalar.Parse("id >= 3")), Mode: Fast})...)
	if fmt.Sprint(got) != "[3 4 5 6 7]" {
		t.Errorf("got %v, want every row from 3", got)
	}
}

func TestPlanningReadsOnlyMetadata(t *testing.T) {
	f := partlyIndexed(t)
	for _, folder := range []string{"index", "dt=a", "dt=b", "dt=c"} {
		f.Remove(folder)
	}
	for where, want := range map[string]int{"TRUE": 3, "id = 3": 2, "id = 3 AND dt < 'c'": 1, "id = 3 AND id = 4": 0} {
		splits := f.planLines(t, PlanOptions{Where: must(scalar.Parse(where))})
		if len(splits) != want {
			t.Errorf("%s: got %d splits, want %d", where, len(splits), want)
		}
		if where == "id = 3" {
			if _, err := splits[0].Count(t.Context(), ScanOptions{}); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "has gone") {
				t.Errorf("without its files: %v", err)
			}
		}
	}
}

func TestASplitIsPinnedAndResumes(t *testing.T) {
	f := newTypedTable(t, 1)
	entry := f.appendRows("a", 50)
	f.indexColumn(t, "ok", scalarindex.Bitmap)
	split := f.planLines(t, PlanOptions{Where: scalar.Equal("ok", true)})[0]
	want := scannedIDs(t, ScanOptions{}, split)
	f.DeleteRows(entry, false, uint32(want[0]))
	f.appendRows("a", 10)
	must(DropIndex(t.Context(), f.Dir, CommitOptions{Column: "ok", Type: "bitmap", NoOtherWriters: true}))
	for skip := range len(want) + 1 {
		if got := scannedIDs(t, ScanOptions{Skip: int64(skip)}, split); !slices.Equal(got, want[skip:]) {
			t.Fatalf("after %d rows: got %v, want %v", skip, got, want[skip:])
		}
	}
}

func TestAGlobalRangeBitmapIsRead(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	f.AppendTexts("a", "unindexed")
	f.AppendTexts("b", "sea", "lake", "", "tarn")
	w := must(scalarindex.NewWriter(t.Context(), scalarindex.RangeBitmap, predicate.TypeOf("STRING"), scalarindex.WriterOptions{}))
	defer w.Close()
	for _, v := range []predicate.Value{predicate.Text("sea"), predicate.Text("lake"), {}, predicate.Text("tarn")} {
		check(w.Append(v))
	}
	var file bytes.Buffer
	must(w.WriteTo(&file))
	f.AddIndex("b", string(scalarindex.RangeBitmap), 1, 4, nil, file.Bytes())
	f.Remove("dt=b") // so only the index can answer
	if got := must(must(Open(t.Context(), f.Dir, OpenOptions{})).Where(t.Context(), scalar.Greater("content", "m"), nil)); got.String() != "{0,1,4}" {
		t.Error(got)
	}
}

func TestARangeBitmapIsNotCommitted(t *testing.T) {
	_, err := CreateIndex(t.Context(), partlyIndexed(t).Dir, CreateOptions{CommitOptions: CommitOptions{Column: "id", Type: "range-bitmap", NoOtherWriters: true}})
	if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "filters on the column would fail") {
		t.Error(err)
	}
}

// BenchmarkPlan opens and plans tables that have only manifests: a data file for each million
// rows, and a BTree file for each 25 million. Every split is kept, and made into its line.
func BenchmarkPlan(b *testing.B) {
	const perFile, perIndex, perManifest = 1_000_000, 25_000_000, 2000
	for _, billions := range []int64{1, 10, 100} {
		b.Run(fmt.Sprint(billions, " billion rows"), func(b *testing.B) {
			f := newFixture(b.TempDir(), nil)
			var files, indexes []record
			for first := int64(0); first < billions*1e9; first += perFile {
				files = append(files, record{"_VERSION": 2, "_KIND": 0, "_PARTITION": tabletest.PartitionKey("a"), "_BUCKET": 0, "_FILE": record{
					"_FILE_NAME": f.NewName("data") + ".parquet", "_FILE_SIZE": 128 << 20, "_ROW_COUNT": perFile,
					"_MAX_SEQUENCE_NUMBER": 1, "_SCHEMA_ID": 0, "_FIRST_ROW_ID": first,
				}})
				if first%perIndex == 0 {
					keys := []byte("\x01\x00\x00\x00a\x01\x00\x00\x00z\x00\x01\x00")
					indexes = append(indexes, f.IndexEntry("a", "btree", first, first+perIndex-1, keys, tablefile.ScanRecord(1)))
				}
			}
			for some := range slices.Chunk(files, perManifest) {
				f.Commit(some)
			}
			f.Commit(nil, indexes...)
			for b.Loop() {
				splits := must(must(Open(b.Context(), f.Dir, OpenOptions{})).Plan(b.Context(), PlanOptions{Where: scalar.Equal("content", "lake")}))
				for _, s := range splits {
					must(s.MarshalJSON())
				}
				b.ReportMetric(float64(len(splits)), "splits")
			}
		})
	}
}

func TestAFilterGivesNoOldVersionOfAKey(t *testing.T) {
	for _, options := range []map[string]string{{optionDeletionVectors: "true"}, {"merge-engine": "First-Row"}, nil} {
		f := newFixture(t.TempDir(), options, "id")
		addLevel(f, 5, "a")
		f.Commit([]record{tabletest.AddFile(f.Table, "a", tabletest.Articles(0, "a", []string{"lake"}), nil)}) // at level 0
		rows, err := f.open().Where(ctx, scalar.Equal("id", 0), nil)
		if options == nil {
			wantError(t, err, errors.ErrUnsupported, "does not merge")
			continue
		}
		wantEqual(t, []any{rows, err}, "[{0} <nil>]")
		count, err := f.open().Count(ctx)
		wantEqual(t, []any{count, err}, "[3 <nil>]")
	}
}

func TestASplitSurvivesInsideOtherJSON(t *testing.T) {
	var task struct{ Splits []*Split }
	sent := task
	sent.Splits = partlyIndexed(t).planLines(t, PlanOptions{Where: scalar.Greater("id", 2)})
	check(json.Unmarshal(must(json.Marshal(sent)), &task))
	wantEqual(t, scannedIDs(t, ScanOptions{}, task.Splits...), "[3 4 5 6]")
	wantError(t, json.Unmarshal([]byte(`{"Splits": [{}]}`), &task), nil, "not a split")
}

func TestAMatchMayNameItsColumn(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	f.AppendTexts("a", "lake", "content", "hill")
	f.createIndex()
	f.AppendTexts("a", "lake", "content", "hill")
	wantEqual(t, f.where("MATCH(content, 'content:lake')"), "[0 3]")
	wantEqual(t, f.where("MATCH(content, '-content:lake')"), "[1 2 4 5]")
	wantEqual(t, f.where("MATCH(content, 'content:(lake hill)')"), "[0 2 3 5]")
}

func TestAKeyedTableIsAnalysedAsItsArchivesWillBe(t *testing.T) {
	const key = "fields.content.pk-full-text.index.options"
	for declared, want := range map[string]string{
		" ": "[0 1]", `{"stem": "false"}`: "[1]", `{"full-text.stem": false}`: "[1]", `{"stem": false, "max-token-length": 1000}`: "[1]", "stem=false": "",
	} {
		f := newFixture(t.TempDir(), map[string]string{optionDeletionVectors: "true", "pk-full-text.index.columns": "content", key: declared}, "id")
		f.Commit([]record{tabletest.AddFile(f.Table, "a", tabletest.Articles(0, "a", []string{"lakes", "lake"}), record{"_LEVEL": 5})}) // only moved
		rows, err := f.open().Where(ctx, scalar.Match("content", "lake"), nil)
		if want == "" {
			wantError(t, err, nil, key)
		} else {
			wantEqual(t, must(rows, err).ToArray(), want)
		}
	}
}

// PyPaimon keeps a type's name as it was given, and does not round a value to its type.
func TestAPartitionsTimeIsNotCutShort(t *testing.T) {
	type row struct {
		At time.Time `parquet:"dt,timestamp(microsecond)"`
	}
	slots := func(values ...uint64) []byte {
		key := tabletest.PartitionKey("")[:12]
		for _, v := range values {
			key = binary.LittleEndian.AppendUint64(key, v)
		}
		return key
	}
	for _, c := range []struct {
		typ, folder string
		micros      int64
		key         []byte
	}{
		{"TIMESTAMP", "1970-01-01T00:00:01.678009", 1_678_009, slots(16<<32|9000, 1678)},
		{"TIMESTAMP(1)", "1970-01-01T00:00:01.678", 1_678_000, slots(1678)},
	} {
		t.Run(c.typ, func(t *testing.T) {
			f := newFixture(t.TempDir(), nil)
			f.Fields[2]["type"] = c.typ
			f.WriteSchema()
			entry := tabletest.AddFile(f.Table, c.folder, []row{{time.UnixMicro(c.micros)}}, record{"_WRITE_COLS": []string{"dt"}})
			entry["_PARTITION"] = c.key
			f.Commit([]record{entry})
			wantEqual(t, [][]uint64{f.where("dt BETWEEN '1970-01-01 00:00:01.6' AND '1970-01-01 00:00:01.7'"), f.where("dt > '1970-01-01 00:00:01.6'"), f.where("dt > '1970-01-02'")}, "[[0] [0] []]")
		})
	}
}

func TestASplitFindsATableAboveALinkedFolder(t *testing.T) {
	f, link := partlyIndexed(t), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(filepath.Join(f.Dir, "snapshot"), link); err != nil {
		t.Skip("needs symbolic links: ", err)
	}
	t.Chdir(link)
	splits := must(must(Open(ctx, "..", OpenOptions{})).Plan(ctx, PlanOptions{Where: scalar.Greater("id", 2)}))
	t.Chdir(t.TempDir())
	wantEqual(t, scannedIDs(t, ScanOptions{}, splits...), "[3 4 5 6]")
}
