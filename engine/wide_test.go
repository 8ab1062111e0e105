package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/query"
)

func TestClausesThatFindNothingCountInEveryField(t *testing.T) {
	t.Parallel()
	names := make([]string, 1024)
	for i := range names {
		names[i] = fmt.Sprint("f", i)
	}
	c := table(options{"text-fields": strings.Join(names, ",")}, "f0=lake", "f1023=lake")
	for _, clause := range []query.Query{query.AnyWord("", ""), query.AnyWord("", strings.Repeat("the ", 500))} {
		_, err := c.Search(t.Context(), &query.Boolean{Should: slices.Repeat([]query.Query{clause}, 300)}, engine.SearchOptions{})
		wantError(t, err, "262144 tokens")
	}
	if hits := must(c.Search(t.Context(), query.AnyWord("", "the lake"), engine.SearchOptions{})); len(hits) != 2 {
		t.Errorf("got %v", hits)
	}
}

// The test is not parallel, so that all allocations are its own.
func TestHighlightingARepetitivePhraseTakesLinearMemory(t *testing.T) {
	text := strings.Repeat("x ", 3000)
	h := must(table(nil, text).Highlighter(t.Context(), &query.Phrase{Text: text}))
	var spans int
	check(faulttest.Bounded(t, "highlighting", 16<<20, func() error {
		spans = len(h.Spans("text", text))
		return nil
	}))
	if spans != 3000 {
		t.Errorf("%d spans", spans)
	}
}

// The test is not parallel, so that all allocations are its own.
func TestPatternsThatFindNothingHoldNoMemory(t *testing.T) {
	c, q := table(nil, "lake"), &query.Boolean{Should: slices.Repeat([]query.Query{&query.Prefix{Text: "z"}}, 10_000)}
	var count int64
	check(faulttest.Bounded(t, "counting", 40<<20, func() (err error) {
		count, err = c.Count(t.Context(), q, engine.SearchOptions{})
		return err
	}))
	if count != 0 {
		t.Errorf("%d rows", count)
	}
}
