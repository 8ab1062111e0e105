package engine_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/oracle"
)

func merged(t *testing.T, memory int64, inputs ...engine.MergeInput) []byte {
	t.Helper()
	var out bytes.Buffer
	opts := engine.BuildOptions{Memory: memory, TempDir: t.TempDir()}
	if n, err := engine.Merge(t.Context(), &out, inputs, opts); err != nil || n != int64(out.Len()) {
		t.Fatalf("wrote %d bytes and reported %d, %v", out.Len(), n, err)
	}
	checkEmpty(t, opts.TempDir)
	return out.Bytes()
}

// renumbered returns rows with their ids lowered by offset.
func renumbered(rows []oracle.Row, offset int64) []oracle.Row {
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i].ID -= offset
	}
	return rows
}

func TestMergeWritesTheBytesOfAFreshBuild(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]*corpus{"large": large(), "articles": articles(seeded(t), "very sparse", 3000)} {
		var inputs []engine.MergeInput
		for part := range slices.Chunk(c.rows, len(c.rows)*2/5) {
			inputs = append(inputs, engine.MergeInput{Reader: open(build(c.options, renumbered(part, part[0].ID))), Offset: part[0].ID})
		}
		slices.Reverse(inputs)
		if !bytes.Equal(merged(t, tightMemory, inputs...), c.data) {
			t.Errorf("%s: the bytes differ", name)
		}
	}
}

// The rows are short, so that no length is rounded, and unstemmed, so that no deleted
// row leaves a spelling behind.
func TestMergeDropsDeletedRows(t *testing.T) {
	t.Parallel()
	o := options{"text-fields": "title,body", "stem": "false", "fields.title.with-position": "false"}
	shape := oracle.Shape{Fields: []string{"title", "body"}, Words: oracle.English, Separator: " ", MaxWords: 4}
	for _, layout := range oracle.IDLayouts {
		t.Run(layout, func(t *testing.T) {
			random := seeded(t)
			parts := make([][]oracle.Row, 4) // the last stays empty
			for _, row := range oracle.RandomRows(random, oracle.RandomIDs(random, layout, 900), shape) {
				i := random.IntN(3)
				parts[i] = append(parts[i], row)
			}
			var inputs []engine.MergeInput
			var kept []oracle.Row
			for _, part := range parts {
				c := newCorpus(o, part)
				deleted := c.oracle.RandomSet(random)
				inputs = append(inputs, engine.MergeInput{Reader: c.Reader, Deleted: deleted})
				kept = append(kept, slices.DeleteFunc(part, func(row oracle.Row) bool { return deleted.Contains(uint64(row.ID)) })...)
			}
			r, fresh := open(merged(t, 0, inputs...)), newCorpus(o, kept)
			check(r.Verify(t.Context()))
			checkTerms(t, r, fresh.oracle)
			checkRows(t, r, kept)
			if len(kept) > 0 {
				checkRandomQueries(t, r, fresh.oracle, 25)
			}
		})
	}
}

func TestMergeOfStoredTextLeavesNoTraceOfDeletedRows(t *testing.T) {
	write := func(texts ...string) []byte {
		w := must(engine.NewWriter(engine.WriterOptions{Store: []string{"text"}}))
		for _, text := range texts {
			check(w.Append(text))
		}
		var out bytes.Buffer
		must(w.WriteTo(&out))
		return out.Bytes()
	}
	old := open(write("the universe", strings.Repeat("university ", 101)))
	if !bytes.Equal(merged(t, 0, engine.MergeInput{Reader: old, Deleted: roaring64.BitmapOf(1)}), write("the universe")) {
		t.Error("the bytes differ from those of the kept row alone")
	}
}

func TestMergeDropsTheWordsOfAStemThatIsGone(t *testing.T) {
	var rows []oracle.Row
	deleted := roaring64.New()
	for id := range int64(600) {
		rows = append(rows, oracle.Row{ID: id, Values: []oracle.Value{{Field: "text", Text: fmt.Sprintf("w%dlakes", id/2)}}})
		if id%4 != 0 { // so one stem in two lives
			deleted.Add(uint64(id))
		}
	}
	got := merged(t, 0, engine.MergeInput{Reader: open(build(engine.WriterOptions{}, rows)), Deleted: deleted})
	kept := slices.DeleteFunc(rows, func(row oracle.Row) bool { return deleted.Contains(uint64(row.ID)) })
	if !bytes.Equal(got, build(engine.WriterOptions{}, kept)) {
		t.Error("the bytes differ from those of the kept rows")
	}
}

func TestMergeReplacesADeletedRow(t *testing.T) {
	old, update := table(nil, "red", "universities"), table(nil, "university")
	r := open(merged(t, 0, engine.MergeInput{Reader: old.Reader, Deleted: roaring64.BitmapOf(1)}, engine.MergeInput{Reader: update.Reader, Offset: 1}))
	fresh := table(nil, "red", "university")
	fresh.Reader = r
	fresh.expect(t, finds{"universit*": {1}, "red university": {0, 1}})
}

func TestMergeRefusesWhatDoesNotFit(t *testing.T) {
	plain := table(nil, "x", "y").Reader
	merge := func(out io.Writer, inputs ...engine.MergeInput) error {
		_, err := engine.Merge(t.Context(), out, inputs, engine.BuildOptions{})
		return err
	}
	first := engine.MergeInput{Reader: plain}
	err := merge(io.Discard, first, engine.MergeInput{Reader: plain, Offset: 1})
	if repeated, ok := errors.AsType[*engine.DuplicateRowError](err); !ok || repeated.RowID != 1 {
		t.Errorf("overlapping ids: got %v", err)
	}
	wantError(t, merge(io.Discard, first, engine.MergeInput{Reader: table(options{"stem": "false"}, "x").Reader, Offset: 2}), "option stem")
	wantError(t, merge(&fullDisk{10}, first), errInjected.Error())
	for _, inputs := range [][]engine.MergeInput{nil, {{Reader: plain, Offset: -1}}, {{Reader: plain, Offset: math.MaxInt64}}} {
		if merge(io.Discard, inputs...) == nil {
			t.Errorf("merged %v", inputs)
		}
	}
}
