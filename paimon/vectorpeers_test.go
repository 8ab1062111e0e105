//go:build peers

package paimon

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/vector"
)

func TestPeerVectorsAndHybrid(t *testing.T) {
	p, random := startPython(t, ""), rand.New(rand.NewPCG(9, 10))
	randomVector := func() (v []float32) {
		for range 8 {
			v = append(v, float32(random.IntN(2048)-1024)/1024)
		}
		return v
	}
	for i, c := range []struct{ kind, metric string }{{"ivf-flat", "cosine"}, {"ivf-sq", "inner_product"}, {"ivf-pq", "l2"}, {"ivf-flat", "l2"}} {
		location, byPeer := filepath.Join(t.TempDir(), "db.db", "t"), i%3 == 0
		p.do(location, "create_with_vectors", record{"options": record{
			optionRowTracking: "true", optionDataEvolution: "true", optionRowsPerShard: "300", c.kind + ".dimension": "8", c.kind + ".metric": c.metric,
		}})
		appendRows := func(n int) {
			rows := []record{{"content": "without a vector"}}
			for range n - 1 {
				rows = append(rows, record{"content": randomWords(random, 3+random.IntN(30)), "emb": randomVector()})
			}
			p.do(location, "append", record{"rows": rows})
		}
		appendRows(600)
		v, unindexed := randomVector(), must(Open(ctx, location, OpenOptions{}))
		want := p.hits(location, "nearest", record{"vector": v, "limit": 20, "options": record{"vector-index.search-mode": Full}})
		hits := must(must(unindexed.Vector(ctx, VectorOptions{Mode: Full})).Search(ctx, v, vector.SearchOptions{Limit: 20}))
		wantSameHits(t, fmt.Sprint(c, " with no index"), idsOnly(foundRows(unindexed, hits)), idsOnly(want), 20)
		p.do(location, "index", record{"column": "content"})
		if byPeer {
			p.do(location, "index", record{"column": "emb", "kind": c.kind})
		} else {
			must(CreateIndex(ctx, location, CreateOptions{CommitOptions: CommitOptions{Column: "emb", Type: c.kind, NoOtherWriters: true}}))
		}
		appendRows(200)

		table := must(Open(ctx, location, OpenOptions{}))
		for _, mode := range []Mode{Full, Detail, Fast} {
			v := randomVector()
			want := p.hits(location, "nearest", record{"vector": v, "limit": 20, "options": record{"vector-index.search-mode": mode}})
			hits := must(must(table.Vector(ctx, VectorOptions{Mode: mode})).Search(ctx, v, vector.SearchOptions{Limit: 20}))
			wantSameHits(t, fmt.Sprint(c, mode), idsOnly(foundRows(table, hits)), idsOnly(want), 20)
		}
		words, vectors := must(table.Text(ctx, TextOptions{})), must(table.Vector(ctx, VectorOptions{}))
		for _, ranker := range []engine.Ranker{engine.RRF, engine.MRR, engine.WeightedScore} {
			v, q := randomVector(), query.AnyWord("", randomWords(random, 3))
			want := p.hits(location, "hybrid", record{"ranker": ranker, "limit": 10, "routes": []record{
				{"column": "content", "query": string(must(q.MarshalJSON())), "limit": 30, "weight": 1},
				{"column": "emb", "vector": v, "limit": 40, "weight": 1.5},
			}})
			hits := must(Hybrid(ctx, ranker, 10, words.Route(q, engine.SearchOptions{Limit: 30}, 1), vectors.Route(v, vector.SearchOptions{Limit: 40}, 1.5)))
			wantSameHits(t, fmt.Sprint(c, ranker), idsOnly(foundRows(table, hits)), idsOnly(want), 10)
		}
	}
}

// idsOnly leaves out the vectors, which the two sides print to different precision.
func idsOnly(hits []foundRow) []foundRow {
	for i, hit := range hits {
		hits[i].Row = record{RowIDColumn: hit.Row[RowIDColumn]}
	}
	return hits
}
