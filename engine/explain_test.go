package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/oracle"
)

// addsUp reports whether every score in e is the sum or the product of its parts.
func addsUp(e *engine.Explanation) bool {
	sum, product := float32(0), float32(1)
	for _, part := range e.Parts {
		if !addsUp(part) {
			return false
		}
		sum, product = sum+part.Score, product*part.Score
	}
	return len(e.Parts) == 0 || oracle.Close(e.Score, sum) || oracle.Close(e.Score, product)
}

func TestExplanationAddsUpToTheScore(t *testing.T) {
	t.Parallel()
	random := seeded(t)
	c := articles(random, "very sparse", 300)
	for range trials(300) {
		q := c.oracle.RandomQuery(random, 3)
		all := must(c.Search(t.Context(), q, engine.SearchOptions{Limit: len(c.rows)}))
		for range 10 {
			id := c.rows[random.IntN(len(c.rows))].ID
			e, rank := must(c.Explain(t.Context(), q, id)), slices.Index(idsOf(all), id)
			switch {
			case (e == nil) != (rank < 0):
				t.Fatalf("%s: row %d has rank %d and the explanation\n%v", show(q), id, rank, e)
			case e != nil && (e.Score != all[rank].Score || !addsUp(e) || !strings.Contains(e.String(), e.Description)):
				t.Fatalf("%s: %v is explained as\n%v", show(q), all[rank], e)
			}
		}
	}
}
