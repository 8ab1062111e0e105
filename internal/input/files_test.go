package input

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestAFolderGivesARowForEachTextFile(t *testing.T) {
	inFolder(t, map[string]string{
		"notes/b.md": "two\r\nlines", "notes/a/deep.txt": asUTF16("deep"), "notes/empty": "",
		"notes/picture.png": "\x89PNG\x00", "notes/.git/config": "hidden", "notes/out/manifest.json": "{}",
	})
	r := read(t.Context(), Options{Skip: "./notes/out/"}, maxRowBytes, "notes/")
	r.wantRows(t, "path=notes/a/deep.txt|text=deep", "path=notes/b.md|text=two\nlines", "path=notes/empty|text=")
	r.wantRemark(t, "skipped the binary file notes/picture.png")
}

func TestEachFileOfAFolderKeepsItsOwnText(t *testing.T) {
	files, want := map[string]string{}, []string(nil)
	for i := range batchFiles + 3 {
		name, text := fmt.Sprintf("notes/%03d", i), strings.Repeat(fmt.Sprint(i, "é"), 9*i)
		files[name], want = text, append(want, "path="+name+"|text="+text)
		if i%7 == 0 {
			files[name] = asUTF16(text)
		}
	}
	inFolder(t, files)
	read(t.Context(), Options{}, maxRowBytes, "notes").wantRows(t, want...)
	read(t.Context(), Options{}, 10_000, "notes").wantError(t, "the row is longer than the limit")
}

func TestLinksToFilesAreFollowedButNotLinksToFolders(t *testing.T) {
	inFolder(t, map[string]string{"notes/a": "one", "elsewhere/b": "two"})
	for link, target := range map[string]string{"notes/b": "../elsewhere/b", "notes/loop": ".", "notes/broken": "nowhere", "link": "notes"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err) // Windows needs a privilege
		}
	}
	read(t.Context(), Options{}, maxRowBytes, "link").wantRows(t, "path=link/a|text=one", "path=link/b|text=two")
}

func TestAJobsUncommittedOutputIsSkipped(t *testing.T) {
	inFolder(t, map[string]string{"parts/0.jsonl": `{"t": "a"}`, "parts/_temporary/0/0.jsonl": `{"t": "a"}`})
	got := read(t.Context(), Options{Format: JSONLines}, maxRowBytes, "parts")
	got.wantRemark(t, "not committed")
	if len(got.rows) != 1 {
		t.Errorf("got %q", got.rows)
	}
}

func TestAFolderOfTablesIsReadAsTablesOnRequest(t *testing.T) {
	inFolder(t, map[string]string{"parts/0.jsonl": `{"t": "a"}`, "parts/1.jsonl.gz": gzipped(`{"t": "b"}`), "parts/_SUCCESS": "", "parts/2.jsonl.1": "{}"})
	read(t.Context(), Options{Format: JSONLines}, maxRowBytes, "parts").wantRemark(t, `not named as jsonl files are: "parts/2.jsonl.1"`)
	if err := os.Remove("parts/2.jsonl.1"); err != nil {
		t.Fatal(err)
	}
	read(t.Context(), Options{}, maxRowBytes, "parts").wantRemark(t, "pass --format jsonl")
	read(t.Context(), Options{Format: JSONLines}, maxRowBytes, "parts").wantRows(t, "t=a", "t=b")
	read(t.Context(), Options{Format: CSV}, maxRowBytes, "parts").wantError(t, "parts: the folder has no csv files")
}

func TestShardsThatAreBuiltInTheirInputAreNoPartOfIt(t *testing.T) {
	inFolder(t, map[string]string{"parts/0.json": `{"t": "a"}`, "parts/tarn-shards.json": `{"shards": [{"name": "b"}]}`})
	read(t.Context(), Options{Format: JSONLines, Skip: "parts/"}, maxRowBytes, "parts").wantRows(t, "t=a")
}

func TestOneObjectHasSeveralURLs(t *testing.T) {
	for other, want := range map[string]bool{"s3a://b/a": true, "S3://b/a/": true, "oss://b/a": true, "s3://b/A": false, "hdfs://b/a": false} {
		if Same("s3://b/a", other) != want {
			t.Errorf("%s: want %v", other, want)
		}
	}
}
