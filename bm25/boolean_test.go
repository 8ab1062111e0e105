package bm25_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/query"
)

// The rows are so many that whole containers are combined, which small tests never reach.
func TestMinimumShouldMatchCountsAsBruteForceDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	words := strings.Fields("lake tarn pool mere loch pond")
	rows, held := make([]string, 20_000), make([]int, 20_000)
	for i := range rows {
		for j, word := range words {
			if random.IntN(1<<j+2) < 2 {
				rows[i], held[i] = rows[i]+word+" ", held[i]+1
			}
		}
	}
	r := indexOf(t, nil, rows...)
	for least := 1; least <= len(words)+1; least++ {
		want := roaring64.New()
		for i, n := range held {
			if n >= least {
				want.AddInt(i)
			}
		}
		q := &query.Match{Text: strings.Join(words, " "), MinimumShouldMatch: least}
		if got := must(r.Matches(t.Context(), q, engine.SearchOptions{})); !got.Equals(want) {
			t.Errorf("%d rows hold %d words, want %d", got.GetCardinality(), least, want.GetCardinality())
		}
	}
}
