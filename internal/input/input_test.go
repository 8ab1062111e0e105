package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/tarn/tarn/internal/faulttest"
)

// A reading is all that came of some files. A row is written as
// "#id column=text|column:literal".
type reading struct {
	rows, remarks []string
	err           error
}

func read(ctx context.Context, opts Options, maxRow int, paths ...string) (r reading) {
	opts.Remark = func(text string) { r.remarks = append(r.remarks, text) }
	in, err := open(ctx, paths, opts, maxRow)
	if r.err = err; err != nil {
		return r
	}
	defer in.Close()
	for r.err = ErrNewColumns; errors.Is(r.err, ErrNewColumns); {
		r.rows = nil
		r.err = in.Read(ctx, func(row *Row) error {
			r.rows = append(r.rows, show(row, opts.ID != ""))
			return nil
		})
	}
	return r
}

func show(row *Row, withID bool) string {
	var values []string
	for _, v := range row.Values {
		values = append(values, v.Column+map[bool]string{false: "=", true: ":"}[v.Literal]+v.Text)
	}
	if withID {
		return fmt.Sprintf("#%d %s", row.ID, strings.Join(values, "|"))
	}
	return strings.Join(values, "|")
}

// inFolder moves the test to a new folder that holds these files.
func inFolder(t testing.TB, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func readOne(t *testing.T, name, content string, opts Options) reading {
	inFolder(t, map[string]string{name: content})
	return read(t.Context(), opts, maxRowBytes, name)
}

func (r reading) wantRows(t *testing.T, want ...string) {
	t.Helper()
	if r.err != nil || !slices.Equal(r.rows, want) {
		t.Errorf("got %.300q, %v\nwant %.300q", r.rows, r.err, want)
	}
}

func (r reading) wantError(t *testing.T, want string) {
	t.Helper()
	if r.err == nil || !strings.Contains(r.err.Error(), want) {
		t.Errorf("got %.300q, %v\nwant the error %q", r.rows, r.err, want)
	}
}

func (r reading) wantRemark(t *testing.T, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(r.remarks, "\n"), want) {
		t.Errorf("got the remarks %q, want %q", r.remarks, want)
	}
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	w.Close()
	return out.String()
}

func zstded(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) }

