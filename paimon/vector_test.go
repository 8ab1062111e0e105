package paimon

import (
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
