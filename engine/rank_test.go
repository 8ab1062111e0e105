package engine_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/tarn/tarn/engine"
)

func ExampleRanker_Fuse() {
	words := engine.Route{Hits: []engine.Hit{{RowID: 7, Score: 12}, {RowID: 3, Score: 8}, {RowID: 5, Score: 4}}}
	meaning := engine.Route{Hits: []engine.Hit{{RowID: 5, Score: 0.25}, {RowID: 3, Score: 0.75}}, Weight: 2}
	for _, ranker := range []engine.Ranker{engine.RRF, engine.MRR, engine.WeightedScore} {
		hits, err := ranker.Fuse([]engine.Route{words, meaning}, 2)
		fmt.Println(ranker, hits, err)
	}
	// Output:
	// rrf [{3 0.048915915} {5 0.04813108}] <nil>
	// mrr [{3 2.5} {5 1.3333334}] <nil>
	// weighted_score [{3 2.5} {7 1}] <nil>
}

func TestRankersGiveTiesToTheLowerID(t *testing.T) {
	routes := []engine.Route{{Hits: []engine.Hit{{RowID: 9, Score: 1}, {RowID: 2, Score: 1}}}, {}}
	for ranker, want := range map[engine.Ranker]string{engine.MRR: "[{2 1} {9 0.5}]", engine.WeightedScore: "[{2 1} {9 1}]"} {
		if got := fmt.Sprint(must(ranker.Fuse(routes, 0))); got != want {
			t.Errorf("%s: got %s, want %s", ranker, got, want)
		}
	}
}

func TestRankersRefuseBadRoutes(t *testing.T) {
	nan := float32(math.NaN())
	for words, route := range map[string]engine.Route{
		"not -1": {Weight: -1}, "not NaN": {Weight: nan}, "twice": {Hits: make([]engine.Hit, 2)}, "score NaN": {Hits: []engine.Hit{{Score: nan}}},
	} {
		_, err := engine.RRF.Fuse([]engine.Route{route}, 0)
		wantError(t, err, words)
	}
	_, err := engine.Ranker("best").Fuse(nil, 0)
	wantError(t, err, "unknown ranker")
}
