package input

import (
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

func TestRowIDsFromLinesOrABitmap(t *testing.T) {
	want := []uint64{0, 7, 1 << 60}
	bitmap, err := roaring64.BitmapOf(want...).ToBytes()
	if err != nil {
		t.Fatal(err)
	}
	const lines = "\ufeffRow ID\r\n\"7\"\r\n\r\n 0 \r\n1152921504606846976"
	// A bucket may be empty, once its ids have been removed.
	emptyBucket := "\x03" + string(bitmap[1:]) + "\xff\xff\xff\x7f" + "\x3a\x30\x00\x00\x00\x00\x00\x00"
	inFolder(t, map[string]string{
		"gap.roaring": emptyBucket,
		"ids.txt":     lines, "ids.gz": gzipped(lines), "ids.roaring": string(bitmap),
		"words.txt": "1\ntwo\n", "thousands.txt": "1.0\n2.000\n", "float.txt": "9007199254740992.0",
		"bitmap.bin": string(bitmap), "cut.roaring": string(bitmap[:len(bitmap)-1]), "text.roaring": lines,
	})
	for _, name := range []string{"ids.txt", "ids.gz", "ids.roaring", "gap.roaring", "-"} {
		if ids, err := ReadRowIDs(t.Context(), name, strings.NewReader(lines)); err != nil || !slices.Equal(ids.ToArray(), want) {
			t.Errorf("%s: got %v, %v", name, ids, err)
		}
	}
	for name, want := range map[string]string{
		"words.txt":     `words.txt:2: "two" is not a row id`,
		"thousands.txt": `thousands.txt:2: "2.000" is not a row id`,
		"float.txt":     "is not a row id",
		"bitmap.bin":    "must end in .roaring",
		"cut.roaring":   "not a portable 64-bit Roaring bitmap",
		"text.roaring":  "not a portable 64-bit Roaring bitmap",
	} {
		_, err := ReadRowIDs(t.Context(), name, nil)
		reading{err: err}.wantError(t, want)
	}
}
