package engine_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/query"
)

// A partition is searched through its transducer at first, and later through its listing.
func TestPatternsMatchTheSameRowsOncePartitionsAreListed(t *testing.T) {
	t.Parallel()
	random := seeded(t)
	syllables := []string{"la", "ke", "tar", "n", "ing", "s", "é", "mo", "ed", "湖"}
	texts := make([]string, 2000)
	for i := range texts {
		var text strings.Builder
		for range 8 {
			for range 1 + random.IntN(6) {
				text.WriteString(syllables[random.IntN(len(syllables))])
			}
			text.WriteByte(' ')
		}
		texts[i] = text.String()
	}

	for _, stem := range []string{"false", "true"} {
		c, opts := table(options{"stem": stem}, texts...), cold()
		r := must(engine.Open(t.Context(), bytes.NewReader(c.data), opts))
		everything := func() { must(r.Count(t.Context(), &query.Wildcard{Text: "*"}, engine.SearchOptions{})) }
		everything()
		unlisted := opts.Cache.Size()
		for range 16 {
			everything()
		}
		if opts.Cache.Size() <= unlisted {
			t.Fatalf("stem %s: no listing was kept", stem)
		}

		for _, pattern := range []string{"la*", "laketar*", "x*", "*ing", "*kemoed", "*湖s", "mo*ed", "*taré*", "?*n?mo", "ke?*la*s"} {
			q := &query.Wildcard{Text: pattern}
			var want []int64
			for _, hit := range must(c.oracle.Rank(q)) {
				want = append(want, hit.RowID)
			}
			if got := idsOf(must(r.Search(t.Context(), q, engine.SearchOptions{Limit: len(texts)}))); !slices.Equal(got, want) {
				t.Errorf("stem %s, %s: got %d rows, want %d", stem, pattern, len(got), len(want))
			}
		}
	}
}
