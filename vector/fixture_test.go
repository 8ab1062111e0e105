package vector

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var types = []Type{Flat, SQ, PQ}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// clustered returns rows that lie around 20 centres, and some queries of the same kind.
func clustered(rows, dimension int) (data, queries matrix) {
	const centres, asked = 20, 20
	random := rand.New(rand.NewPCG(uint64(rows), uint64(dimension)))
	all := newMatrix(centres+rows+asked, dimension)
	for i := range all.rows() {
		centre := all.row(random.IntN(centres))
		for j := range dimension {
			all.row(i)[j] = centre[j] + float32(random.NormFloat64())
		}
	}
	return all.slice(centres, rows), all.slice(centres+rows, asked)
}

// idOf spreads rows over ids whose differences take several bytes.
func idOf(row int) int64 { return int64(row)*int64(row)*1000 + 7 }

// shapes turn clustered values, the ith of which is x, into ones that are hard to round.
var shapes = map[string]func(i, dimension int, x float32) float32{
	"plain":     func(_, _ int, x float32) float32 { return x },
	"tiny":      func(_, _ int, x float32) float32 { return x * 1e-12 },
	"huge":      func(_, _ int, x float32) float32 { return x * 1e13 },
	"far":       func(_, _ int, x float32) float32 { return x + 1e4 },
	"far apart": func(i, d int, x float32) float32 { return x + 500*float32(i/d%2) },
	"uneven":    func(i, d int, x float32) float32 { return x / float32(1+i%d*(i%d)) },
	"ties":      func(_, _ int, x float32) float32 { return float32(int(x / 2)) },
	"outliers":  func(i, _ int, x float32) float32 { return x * float32(1+999*(i%997/996)) },
}

func shaped(shape func(i, dimension int, x float32) float32, rows, dimension int) (data, queries matrix) {
	data, queries = clustered(rows, dimension)
	for _, values := range [][]float32{data.values, queries.values} {
		for i, x := range values {
			values[i] = shape(i, dimension, x)
		}
	}
	return data, queries
}

func writeTo(ctx context.Context, out io.Writer, data matrix, opts WriterOptions) (int64, error) {
	w, err := NewWriter(ctx, opts)
	for i := data.rows() - 1; i >= 0 && err == nil; i-- {
		err = w.Add(idOf(i), data.row(i))
	}
	if err != nil {
		return 0, err
	}
	return w.WriteTo(out)
}

func write(t testing.TB, data matrix, opts WriterOptions) []byte {
	t.Helper()
	var file bytes.Buffer
	_, err := writeTo(t.Context(), &file, data, opts)
	check(t, err)
	return file.Bytes()
}

// writeInOrder is write for rows that are added from the first on, with other ids if need be.
func writeInOrder(t testing.TB, data matrix, opts WriterOptions, id func(row int) int64) []byte {
	t.Helper()
	w, err := NewWriter(t.Context(), opts)
	check(t, err)
	for i := range data.rows() {
		check(t, w.Add(id(i), data.row(i)))
	}
	var file bytes.Buffer
	_, err = w.WriteTo(&file)
	check(t, err)
	return file.Bytes()
}

func open(t testing.TB, file []byte) *Reader {
	t.Helper()
	r, err := Open(t.Context(), bytes.NewReader(file), int64(len(file)), ReaderOptions{})
	check(t, err)
	return r
}

func find(t testing.TB, r *Reader, query []float32, opts SearchOptions) []Hit {
	t.Helper()
	hits, err := r.Search(t.Context(), query, opts)
	check(t, err)
	return hits
}

// bruteForce scores every allowed row in float64.
func bruteForce(data matrix, metric Metric, query []float32, opts SearchOptions) (hits []Hit) {
	for i := range data.rows() {
		var product, distance, own, asked float64
		for j, value := range data.row(i) {
			x, q := float64(value), float64(query[j])
			product, distance, own, asked = product+x*q, distance+(x-q)*(x-q), own+x*x, asked+q*q
		}
		score := product
		if metric == L2 {
			score = 1 / (1 + distance)
		} else if metric == Cosine && product != 0 {
			score /= math.Sqrt(own * asked)
		}
		id := uint64(idOf(i))
		if (opts.PreFilter == nil || opts.PreFilter.Contains(id)) && (opts.Deleted == nil || !opts.Deleted.Contains(id)) {
			hits = append(hits, Hit{idOf(i), float32(score)})
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits[:min(len(hits), cmp.Or(opts.Limit, DefaultLimit))]
}

// sameHits lets rows trade places only if their scores differ by no more than rounding.
func sameHits(t testing.TB, got, want []Hit) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d hits, want %d", len(got), len(want))
	}
	for i, hit := range got {
		near := func(other Hit) bool {
			return math.Abs(float64(hit.Score-other.Score)) <= 5e-5*math.Abs(float64(want[0].Score))
		}
		at := slices.IndexFunc(want, func(other Hit) bool { return other.RowID == hit.RowID })
		if at < 0 {
			at = len(want) - 1
		}
		if !near(want[i]) || !near(want[at]) {
			t.Fatalf("hit %d differs:\n got %v\nwant %v", i, got, want)
		}
	}
}

// recall returns the share of the true nearest rows that search finds.
func recall(data, queries matrix, metric Metric, search func(query int) []Hit) float64 {
	found := 0
	for i := range queries.rows() {
		want := bruteForce(data, metric, queries.row(i), SearchOptions{})
		for _, hit := range search(i) {
			if slices.ContainsFunc(want, func(other Hit) bool { return other.RowID == hit.RowID }) {
				found++
			}
		}
	}
	return float64(found) / float64(queries.rows()*DefaultLimit)
}

func forEachIndex(t *testing.T, test func(t *testing.T, opts WriterOptions)) {
	for _, kind := range types {
		for _, metric := range metrics {
			t.Run(string(kind)+"/"+string(metric), func(t *testing.T) { test(t, WriterOptions{Type: kind, Metric: metric}) })
		}
	}
}
