package paimon

import (
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go/variant"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/scalarindex"
	"github.com/tarn/tarn/internal/tabletest"
)

// dump returns the rows as JSON, a line each. Scan and Rows must agree on them.
func dump(t *testing.T, table *Table, columns ...string) string {
	t.Helper()
	var hits []engine.Hit
	var lines []string
	err := table.Scan(ctx, columns, func(id int64, row engine.Row) error {
		hits, lines = append(hits, engine.Hit{RowID: id}), append(lines, string(must(json.Marshal(row))))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for i, row := range must(table.Rows(ctx, hits, columns...)) {
		wantEqual(t, string(must(json.Marshal(row))), lines[i])
	}
	return strings.Join(lines, "\n")
}

func TestColumnsAreMatchedByID(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	f.Rewrite("a", f.AppendTexts("a", "old", ""), "new", "newer")
	f.Fields[1]["name"] = "body"
	f.Fields[0] = record{"id": 3, "name": "id", "type": "INT"} // dropped, and added again
	f.WriteSchema()
	wantEqual(t, dump(t, f.open()), `{"body":"new","dt":"a"}`+"\n"+`{"body":"newer","dt":"a"}`)
	wantEqual(t, dump(t, must(Open(ctx, f.Dir, OpenOptions{Snapshot: 1}))), `{"id":0,"content":"old","dt":"a"}`+"\n"+`{"id":1,"dt":"a"}`)

	rows := must(f.open().Rows(ctx, []engine.Hit{{RowID: 1, Score: 1.5}}, ScoreColumn, "body", RowIDColumn))
	wantEqual(t, string(must(json.Marshal(rows))), `[{"__paimon_search_score":1.5,"body":"newer","_ROW_ID":1}]`)
	_, err := f.open().Rows(ctx, nil, "content")
	wantError(t, err, nil, "the columns are id, body, dt")
	_, err = f.open().Rows(ctx, []engine.Hit{{RowID: 2}})
	wantError(t, err, engine.ErrNoRow, "row 2")
}

func TestChangedTypesAreConvertedOrRefused(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	f.AppendTexts("a", "lake")
	f.Fields[0]["type"], f.Fields[1]["type"] = "STRING", "INT"
	f.WriteSchema()
	wantEqual(t, dump(t, f.open(), "id"), `{"id":"0"}`)
	_, err := f.open().Rows(ctx, []engine.Hit{{}})
	wantError(t, err, errors.ErrUnsupported, "from STRING to INT")
}

func TestNestedValues(t *testing.T) {
	type person struct {
		Name *string  `parquet:"name,optional"`
		Tags []string `parquet:"tags,list"`
	}
	type encoded struct {
		Value    []byte `parquet:"value"`
		Metadata []byte `parquet:"metadata"`
	}
	type row struct {
		People []person         `parquet:"people,list"`
		Counts map[string]int32 `parquet:"counts"`
		Boss   *person          `parquet:"boss,optional"`
		Any    *encoded         `parquet:"any,optional"`
		Raw    []byte           `parquet:"raw"`
		At     time.Time        `parquet:"at,timestamp(microsecond)"`
	}
	parts := []record{{"id": 20, "name": "name", "type": "STRING"}, {"id": 21, "name": "tags", "type": record{"type": "ARRAY NOT NULL", "element": "STRING"}}}
	boss := record{"type": "ROW", "fields": parts}
	f := newFixture(t.TempDir(), nil)
	for i, column := range [][2]any{
		{"people", record{"type": "ARRAY", "element": record{"type": "ROW", "fields": parts}}}, {"counts", record{"type": "MAP", "key": "STRING", "value": "INT"}},
		{"boss", boss}, {"any", "VARIANT"}, {"raw", "BYTES"}, {"at", "TIMESTAMP(6)"},
	} {
		f.Fields = append(f.Fields, record{"id": 10 + i, "name": column[0], "type": column[1]})
	}
	f.WriteSchema()
	metadata, value, err := variant.Marshal(map[string]any{"k": []any{true, "v"}})
	check(err)
	a := person{new(`"A"`), []string{"x", "y"}}
	columns := strings.Fields("people counts boss any raw at")
	f.Commit([]record{tabletest.AddFile(f.Table, "a", []row{
		{[]person{a, {}, a}, map[string]int32{"k": 1}, &a, &encoded{value, metadata}, []byte{0, 255}, time.UnixMicro(1)}, {At: time.Unix(0, 0)},
	}, record{"_WRITE_COLS": columns})})
	boss["fields"] = []record{{"id": 22, "name": "name", "type": "INT"}, {"id": 20, "name": "called", "type": "STRING"}}
	f.WriteSchema()

	const asJSON = `{"name":"\"A\"","tags":["x","y"]}`
	wantEqual(t, dump(t, f.open(), columns...), `{"people":[`+asJSON+`,{"name":null,"tags":[]},`+asJSON+`],"counts":{"k":1},`+
		`"boss":{"name":null,"called":"\"A\""},"any":{"k":[true,"v"]},"raw":"AP8=","at":"1970-01-01T00:00:00.000001"}`+"\n"+
		`{"people":[],"counts":{},"raw":"","at":"1970-01-01T00:00:00"}`)
}

func TestExternalPaths(t *testing.T) {
	elsewhere := filepath.ToSlash(filepath.Join(t.TempDir(), "100% else"))
	f := newFixture(t.TempDir(), map[string]string{"global-index.external-path": "file:" + elsewhere})
	f.Commit([]record{tabletest.AddFile(f.Table, "a", tabletest.Articles(0, "a", []string{"lake"}), record{"_FILE_NAME": "x.parquet", "_EXTERNAL_PATH": "file:" + elsewhere + "/x.parquet"})})
	check(os.Rename(filepath.Join(f.Dir, "dt=a/bucket-0"), elsewhere))
	f.createIndex()
	wantEqual(t, []any{find(f.text(Fast), "lake"), len(must(os.ReadDir(elsewhere)))}, "[[0] 2]")
}

type countingWriter struct {
	http.ResponseWriter
	bytes *atomic.Int64
}

func (w countingWriter) Write(p []byte) (int, error) {
	w.bytes.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}

func TestOnlyThePagesOfHitsAreRead(t *testing.T) {
	f, texts := newFixture(t.TempDir(), nil), randomTexts(rand.New(rand.NewPCG(5, 6)), 30_000)
	size := tabletest.FileOf(f.AppendTexts("a", texts...))["_FILE_SIZE"].(int)
	var sent atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.FileServer(http.Dir(f.Dir)).ServeHTTP(countingWriter{w, &sent}, r)
	}))
	defer server.Close()
	hits := []engine.Hit{{RowID: 29_999}, {RowID: 1999}, {RowID: 2000}, {RowID: 5}, {RowID: 1999}}
	for i, row := range must(must(Open(ctx, server.URL, OpenOptions{})).Rows(ctx, hits, "content")) {
		wantEqual(t, row.Text("content"), texts[hits[i].RowID])
	}
	if sent.Load() > int64(size/15) {
		t.Errorf("read %d bytes of %d", sent.Load(), size)
	}
	_, err := CreateIndex(ctx, server.URL, allowed)
	wantError(t, err, errors.ErrUnsupported, "only on a local disk or S3")
}

