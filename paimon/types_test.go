package paimon

import (
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/scalarindex"
	"github.com/tarn/tarn/internal/tabletest"
	"github.com/tarn/tarn/scalar"
)

// setType gives the column content another type.
func (f *fixture) setType(name string) {
	f.Fields[1]["type"] = name
	f.WriteSchema()
}

func (f *fixture) where(text string) []uint64 {
	return must(f.open().Where(ctx, must(scalar.Parse(text)), nil)).ToArray()
}

// The values that are wanted are those of Java Paimon's casts.
func TestAChangedTypeIsShownFilteredAndIndexedAlike(t *testing.T) {
	at := time.Date(2024, 2, 29, 1, 2, 3, 4e6, time.UTC)
	for _, c := range []struct {
		from, to, tag string
		value         any
		shown         string
		literal, near string // what equals the value, and what does not
	}{
		{"FLOAT", "DOUBLE", "", float32(0.1), "0.10000000149011612", "0.10000000149011612", "0.1"},
		{"TINYINT", "SMALLINT", "", int8(-128), "-128", "-128", "128"},
		{"SMALLINT", "INT", "", int16(-300), "-300", "-300", "65236"},
		{"INT", "BIGINT", "", int32(-7), "-7", "-7", "4294967289"},
		{"INT", "DOUBLE", "", int32(1<<24 + 1), "16777217", "16777217", "16777216"},
		{"INT", "FLOAT", "", int32(1<<24 + 1), "1.6777216e+07", "16777216", "16777218"},
		{"BIGINT", "DOUBLE", "", int64(1<<53 + 1), "9.007199254740992e+15", "9007199254740992", "9007199254740994"},
		{"INT", "DECIMAL(12, 2)", "", int32(-7), "-7.00", "-7", "-0.07"},
		{"BIGINT", "DECIMAL(19, 0)", "", int64(1<<63 - 1), "9223372036854775807", "9223372036854775807", "-1"},
		{"DECIMAL(10, 2)", "DECIMAL(12, 2)", ",decimal(2:10)", int64(-125), "-1.25", "-1.25", "-125"},
		{"DECIMAL(10, 2)", "DECIMAL(12, 4)", ",decimal(2:10)", int64(-125), "-1.2500", "-1.25", "-0.0125"},
		{"DECIMAL(10, 2)", "DECIMAL(30, 2)", ",decimal(2:10)", int64(-125), "-1.25", "-1.25", "-125"},
		{"DECIMAL(10, 2)", "FLOAT", ",decimal(2:10)", int64(10), "0.1", "0.1", "10"},
		{"DECIMAL(18, 2)", "DOUBLE", ",decimal(2:18)", int64(1<<53 + 1), "90071992547409.92", "90071992547409.92", "90071992547409.94"},
		{"TIMESTAMP(3)", "TIMESTAMP(9)", ",timestamp(millisecond)", at, "2024-02-29T01:02:03.004", "'2024-02-29 01:02:03.004'", "'2024-02-29 01:02:03.004000001'"},
		{"TIMESTAMP(3)", "TIMESTAMP", ",timestamp(millisecond)", at, "2024-02-29T01:02:03.004", "'2024-02-29 01:02:03.004'", "'2024-02-29 01:02:03.004001'"},
		{"INT", "DECIMAL", "", int32(-7), "-7", "-7", "7"},
		{"VARCHAR(3)", "STRING", "", "né", "né", "'né'", "'né '"},
		{"CHAR(2)", "CHAR(4)", "", "né", "né  ", "'né  '", "'né'"},
		{"STRING", "VARCHAR(2)", "", "née", "né", "'né'", "'née'"},
		{"BINARY(1)", "BINARY(3)", "", []byte{255}, "/wAA", "", ""},
		{"BYTES", "VARBINARY(1)", "", []byte{255, 1}, "/w==", "", ""},
		{"INT", "STRING", "", int32(-7), "-7", "'-7'", "'7'"},
		{"BOOLEAN", "STRING", "", true, "true", "'true'", "'TRUE'"},
		{"DATE", "STRING", ",date", int32(1), "1970-01-02", "'1970-01-02'", "'1'"},
	} {
		t.Run(c.from+" to "+c.to, func(t *testing.T) {
			f := newFixture(t.TempDir(), nil)
			f.setType(c.from)
			row := reflect.New(reflect.StructOf([]reflect.StructField{{Name: "V", Type: reflect.TypeOf(c.value), Tag: reflect.StructTag(`parquet:"content` + c.tag + `"`)}})).Elem()
			row.Field(0).Set(reflect.ValueOf(c.value))
			f.Commit([]record{tabletest.AddFile(f.Table, "a", []any{row.Interface()}, record{"_WRITE_COLS": []string{"content"}})})
			if c.literal != "" {
				f.indexColumn(t, "content", scalarindex.BTree)
			}
			f.setType(c.to)
			rows, err := f.open().Rows(ctx, []engine.Hit{{}}, "content")
			if err != nil {
				t.Fatal(err)
			}
			if wantEqual(t, rows[0].Text("content"), c.shown); c.literal == "" {
				return
			}
			found := func() string { return fmt.Sprint(f.where("content = "+c.literal), f.where("content = "+c.near)) }
			wantEqual(t, found(), "[0] []")
			f.indexColumn(t, "content", scalarindex.BTree)
			wantEqual(t, []any{found(), must(f.open().Indexes(ctx))[0].Unindexed}, "[[0] [] 0]")
		})
	}
}

func TestOtherChangesOfTypeAreRefused(t *testing.T) {
	for to, from := range map[string]string{
		"INT": "BIGINT", "DECIMAL(20, 2)": "BIGINT", "VARCHAR(3)": "BIGINT", "BOOLEAN": "BIGINT", "TIMESTAMP(3)": "TIMESTAMP", "DECIMAL(9, 0)": "DECIMAL",
	} {
		f := newFixture(t.TempDir(), nil)
		f.Fields[0]["type"] = from
		f.WriteSchema()
		f.AppendTexts("a", "lake")
		f.Fields[0]["type"] = to
		f.WriteSchema()
		_, err := f.open().Rows(ctx, []engine.Hit{{}})
		wantError(t, err, errors.ErrUnsupported, "from "+from+" to "+to)
	}
}

func TestNoIndexAnswersForTextThatWasCutOff(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	whole := f.AppendTexts("a", "lake hill")
	f.createIndex()
	f.indexColumn(t, "content", scalarindex.BTree)
	f.setType("VARCHAR(4)")
	tabletest.Compact(f.Table, "a", tabletest.Articles(0, "a", []string{"lake"}), whole)
	for _, then := range []string{"VARCHAR(4)", "STRING"} {
		f.setType(then)
		wantEqual(t, []any{find(f.text(Fast), "lake"), find(f.text(Fast), "hill"), f.where("content = 'lake'")}, "[[0] [] [0]]")
	}
}

// Java Paimon, too, takes each field id from the newest file that has it.
func TestColumnsThatSwapNamesKeepTheirValues(t *testing.T) {
	f := newFixture(t.TempDir(), nil)
	f.Rewrite("a", f.AppendTexts("a", "lake"), "hill")
	f.Fields[0]["name"], f.Fields[1]["name"] = "content", "id"
	f.WriteSchema()
	wantEqual(t, must(f.open().Rows(ctx, []engine.Hit{{}}, "id", "content")), "[[{id hill false} {content 0 true}]]")
	wantEqual(t, f.where("id = 'hill' AND content = 0"), "[0]")
}
