//go:build stress

package scale

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/query"
)

// refused checks that do fails at once, with little memory and with an error that names the limit.
func refused(t *testing.T, limit string, do func() error) {
	t.Helper()
	if err := faulttest.Bounded(t, limit, 4*mib, do); err == nil || !strings.Contains(err.Error(), limit) {
		t.Errorf("got %v, want an error that names %s", err, limit)
	}
}

func refusedOptions(t *testing.T, limit string, opts engine.WriterOptions) {
	t.Helper()
	refused(t, limit, func() error {
		_, err := engine.NewWriter(opts)
		return err
	})
}

func refusedRow(t *testing.T, limit string, opts engine.WriterOptions, fields ...engine.Field) {
	t.Helper()
	w := must(engine.NewWriter(opts))
	defer w.Close()
	refused(t, limit, func() error { return w.AppendFields(fields...) })
	check(w.AppendFields())
}

func wantRows(t *testing.T, r *engine.Reader, q query.Query, want ...int64) {
	t.Helper()
	var got []int64
	for _, hit := range must(r.Search(t.Context(), q, engine.SearchOptions{})) {
		got = append(got, hit.RowID)
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("%.100v: got rows %v, want %v", q, got, want)
	}
}

func TestMostRows(t *testing.T) {
	const most = math.MaxInt32
	w := must(engine.NewWriter(engine.WriterOptions{TempDir: t.TempDir()}))
	r := write(t, defaultMemory, func(out io.Writer) (int64, error) {
		check(w.Append("lake"))
		for range most - 2 {
			check(w.AppendFields())
		}
		check(w.Append("lake"))
		if err := w.Append("one more"); err == nil || !strings.Contains(err.Error(), fmt.Sprint(most)) {
			t.Errorf("one more row: got %v", err)
		}
		return w.WriteTo(out)
	})
	wantRows(t, r, query.AnyWord("", "lake"), 0, most-1)
	if count := must(r.Count(t.Context(), &query.MatchAll{}, engine.SearchOptions{})); count != most {
		t.Errorf("%d rows match all", count)
	}
	refused(t, fmt.Sprint(most), func() error {
		_, err := engine.Merge(t.Context(), io.Discard, []engine.MergeInput{{Reader: r}, {Reader: r, Offset: most}}, engine.BuildOptions{})
		return err
	})
}

func TestMostFieldsAndStoredColumns(t *testing.T) {
	const most, count = 1024, 30_000
	var names []string
	for i := range most + 1 {
		names = append(names, fmt.Sprint("f", i))
	}
	indexing := func(names []string) map[string]string {
		return map[string]string{"text-fields": strings.Join(names, ",")}
	}
	refusedOptions(t, "1024", engine.WriterOptions{Options: indexing(names)})
	refusedOptions(t, "1024", engine.WriterOptions{Store: names})

	r := write(t, 128*mib, func(out io.Writer) (int64, error) {
		w := must(engine.NewWriter(engine.WriterOptions{Options: indexing(names[:most]), Store: names[:most], Memory: 128 * mib, TempDir: t.TempDir()}))
		for row := range count {
			var fields []engine.Field
			for i := row % 32; i < most; i += 32 {
				fields = append(fields, engine.Field{Name: names[i], Text: word(uint64(row))})
			}
			check(w.AppendFields(fields...))
		}
		return w.WriteTo(out)
	})
	wantRows(t, r, query.AnyWord(names[most-1], word(31)+" "+word(32)+" "+word(63)), 31, 63)
	if got := must(r.Rows(t.Context(), 63))[0].Text(names[most-1]); got != word(63) {
		t.Errorf("the last column holds %q", got)
	}
}

// One term at every other byte is also the most positions that a row can give it.
func TestLargestRow(t *testing.T) {
	const most = 256 * mib
	text := strings.Repeat(" x", most/2-2) + " yz "
	refusedRow(t, "256 MiB", engine.WriterOptions{}, engine.Field{Name: "text", Text: text}, engine.Field{Name: "text", Text: "x"})
	r, want := build(t, engine.WriterOptions{Store: []string{"text"}}, defaultMemory+16*most, texts(text, " yz x "), "x yz", "yz")
	checkSearches(t, r, want)
	if must(r.Rows(t.Context(), 0))[0].Text("text") != text {
		t.Error("the stored row differs")
	}
}

func TestMostValuesInARow(t *testing.T) {
	const most = 1 << 24
	fields := slices.Repeat([]engine.Field{{Name: "text", Text: "x"}}, most+1)
	refusedRow(t, fmt.Sprint(most), engine.WriterOptions{}, fields...)
	r := write(t, defaultMemory+200*most, func(out io.Writer) (int64, error) {
		w := must(engine.NewWriter(engine.WriterOptions{TempDir: t.TempDir()}))
		check(w.AppendFields(fields[:most]...))
		return w.WriteTo(out)
	})
	wantRows(t, r, &query.Phrase{Text: "x x"})
	wantRows(t, r, query.AnyWord("", "x"), 0)
}

func TestLongestGramsAndMostTokens(t *testing.T) {
	grams := func(least, most, length string) engine.WriterOptions {
		return engine.WriterOptions{Options: map[string]string{
			"tokenizer": "ngram", "ngram.min-gram": least, "ngram.max-gram": most, "max-token-length": length,
		}}
	}
	refusedOptions(t, "255", grams("1", "256", "999"))
	text := string(appendProse([]byte{' '}, rand.NewPCG(4, 4), 0, 300))
	r, _ := build(t, grams("1", "255", "999"), 2*defaultMemory, texts(text[:1000], text))
	wantRows(t, r, query.ExactPhrase("", text[800:1100]), 1)

	// The limit allows for a text that grows by a sixteenth in NFC.
	text = strings.Repeat("x", (1<<30)/255*16/17-1) + "y"
	refusedRow(t, fmt.Sprint(1<<30), grams("1", "255", "3"), engine.Field{Name: "text", Text: text + "zzz"})
	r, _ = build(t, grams("1", "255", "3"), 2*defaultMemory, texts(text))
	wantRows(t, r, query.ExactPhrase("", "xy"), 0)
}

func TestHighestRowID(t *testing.T) {
	w := must(engine.NewWriter(engine.WriterOptions{}))
	check(w.Add(math.MaxInt64, "lake"))
	check(w.Add(0, "lake"))
	refused(t, "limit", func() error { return w.Append("lake") })
	wantRows(t, write(t, defaultMemory, w.WriteTo), query.AnyWord("", "lake"), 0, math.MaxInt64)
}

// One wide gap makes every position of its block take as many bits.
func TestDensestTerm(t *testing.T) {
	wide, dense := "x "+strings.Repeat("a ", 1<<23)+"x", strings.Repeat("x ", 4<<20)
	for _, count := range []int{21, 22} { // 24 bits for each position make 252 and 264 MiB
		w := must(engine.NewWriter(engine.WriterOptions{TempDir: t.TempDir()}))
		check(w.Append(wide))
		for range count {
			check(w.Append(dense))
		}
		if count == 21 {
			r := write(t, 3000*mib, w.WriteTo)
			if got := must(r.Count(t.Context(), query.ExactPhrase("", "x x"), engine.SearchOptions{})); got != 21 {
				t.Errorf("%d rows have the phrase", got)
			}
		} else if _, err := w.WriteTo(io.Discard); err == nil || !strings.Contains(err.Error(), "256 MiB") || !strings.Contains(err.Error(), `"x"`) {
			t.Errorf("got %v, want an error that names the term and the limit", err)
		}
	}
}
