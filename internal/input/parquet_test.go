package input

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
)

func asParquet[T any](t testing.TB, rows []T, options ...parquet.WriterOption) string {
	var out strings.Builder
	if err := parquet.Write(&out, rows, options...); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

type post struct {
	ID    int64    `parquet:"id"`
	Title *string  `parquet:"title,optional"`
	Tags  []string `parquet:"tags,list"`
	By    author   `parquet:"by"`
}

type author struct {
	Name string `parquet:"name,dict"`
}

func TestParquetFromAFileAPipeOrACompressedFile(t *testing.T) {
	content := asParquet(t, []post{{7, new("lake"), []string{"a", "b"}, author{"c"}}, {9, nil, nil, author{"d"}}}, parquet.MaxRowsPerRowGroup(1))
	want := []string{"#7 title=lake|tags=a|tags=b|by.name=c", "#9 by.name=d"}
	opts := Options{ID: "id", TempDir: t.TempDir(), Stdin: strings.NewReader(content)}
	readOne(t, "a.parquet", content, opts).wantRows(t, want...)
	readOne(t, "a.parquet.gz", gzipped(content), opts).wantRows(t, want...)
	readOne(t, "part-0", content, opts).wantRows(t, want...)
	read(t.Context(), opts, maxRowBytes, "-").wantRows(t, want...)
	if left, err := os.ReadDir(opts.TempDir); err != nil || len(left) > 0 {
		t.Errorf("temporary files are left: %v, %v", left, err)
	}
}

func TestParquetValuesAreWrittenAsPeopleReadThem(t *testing.T) {
	type typed struct {
		Text  string    `parquet:"text"`
		Day   int32     `parquet:"day,date"`
		At    time.Time `parquet:"at,timestamp(millisecond)"`
		Price int64     `parquet:"price,decimal(2:10)"`
		Large uint64    `parquet:"large"`
		Ratio float32   `parquet:"ratio"`
		Sold  bool      `parquet:"sold"`
	}
	content := asParquet(t, []typed{{"a", 31, time.UnixMilli(1500), -1205, 1 << 63, 0.1, true}})
	readOne(t, "a.parquet", content, Options{Store: strings.Fields("day at price large ratio sold")}).wantRows(t,
		"text=a|day=1970-02-01|at=1970-01-01T00:00:01.5Z|price:-12.05|large:9223372036854775808|ratio:0.1|sold:true")
}

func TestParquetWithNoWantedColumnGivesNulls(t *testing.T) {
	inFolder(t, map[string]string{"a.txt": "lake", "b.parquet": asParquet(t, []struct{ N int }{{1}, {2}})})
	read(t.Context(), Options{}, maxRowBytes, "a.txt", "b.parquet").wantRows(t, "text=lake", "", "")
}

func TestParquetFaultsNameTheirRow(t *testing.T) {
	readOne(t, "a.parquet", asParquet(t, []post{{ID: 1}, {ID: -1}}), Options{ID: "id"}).wantError(t, `a.parquet, row 2: column "id"`)
	readOne(t, "a.parquet", "n,text\n1,lake\n", Options{}).wantError(t, "a.parquet: cannot read it as Parquet")
}

func BenchmarkRead(b *testing.B) {
	const rows = 50_000
	text := strings.Repeat("A tarn is a small mountain lake, in a cirque that ice has dug. ", 5)
	var posts []post
	for i := range rows {
		posts = append(posts, post{ID: int64(i), Title: new(fmt.Sprint(text, i))})
	}
	jsonl := strings.Repeat(`{"id": 1, "text": "`+text+`"}`+"\n", rows)
	files := map[string]string{
		"a.jsonl": jsonl, "a.jsonl.gz": gzipped(jsonl), "a.txt": strings.Repeat(text+"\n", rows),
		"a.csv": "id,text\n" + strings.Repeat(`1,"`+text+"\"\n", rows), "a.parquet": asParquet(b, posts),
	}
	inFolder(b, files)
	for name := range files {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(rows * len(text)))
			for b.Loop() {
				in, err := Open(b.Context(), []string{name}, Options{})
				if err != nil {
					b.Fatal(err)
				}
				if err := in.Read(b.Context(), func(*Row) error { return nil }); err != nil {
					b.Fatal(err)
				}
				in.Close()
			}
		})
	}
}