func TestScanStopsAtAnError(t *testing.T) {
	f := newFixture(t.TempDir(), map[string]string{optionDataEvolution: "false"})
	f.AppendTexts("a", "one", "two")
	rows := 0
	err := f.open().Scan(ctx, nil, func(int64, engine.Row) error { rows++; return io.ErrShortWrite })
	wantError(t, err, io.ErrShortWrite, "")
	wantEqual(t, rows, "1")
}

// Paimon takes a partition key from the manifest. A file may lack it, or hold something else.
func TestAPartitionKeyComesFromThePartition(t *testing.T) {
	type bare struct {
		ID int64 `parquet:"id"`
	}
	f := newFixture(t.TempDir(), nil)
	null := tabletest.AddFile(f.Table, "__DEFAULT_PARTITION__", tabletest.Articles(0, "other", lakes(1)), nil)
	null["_PARTITION"] = append([]byte{0, 0, 0, 1, 0, 1}, make([]byte, 14)...)
	empty := tabletest.AddFile(f.Table, "__DEFAULT_PARTITION__", []bare{{1}}, record{"_WRITE_COLS": []string{"id"}})
	empty["_PARTITION"] = tabletest.PartitionKey("")
	f.Commit([]record{
		null, empty,
		tabletest.AddFile(f.Table, "lake", []bare{{2}, {3}}, record{"_WRITE_COLS": []string{"id"}}),
		tabletest.AddFile(f.Table, "hill", tabletest.Articles(4, "lake", lakes(1)), nil),
	})
	var scanned []engine.Row
	check(f.open().Scan(ctx, []string{"dt"}, func(_ int64, row engine.Row) error {
		scanned = append(scanned, slices.Clone(row))
		return nil
	}))
	const want = "[[] [{dt  false}] [{dt lake false}] [{dt lake false}] [{dt hill false}]]"
	wantEqual(t, scanned, want)
	wantEqual(t, must(f.open().Rows(ctx, []engine.Hit{{RowID: 0}, {RowID: 1}, {RowID: 2}, {RowID: 3}, {RowID: 4}}, "dt")), want)
	for range 2 {
		wantEqual(t, [][]uint64{f.where("dt IS NULL"), f.where("dt = ''"), f.where("dt = 'lake'"), f.where("dt > 'a'"), f.where("MATCH(dt, 'lake')")}, "[[0] [1] [2 3] [2 3 4] [2 3]]")
		f.indexColumn(t, "dt", scalarindex.Bitmap)
		f.indexColumn(t, "dt", FullText)
	}
}
