//go:build stress

package scale

import (
	"io"
	"math/rand/v2"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
)

func TestElevenMillionParagraphs(t *testing.T) {
	var size int
	all := func(yield func(int64, string) bool) {
		for id, text := range paragraphs(11_000_000) {
			if size += len(text); !yield(id, text) {
				return
			}
		}
	}
	r, want := build(t, engine.WriterOptions{}, defaultMemory, all, word(3), word(40)+" "+word(1), word(commonWords+7))
	t.Logf("%d bytes of text: %+v", size, r.Info().Fields)
	checkSearches(t, r, want)
}

func TestOneRowOf100MB(t *testing.T) {
	const size = 100_000_000
	text, random := []byte{' '}, rand.NewPCG(3, 3)
	for row := 0; len(text) < size; row++ {
		text = appendProse(text, random, row, 50)
	}
	all := texts(" before ", " first"+string(text)+"very last ", " last one ")
	r, want := build(t, engine.WriterOptions{Store: []string{"text"}}, defaultMemory+8*size, all, "very last", "last", word(0)+" "+word(0))
	checkSearches(t, r, want)
	if stored := must(r.Rows(t.Context(), 1))[0].Text("text"); stored != " first"+string(text)+"very last " {
		t.Errorf("the stored row has %d bytes that differ", len(stored))
	}
}

func TestAMillionRowsOfOneWord(t *testing.T) {
	for _, period := range []int{1, 1000, 1_000_000} {
		all := words(1_000_000, period, func(row int64) int64 { return row })
		r, want := build(t, engine.WriterOptions{Memory: 64 * mib}, 64*mib, all, word(0), word(uint64(period-1)))
		checkSearches(t, r, want)
		check(r.Verify(t.Context()))
	}
}

func TestLogLinesFullOfUniqueIDs(t *testing.T) {
	const lines = 1_500_000
	for _, opts := range []engine.WriterOptions{{Memory: defaultMemory, Threads: 1}, {Memory: 64 * mib, Threads: 4, Store: []string{"text"}}} {
		r, want := build(t, opts, opts.Memory, logLines(lines), "error trace", traceID(0), traceID(3*lines-1), "span "+traceID(lines+1))
		checkSearches(t, r, want)
	}
}

func TestGramsOfManySizes(t *testing.T) {
	opts := engine.WriterOptions{Options: map[string]string{"tokenizer": "ngram", "ngram.max-gram": "12"}, Memory: 128 * mib}
	r, want := build(t, opts, opts.Memory, logLines(10_000), traceID(5), "error trace")
	checkSearches(t, r, want)
}

// What the writer keeps for each row is more than the budget here.
func TestManyRowsWithScatteredIDs(t *testing.T) {
	const count, memory = 16_000_000, 64 * mib
	for name, id := range map[string]func(int64) int64{
		"gaps":   func(row int64) int64 { return 3 * row },
		"sparse": func(row int64) int64 { return row%16<<40 + row },
	} {
		t.Run(name, func(t *testing.T) {
			r, want := build(t, engine.WriterOptions{Memory: memory}, memory, words(count, 1001, id), word(0), word(1000))
			checkSearches(t, r, want)

			deleted := roaring64.New()
			for row := int64(0); row < count; row += 300 {
				deleted.Add(uint64(id(row)))
			}
			for _, ids := range want {
				ids.AndNot(deleted)
			}
			checkSearches(t, write(t, memory, func(out io.Writer) (int64, error) {
				inputs := []engine.MergeInput{{Reader: r, Deleted: deleted}}
				return engine.Merge(t.Context(), out, inputs, engine.BuildOptions{Memory: memory, TempDir: t.TempDir()})
			}), want)
		})
	}
}
