package paimon

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/tabletest"
)

// Java and Python differ in what is white space, so one partition may have files in two folders.
func TestABlankPartitionIsFoundWhereEachWriterPutsIt(t *testing.T) {
	const blank = "__DEFAULT_PARTITION__"
	for value, java := range map[string]string{
		" \t\u2003\u3000": blank, "\x1c": blank, " \x1f": blank,
		"\u00a0": "\u00a0", "\u0085": "\u0085", "\u2007 \u202f": "\u2007 \u202f",
	} {
		f := newFixture(t.TempDir(), map[string]string{"index-file-in-data-file-dir": "true"})
		for _, folder := range []string{java, blank} {
			entry := tabletest.AddFile(f.Table, folder, tabletest.Articles(f.NextRowID, value, lakes(2)), nil)
			entry["_PARTITION"] = tabletest.PartitionKey(value)
			f.Commit([]record{entry})
			deletions := f.DeleteRows(entry, false, 0)
			check(os.Rename(filepath.Join(f.Dir, deletions), filepath.Join(f.Dir, "dt="+folder, "bucket-0", filepath.Base(deletions))))
		}
		var got []string
		if err := f.open().Scan(ctx, nil, func(_ int64, row engine.Row) error {
			got = append(got, row.Text("id")+row.Text("dt"))
			return nil
		}); err != nil {
			t.Errorf("%q: %v", value, err)
			continue
		}
		wantEqual(t, got, "[1"+value+" 3"+value+"]")
	}
}
