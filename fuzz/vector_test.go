package fuzz

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/vector"
)

func vectorIndex(f *testing.F, opts vector.WriterOptions) []byte {
	w, err := vector.NewWriter(f.Context(), opts)
	for id := 0; id < 40 && err == nil; id++ {
		err = w.Add(int64(id*id), []float32{float32(id%7) - 3, float32(id) / 9})
	}
	var file bytes.Buffer
	if err == nil {
		_, err = w.WriteTo(&file)
	}
	if err != nil {
		f.Fatal(err)
	}
	return file.Bytes()
}

func FuzzVectorIndex(f *testing.F) {
	for _, kind := range []vector.Type{vector.Flat, vector.SQ, vector.PQ} {
		for _, metric := range []vector.Metric{vector.L2, vector.InnerProduct, vector.Cosine} {
			f.Add(vectorIndex(f, vector.WriterOptions{Type: kind, Metric: metric, Lists: 3}))
		}
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		var hits []vector.Hit
		r, err := vector.Open(t.Context(), bytes.NewReader(file), int64(len(file)), vector.ReaderOptions{Cache: archive.NewCache(1 << 24)})
		for i := 0; i < 4 && err == nil; i++ { // A list that is searched often is scanned in another way.
			hits, err = r.Search(t.Context(), slices.Repeat([]float32{1}, r.Info().Dimension), vector.SearchOptions{Limit: 3, Probes: math.MaxInt})
		}
		if errors.Is(err, vector.ErrCorrupt) || errors.Is(err, vector.ErrFormat) || errors.Is(err, errors.ErrUnsupported) {
			return
		}
		absurd := slices.ContainsFunc(hits, func(hit vector.Hit) bool { return hit.RowID < 0 || math.IsNaN(float64(hit.Score)) })
		if err != nil || absurd || int64(len(hits)) != min(3, r.Info().Rows) {
			t.Fatalf("got %v, %v", hits, err)
		}
	})
}

func FuzzVectorText(f *testing.F) {
	f.Add("[0.1, -2, 3e-4]")
	f.Add(" 1\t2\n0x1p-3 ")
	f.Fuzz(func(t *testing.T, text string) {
		v, err := vector.Parse(text)
		if err != nil {
			return
		}
		printed := strings.ReplaceAll(fmt.Sprint(v), " ", ", ")
		if again, err := vector.Parse(printed); err != nil || !slices.Equal(again, v) {
			t.Fatalf("%q prints as %q, which parses as %v, %v", text, printed, again, err)
		}
	})
}
