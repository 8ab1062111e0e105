package engine_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

// tightMemory makes a writer spill.
const tightMemory = 1 << 20

func checkEmpty(t *testing.T, dir string) {
	t.Helper()
	if left := must(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestBytesDependOnlyOnRowsAndOptions(t *testing.T) {
	t.Parallel()
	random := seeded(t)
	for name, c := range map[string]*corpus{"large": large(), "articles": articles(random, "very sparse", trials(30_000))} {
		shuffled := slices.Clone(c.rows)
		random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		for i, variant := range []struct {
			threads int
			memory  int64
			rows    []oracle.Row
		}{{1, 0, c.rows}, {5, tightMemory, c.rows}, {1, tightMemory, shuffled}, {3, 0, shuffled}} {
			opts := c.options
			opts.Threads, opts.Memory, opts.TempDir = variant.threads, variant.memory, t.TempDir()
			if !bytes.Equal(build(opts, variant.rows), c.data) {
				t.Errorf("%s: variant %d writes other bytes", name, i)
			}
			checkEmpty(t, opts.TempDir)
		}
	}
}

func TestFramingIsPaimons(t *testing.T) {
	data := articles(seeded(t), "null gaps", 100).data
	count, rest := binary.BigEndian.Uint32(data), data[4:]
	for range count {
		rest = rest[4+binary.BigEndian.Uint32(rest):]
		rest = rest[8+binary.BigEndian.Uint64(rest):]
	}
	if count == 0 || len(rest) > 0 {
		t.Errorf("%d bytes follow %d entries", len(rest), count)
	}
}

func TestNullsUseUpIDsAndEmptyStringsAreRows(t *testing.T) {
	w := must(engine.NewWriter(engine.WriterOptions{}))
	check(errors.Join(w.AppendNull(), w.Append(""), w.AppendNull(), w.AppendFields(engine.Field{Name: "text", Text: "lake"}), w.AppendFields()))
	r := open(written(w))
	same := must(oracle.New(nil, []oracle.Row{{ID: 1}, {ID: 3, Values: []oracle.Value{{Field: "text", Text: "lake"}}}, {ID: 4}}))
	ranking(t, r, same, &query.MatchAll{})
	ranking(t, r, same, query.AnyWord("", "lake"))
	if info := r.Info(); info.Rows != 3 || info.FirstRowID != 1 || info.LastRowID != 4 {
		t.Errorf("got %+v", info)
	}
}

func TestArchiveWithNoRowsMatchesNothing(t *testing.T) {
	for _, nulls := range []int{0, 3} {
		w := must(engine.NewWriter(engine.WriterOptions{Store: []string{"text"}}))
		for range nulls {
			check(w.AppendNull())
		}
		r := open(written(w))
		check(errors.Join(r.Verify(t.Context()), r.Prewarm(t.Context())))
		for _, text := range []string{"lake", `"data lake"`, "*", "la*", "lake~1", "-lake"} {
			checkOptions(t, r, query.ParseLenient(text, r), nil, engine.SearchOptions{Limit: 10})
		}
	}
}

func TestRepeatedIDIsAnError(t *testing.T) {
	for _, ids := range [][]int64{{7, 7}, {7, 2, 7}, {math.MaxInt64, 7, 1, 9, 7}} {
		w := must(engine.NewWriter(engine.WriterOptions{}))
		var err error
		for _, id := range ids {
			err = errors.Join(err, w.Add(id, "x"))
		}
		var out bytes.Buffer
		if err == nil {
			_, err = w.WriteTo(&out)
		}
		if repeated, ok := errors.AsType[*engine.DuplicateRowError](err); !ok || repeated.RowID != 7 || out.Len() > 0 {
			t.Errorf("%v: got %v and %d bytes", ids, err, out.Len())
		}
		check(w.Close())
	}
}

func TestWriterRefusesBadInput(t *testing.T) {
	_, err := engine.NewWriter(engine.WriterOptions{Options: options{"tokeniser": "raw"}})
	wantError(t, err, "tokenizer")
	for want, add := range map[string]func(*engine.Writer) error{
		"-1":    func(w *engine.Writer) error { return w.Add(-1, "x") },
		"titel": func(w *engine.Writer) error { return w.AddFields(0, engine.Field{Name: "titel", Text: "x"}) },
		"256": func(w *engine.Writer) error {
			return w.AddFields(0, slices.Repeat([]engine.Field{{Name: "title", Text: strings.Repeat("x", 1<<20)}}, 257)...)
		},
	} {
		w := must(engine.NewWriter(engine.WriterOptions{Options: options{"text-field": "title"}}))
		wantError(t, add(w), want)
		check(w.Close())
	}
}

func TestWriterCountsDroppedText(t *testing.T) {
	w := must(engine.NewWriter(engine.WriterOptions{}))
	check(errors.Join(w.Append("lake "+strings.Repeat("湖", 20)), w.Append("tarn")))
	written(w)
	if got, want := w.Stats(), (engine.WriterStats{Rows: 2, TextBytes: 69, TooLongBytes: 60}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// fullDisk takes a number of bytes and then fails.
type fullDisk struct{ room int }

func (d *fullDisk) Write(p []byte) (int, error) {
	n := min(len(p), d.room)
	if d.room -= n; n < len(p) {
		return n, errInjected
	}
	return n, nil
}

func TestFirstWriteFinishesAWriter(t *testing.T) {
	c := articles(seeded(t), "contiguous", 500)
	for _, room := range []int{0, 10, len(c.data) / 2, len(c.data) - 1, len(c.data)} {
		w := must(engine.NewWriter(c.options))
		check(addRows(w, c.rows))
		if n, err := w.WriteTo(&fullDisk{room}); n != int64(room) || errors.Is(err, errInjected) != (room < len(c.data)) {
			t.Errorf("room for %d of %d bytes: wrote %d, %v", room, len(c.data), n, err)
		}
		if _, err := w.WriteTo(io.Discard); err == nil || addRows(w, []oracle.Row{{ID: 999}}) == nil {
			t.Errorf("room for %d bytes: the writer goes on", room)
		}
		check(w.Close())
	}
}

func TestUnfinishedWorkLeavesNoFiles(t *testing.T) {
	t.Parallel()
	rows := large().rows[:70_000]
	for name, stop := range map[string]func(*engine.Writer, context.CancelFunc) (got, want error){
		"closed": func(w *engine.Writer, _ context.CancelFunc) (error, error) { return w.Close(), nil },
		"cancelled": func(w *engine.Writer, cancel context.CancelFunc) (error, error) {
			cancel()
			_, err := w.WriteTo(io.Discard)
			return err, context.Canceled
		},
		"disk full": func(w *engine.Writer, _ context.CancelFunc) (error, error) {
			_, err := w.WriteTo(&fullDisk{5000})
			return err, errInjected
		},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		opts := engine.WriterOptions{Store: []string{"text"}, Memory: tightMemory, TempDir: t.TempDir()}
		w := must(engine.NewWriterContext(ctx, opts))
		check(addRows(w, rows))
		if got, want := stop(w, cancel); !errors.Is(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
		checkEmpty(t, opts.TempDir)
		cancel()
	}
}

func TestWriterThatCannotSpillSaysWhere(t *testing.T) {
	t.Parallel()
	missing := filepath.Join(t.TempDir(), "missing")
	w, err := engine.NewWriter(engine.WriterOptions{Memory: tightMemory, TempDir: missing})
	if err == nil {
		defer w.Close()
		err = addRows(w, large().rows)
	}
	if err == nil {
		_, err = w.WriteTo(io.Discard)
	}
	wantError(t, err, missing)
}
