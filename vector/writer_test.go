package vector

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"testing"
)

func TestOnlyTheSeedChangesTheFile(t *testing.T) {
	data, _ := clustered(2500, 8)
	for _, kind := range types {
		file := write(t, data, WriterOptions{Type: kind, Metric: L2, Threads: 1})
		if !bytes.Equal(file, write(t, data, WriterOptions{Type: kind, Metric: L2, Threads: 5})) {
			t.Errorf("%s depends on the threads", kind)
		}
		for _, memory := range []int64{1, 30_000} {
			if !bytes.Equal(file, write(t, data, WriterOptions{Type: kind, Metric: L2, Memory: memory, TempDir: t.TempDir()})) {
				t.Errorf("%s depends on the memory", kind)
			}
		}
		if bytes.Equal(file, write(t, data, WriterOptions{Type: kind, Metric: L2, Seed: 1})) {
			t.Errorf("%s ignores the seed", kind)
		}
	}
}

func TestBadRowsAreNamedAndLeftOut(t *testing.T) {
	w, err := NewWriter(t.Context(), WriterOptions{Lists: 9})
	check(t, err)
	check(t, w.Add(0, nil))
	wantError(t, w.Add(1, []float32{}), "row 1: the dimension must be")
	check(t, w.Add(1, []float32{1, 2}))
	wantError(t, w.Add(2, []float32{1, 2, 3}), "row 2: it has 3 dimensions, not 2")
	wantError(t, w.Add(3, []float32{1, float32(math.NaN())}), "row 3: the value at index 1 is NaN")
	wantError(t, w.Add(4, []float32{float32(math.Inf(-1)), 2}), "row 4: the value at index 0 is -Inf")
	wantError(t, w.Add(5, []float32{1e20, 2}), "row 5")
	wantError(t, w.Add(-6, []float32{1, 2}), "row -6")
	var file bytes.Buffer
	_, err = w.WriteTo(&file)
	check(t, err)
	if got, want := open(t, file.Bytes()).Info(), (Info{Flat, InnerProduct, 2, 1, 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	wantError(t, w.Add(7, []float32{3, 4}), "finished")
	_, err = w.WriteTo(io.Discard)
	wantError(t, err, "finished")
	check(t, w.Close())
}

func TestAnIDMayNotRepeat(t *testing.T) {
	w, err := NewWriter(t.Context(), WriterOptions{})
	check(t, err)
	for _, id := range []int64{1, 5, 1} {
		check(t, w.Add(id, []float32{3, 4}))
	}
	_, err = w.WriteTo(io.Discard)
	wantError(t, err, "row 1 was added twice")
}

func TestNoRows(t *testing.T) {
	w, err := NewWriter(t.Context(), WriterOptions{})
	check(t, err)
	check(t, w.Add(0, nil))
	if _, err := w.WriteTo(io.Discard); !errors.Is(err, ErrEmpty) {
		t.Errorf("nothing but a null gave %v", err)
	}
	r := open(t, write(t, newMatrix(0, 2), WriterOptions{Type: PQ, Dimension: 2}))
	sameHits(t, find(t, r, []float32{1, 2}, SearchOptions{}), nil)
}

func TestBadOptions(t *testing.T) {
	for text, opts := range map[string]WriterOptions{
		`"lumina"`:          {Type: "lumina"},
		`"manhattan"`:       {Metric: "manhattan"},
		"negative":          {Lists: -1},
		"at most 65536":     {Lists: MaxLists + 1},
		"only ivf-pq":       {Subvectors: 2},
		"into 3 subvectors": {Type: PQ, Dimension: 8, Subvectors: 3},
		"from 1 to 32768":   {Dimension: MaxDimension + 1},
	} {
		_, err := NewWriter(t.Context(), opts)
		wantError(t, err, text)
	}
}

// With fewer different rows than centroids, training has ties to break.
func TestRepeatedRowsGiveOneFileInAnyOrder(t *testing.T) {
	distinct, _ := clustered(5, 4)
	data := matrix{slices.Repeat(distinct.values, 13)[:62*4], 4}
	for _, kind := range types {
		opts := WriterOptions{Type: kind, Lists: 12}
		if !bytes.Equal(writeInOrder(t, data, opts, idOf), write(t, data, opts)) {
			t.Errorf("%s depends on the order of its rows", kind)
		}
	}
}
