package engine_test

import (
	"strings"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/highlight"
	"github.com/tarn/tarn/query"
)

func TestHighlighterMarksWhatMatched(t *testing.T) {
	unmarked := strings.NewReplacer("[", "", "]", "")
	brackets := strings.NewReplacer("<mark>", "[", "</mark>", "]")
	for _, c := range []struct {
		options     options
		query, want string
	}{
		{nil, "the lake", "The [Lakes], the [lake] and a flake"},
		{nil, "café", "un [cafe\u0301] [CAFÉ]"},
		{nil, "+red -(fox AND owl)", "[red] fox"},
		{nil, "universit*", "a [university] town"},
		{nil, "app?e", "[apple] pie"},
		{nil, "runnign~1", "keep [running]"},
		{nil, `"red fox"`, "red owl, [red] [fox], fox"},
		{nil, `"red fox"~1`, "[red] old [fox] and so on and on, fox"},
		{nil, "-owl", "red fox"},
		{options{"tokenizer": "ngram"}, "lake", "snowf[lake]s"},
		{options{"tokenizer": "jieba"}, "北京", "我在[北京]工作"},
	} {
		text := unmarked.Replace(c.want)
		r := table(c.options, text)
		spans := must(r.Highlighter(t.Context(), query.ParseLenient(c.query, r))).Spans("text", text)
		if got := brackets.Replace(highlight.Whole(text, spans).HTML()); got != c.want {
			t.Errorf("%s: got %s, want %s", c.query, got, c.want)
		}
	}
}

func TestHighlighterKeepsToTheQueriedField(t *testing.T) {
	c := table(options{"text-fields": "title,body"}, "title=lake|body=lake")
	h := must(c.Highlighter(t.Context(), query.AnyWord("title", "lake")))
	for field, want := range map[string]int{"title": 1, "body": 0, "unindexed": 0} {
		if got := h.Spans(field, "lake"); len(got) != want {
			t.Errorf("%s: got %v", field, got)
		}
	}
}

func TestEveryHitOfAMatchHasAMark(t *testing.T) {
	t.Parallel()
	random := seeded(t)
	c := articles(random, "contiguous", 300)
	for range trials(300) {
		q := c.oracle.RandomQuery(random, 1)
		switch q.(type) {
		case *query.MatchAll, *query.Phrase: // a phrase may span two values
			continue
		}
		h := must(c.Highlighter(t.Context(), q))
		for _, hit := range must(c.Search(t.Context(), q, engine.SearchOptions{})) {
			marks := 0
			for _, value := range c.rows[hit.RowID].Values {
				marks += len(h.Spans(value.Field, value.Text))
			}
			if marks == 0 {
				t.Fatalf("%s marks nothing in %v", show(q), c.rows[hit.RowID])
			}
		}
	}
}
