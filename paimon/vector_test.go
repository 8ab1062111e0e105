package paimon

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/tabletest"
	"github.com/tarn/tarn/vector"
)

func vectorFixture(t *testing.T) *fixture {
	f := newFixture(t.TempDir(), map[string]string{"fields.emb.distance.metric": "l2", optionDeletionVectors: "true"})
	f.Fields = []record{f.Fields[2], {"id": 3, "name": "emb", "type": record{"type": "ARRAY", "element": "FLOAT"}}}
	f.WriteSchema()
	return f
}

type vectorRow struct {
	DT  string    `parquet:"dt"`
	Emb []float32 `parquet:"emb,optional,list"`
}

func (f *fixture) appendVectors(vectors ...[]float32) record {
	var rows []vectorRow
	for _, v := range vectors {
		rows = append(rows, vectorRow{"a", v})
	}
	entry := tabletest.AddFile(f.Table, "a", rows, nil)
	f.Commit([]record{entry})
	return entry
}

// appendLine gives each new row the vector [its id, 1].
func (f *fixture) appendLine(n int64) record {
	var vectors [][]float32
	for i := range n {
		vectors = append(vectors, []float32{float32(f.NextRowID + i), 1})
	}
	return f.appendVectors(vectors...)
}

func (f *fixture) indexVectors(kind vector.Type, options map[string]string) (Commit, error) {
	return CreateIndex(ctx, f.Dir, CreateOptions{CommitOptions: CommitOptions{Column: "emb", Type: string(kind), NoOtherWriters: true}, Options: options})
}

func TestNearestRowsAcrossShardsAndModes(t *testing.T) {
	for _, kind := range []vector.Type{vector.Flat, vector.SQ, vector.PQ} {
		f := vectorFixture(t)
		first := f.appendLine(200)
		f.appendVectors(make([][]float32, 100)...)
		if commit := must(f.indexVectors(kind, map[string]string{"nlist": "4"})); commit.Added != 3 {
			t.Fatalf("%s: got %+v, want 3 files", kind, commit)
		}
		f.appendLine(5)
		f.DeleteRows(first, false, 100)
		for _, c := range []struct {
			mode Mode
			near float32
			opts vector.SearchOptions
			want []int64
		}{
			{Fast, 99.8, vector.SearchOptions{}, []int64{99, 101, 98}},
			{Fast, 260, vector.SearchOptions{}, []int64{199, 198, 197}},
			{Full, 250, vector.SearchOptions{}, []int64{300, 199, 301}},
			{Detail, 0, vector.SearchOptions{Probes: 1, PreFilter: roaring64.BitmapOf(90, 100, 150, 160, 303), Deleted: roaring64.BitmapOf(150)}, []int64{90, 160, 303}},
		} {
			x := must(must(Open(ctx, f.Dir, OpenOptions{})).Vector(ctx, VectorOptions{Mode: c.mode}))
			c.opts.Limit = 3
			var got []int64
			for _, hit := range must(x.Search(ctx, []float32{c.near, 1}, c.opts)) {
				got = append(got, hit.RowID)
			}
			if c.mode == Full { // 199 and 301 are equally near, but for rounding
				slices.Sort(got[1:])
			}
			if !slices.Equal(got, c.want) || (x.Coverage().Unsearched == 5) != (c.mode == Fast) {
				t.Errorf("%s, %+v: got %v, with %d unsearched", kind, c, got, x.Coverage().Unsearched)
			}
		}
	}
}

func TestVectorIndexRefusals(t *testing.T) {
	refused := func(f *fixture, kind vector.Type, options map[string]string, text string) {
		t.Helper()
		if _, err := f.indexVectors(kind, options); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got the error %v, want one with %q", err, text)
		}
	}
	for _, bad := range [][]float32{{1}, {}, {1, float32(math.NaN())}, {float32(math.Inf(1)), 1}} {
		f := vectorFixture(t)
		f.appendLine(120)
		f.appendVectors(bad)
		refused(f, vector.Flat, nil, "row 120: ")
	}
	f := vectorFixture(t)
	f.appendLine(3)
	refused(f, "lumina", nil, "not lumina")
	refused(f, vector.Flat, map[string]string{"nlists": "4"}, `"nlists"`)
	refused(f, vector.PQ, map[string]string{"ivf-pq.pq.m": "3"}, "3 subvectors")
	must(f.indexVectors(vector.Flat, nil))
	f.appendLine(3)
	refused(f, vector.Flat, map[string]string{"metric": "cosine"}, "drop it first")
	refused(f, vector.SQ, nil, "drop it first")
}