func asUTF16(text string) string {
	out := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

var twoRows = map[Format]string{
	JSONLines: `{"text": "Åland's lake"}` + "\n" + `{"text": "山"}` + "\n",
	CSV:       "n,text\n1,Åland's lake\n2,山\n",
	TSV:       "n\ttext\n1\tÅland's lake\n2\t山\n",
	Lines:     "Åland's lake\n山\n",
}

func TestEveryWayOfSavingAFileGivesTheSameRows(t *testing.T) {
	savings := map[string]func(string) string{
		"plain":            strings.Clone,
		"gzip":             gzipped,
		"two gzip members": func(s string) string { return gzipped(s[:5]) + gzipped(s[5:]) },
		"zstd":             zstded,
		"UTF-8 mark":       func(s string) string { return "\ufeff" + s },
		"UTF-16":           asUTF16,
		"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
		"CR":               strings.NewReplacer("\n", "\r").Replace,
		"no last line end": strings.TrimSpace,
	}
	for format, content := range twoRows {
		for name, save := range savings {
			t.Run(string(format)+"/"+name, func(t *testing.T) {
				want := []string{"text=Åland's lake", "text=山"}
				readOne(t, "rows", save(content), Options{Format: format}).wantRows(t, want...)
				read(t.Context(), Options{Format: format, Stdin: strings.NewReader(save(content))}, maxRowBytes, "-").wantRows(t, want...)
			})
		}
	}
}

func TestTheFormatFollowsTheNameOrElseTheContent(t *testing.T) {
	for name, content := range map[string]string{
		"a.NDJSON": twoRows[JSONLines], "a.csv.gz": gzipped(twoRows[CSV]), "a.tsv.zst": zstded(twoRows[TSV]),
		"a.txt": twoRows[Lines], "objects": twoRows[JSONLines], "a.log": twoRows[Lines],
	} {
		readOne(t, name, content, Options{}).wantRows(t, "text=Åland's lake", "text=山")
	}
}

func TestABlankLineIsANull(t *testing.T) {
	readOne(t, "a.txt", "one\n \nthree\n", Options{}).wantRows(t, "text=one", "", "text=three")
}

func TestTheFirstLineSaysWhetherCREndsALine(t *testing.T) {
	readOne(t, "a.txt", "a\rb\rc\rd\r\ne\nf", Options{}).wantRows(t, "text=a", "text=b", "text=c", "text=d", "text=e", "text=f")
	readOne(t, "a.txt", "a\r\n1%\r2%\r3%\r4%\r\n", Options{}).wantRows(t, "text=a", "text=1%\r2%\r3%\r4%")
	readOne(t, "a.txt", "5\"\nb\n6\" 1%\r2%\n", Options{}).wantRows(t, `text=5"`, "text=b", "text=6\" 1%\r2%")
	readOne(t, "a.txt", "5\"\rb\r\n", Options{}).wantRows(t, `text=5"`, "text=b")
	readOne(t, "a.txt", "1%\r2%\ndone\n", Options{}).wantRemark(t, "a.txt: a bare CR ends a line")
}

func TestACutCompressedFileIsAnError(t *testing.T) {
	text := strings.Repeat("a line of text\n", 1000)
	for cause, whole := range map[string]string{"gzip": gzipped(text), "zstd": zstded(text)} {
		readOne(t, "a.txt", whole[:len(whole)-6], Options{}).wantError(t, "decompressing "+cause)
		readOne(t, "a.txt", whole+whole[:5], Options{}).wantError(t, "decompressing "+cause)
	}
}

func TestABinaryFileIsNotTakenForText(t *testing.T) {
	for _, name := range []string{"a.png", "a.txt", "a.csv"} {
		readOne(t, name, asUTF16("n,text\n1,lake\n")[2:], Options{}).wantError(t, name+": this is a binary file")
	}
	readOne(t, "a.txt", "a\x00b", Options{Format: Lines}).wantRows(t, "text=a\x00b")
	inFolder(t, map[string]string{"logs/messages": "one\n", "logs/wtmp": "\x00\x07"})
	read(t.Context(), Options{Format: Lines}, maxRowBytes, "logs").wantRows(t, "text=one")
}

func TestARowOfManySmallPartsIsRefused(t *testing.T) {
	readOne(t, "a.csv", "text\na"+strings.Repeat(",", maxColumns), Options{}).wantError(t, "a.csv:2: the row has more than 65536 fields")
	readOne(t, "a.jsonl", strings.Repeat(`{"key":`, 2000), Options{}).wantError(t, "a.jsonl:1: the name of a column")
	if faulttest.Stress {
		readOne(t, "a.jsonl", `{"a":[`+strings.Repeat(`"",`, maxRowValues)+`""]}`, Options{}).wantError(t, "limit of 1,048,576 values")
	}
}

func TestARowPastTheLimitIsRefused(t *testing.T) {
	const limit = 1000
	for _, size := range []int{2 * limit, 4 * chunkBytes} {
		long := strings.Repeat("x", size)
		files := map[string]string{
			"a.txt":   "short\n" + long,
			"a.csv":   "text\n\"" + strings.Repeat("x\n", size/2) + "\"",
			"a.jsonl": `{"text": "short"}` + "\n" + `{"text": "` + long + `"}`,
		}
		inFolder(t, files)
		for name := range files {
			read(t.Context(), Options{}, limit, name).wantError(t, name+":2: the row is longer than the limit")
		}
	}
}

func TestAColumnThatComesLateIsNotLost(t *testing.T) {
	row := `{"text": "` + strings.Repeat("filler ", 1000) + `"}` + "\n"
	content := func(rows int) string { return strings.Repeat(row, rows) + `{"note": "late"}` }

	r := readOne(t, "a.jsonl", content(2*surveyBytes/len(row)), Options{})
	r.wantRemark(t, `the column "note" first holds text here`)
	r.rows = r.rows[max(len(r.rows)-1, 0):]
	r.wantRows(t, "note=late")

	pipe := Options{Stdin: strings.NewReader(content(pipeSurveyBytes/len(row) + 100))}
	read(t.Context(), pipe, maxRowBytes, "-").wantError(t, "name the columns to index with --column")
}

func TestFilesOfSeveralFormatsShareTheirColumns(t *testing.T) {
	inFolder(t, map[string]string{"a.csv": "Post Title,ID\none,7\n", "b.jsonl": `{"id": 9, "post_title": "two"}`})
	read(t.Context(), Options{ID: "id"}, maxRowBytes, "a.csv", "b.jsonl").wantRows(t, "#7 Post Title=one", "#9 Post Title=two")
	read(t.Context(), Options{}, maxRowBytes, "a.csv", "c.csv").wantError(t, "c.csv")
}

func TestCancellingEndsAReadThatIsBlocked(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stdin, w := io.Pipe()
	defer w.Close()
	go func() {
		_, _ = w.Write([]byte("a line\n"))
		cancel()
	}()
	if r := read(ctx, Options{Stdin: stdin}, maxRowBytes, "-"); !errors.Is(r.err, context.Canceled) {
		t.Errorf("got %v, want the context's error", r.err)
	}
}