func (f *fixture) vectors(mode Mode) *VectorIndex {
	return must(f.open().Vector(ctx, VectorOptions{Mode: mode}))
}

func TestOneSearchsFiltersDoNotNarrowTheNext(t *testing.T) {
	f := vectorFixture(t)
	f.appendLine(3) // one file, which so has all the indexed rows
	must(f.indexVectors(vector.Flat, nil))
	x := f.vectors(Fast)
	for _, opts := range []vector.SearchOptions{{PreFilter: roaring64.BitmapOf(2)}, {Deleted: roaring64.BitmapOf(0, 1)}} {
		wantEqual(t, must(x.Search(ctx, []float32{0, 1}, opts)), "[{2 0.2}]")
		wantEqual(t, must(x.Search(ctx, []float32{0, 1}, vector.SearchOptions{})), "[{0 1} {1 0.5} {2 0.2}]")
	}
}

func TestTheMetricOfAnIndexWinsOverTheTables(t *testing.T) {
	f := vectorFixture(t)
	f.appendLine(2)
	must(f.indexVectors(vector.Flat, map[string]string{"metric": "inner_product"}))
	f.appendLine(1)
	wantEqual(t, must(f.vectors(Full).Search(ctx, []float32{1, 1}, vector.SearchOptions{})), "[{2 3} {1 2} {0 1}]")
	must(f.indexVectors(vector.Flat, nil))
	wantEqual(t, must(f.vectors(Fast).Search(ctx, []float32{1, 1}, vector.SearchOptions{})), "[{2 3} {1 2} {0 1}]")
}

func TestUnindexedRowsRankFairlyBesideQuantizedCosines(t *testing.T) {
	f := vectorFixture(t)
	f.appendVectors([]float32{4, 3}, []float32{0, 1})
	must(f.indexVectors(vector.PQ, map[string]string{"metric": "cosine"}))
	f.appendVectors([]float32{1, 1})
	hits := must(f.vectors(Full).Search(ctx, []float32{1, 0}, vector.SearchOptions{}))
	wantEqual(t, []int64{hits[0].RowID, hits[1].RowID, hits[2].RowID}, "[0 2 1]") // cosines of 0.8, 0.71 and 0
}

func TestTheMetricOfAColumnWithNoIndex(t *testing.T) {
	hits := map[vector.Metric]string{vector.L2: "[{0 0.2}]", vector.InnerProduct: "[{0 3}]", vector.Cosine: "[{0 1}]"}
	for _, c := range []struct {
		options map[string]string
		want    vector.Metric
	}{
		{nil, vector.L2},
		{map[string]string{"ivf-pq.metric": "Cosine"}, vector.Cosine},
		{map[string]string{"ivf-flat.metric": "cosine", "ivf-sq.distance.metric": "inner_product"}, vector.L2},
		{map[string]string{"ivf-flat.metric": "cosine", "fields.emb.metric": "l2"}, vector.L2},
	} {
		f := vectorFixture(t)
		delete(f.Options, "fields.emb.distance.metric")
		maps.Copy(f.Options, c.options)
		f.WriteSchema()
		f.appendLine(1)
		wantEqual(t, must(f.vectors(Full).Search(ctx, []float32{0, 3}, vector.SearchOptions{})), hits[c.want])
	}
}

// Paimon's own builds let a later file have another metric.
func TestScoresOfTwoMetricsAreNotMerged(t *testing.T) {
	f := vectorFixture(t)
	f.appendLine(101)
	must(f.indexVectors(vector.Flat, nil))
	w := must(vector.NewWriter(ctx, vector.WriterOptions{Metric: vector.InnerProduct}))
	defer w.Close()
	check(w.Add(0, []float32{100, 1}))
	var file bytes.Buffer
	must(w.WriteTo(&file))
	x := f.vectors(Fast)
	x.entries[1].Size = int64(file.Len())
	f.Write("index/"+x.entries[1].Name, file.Bytes())
	_, err := x.Search(ctx, []float32{0, 1}, vector.SearchOptions{})
	wantError(t, err, nil, "the metrics l2 and inner_product")
}
