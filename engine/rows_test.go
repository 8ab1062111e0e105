package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

type rowSource interface {
	Rows(context.Context, ...int64) ([]engine.Row, error)
}

func checkRows(t *testing.T, s rowSource, want []oracle.Row) {
	t.Helper()
	var ids []int64
	for _, row := range want {
		ids = append(ids, row.ID)
	}
	got := must(s.Rows(t.Context(), ids...))
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
	for i, row := range want {
		if !slices.Equal(got[i], fieldsOf(row)) {
			t.Fatalf("row %d: got %.200v, want %.200v", row.ID, got[i], row.Values)
		}
	}
}

func TestRowsComeBackInTheOrderAsked(t *testing.T) {
	t.Parallel()
	random := seeded(t)
	for _, layout := range oracle.IDLayouts {
		c := articles(random, layout, 2000)
		asked := slices.Concat(c.rows, c.rows[:10])
		random.Shuffle(len(asked), func(i, j int) { asked[i], asked[j] = asked[j], asked[i] })
		checkRows(t, c, asked)
	}
	c := table(nil, "", strings.Repeat("long ", 300_000), "nul \x00")
	checkRows(t, c, c.rows)
}

func TestUnknownRowIsAnError(t *testing.T) {
	for _, last := range []int64{13, 14, 1 << 40} {
		for _, store := range [][]string{nil, {"text"}} {
			r := open(build(engine.WriterOptions{Store: store}, []oracle.Row{{ID: 10}, {ID: 12}, {ID: last}}))
			shards := must(engine.NewShards([]engine.Shard{{Reader: r}}, engine.ShardOptions{}))
			for _, s := range []rowSource{r, shards} {
				checkRows(t, s, []oracle.Row{{ID: last}, {ID: 10}})
				for _, id := range []int64{-1, 9, 11, 1<<32 + 10, last + 1} {
					if rows, err := s.Rows(t.Context(), 10, id); !errors.Is(err, engine.ErrNoRow) {
						t.Errorf("row %d: got %v, %v", id, rows, err)
					}
				}
			}
		}
	}
}

func TestColumnsAreIndexedOrStoredOrBoth(t *testing.T) {
	w := must(engine.NewWriter(engine.WriterOptions{Options: options{"text-fields": "title,body"}, Store: []string{"title", "year", "tag"}}))
	check(w.AppendFields(
		engine.Field{Name: "title", Text: `"Tarns"`}, engine.Field{Name: "body", Text: "lakes"},
		engine.Field{Name: "year", Text: "1998", Literal: true},
		engine.Field{Name: "tag", Text: "water"}, engine.Field{Name: "tag", Text: "ice"},
	))
	r := open(written(w))
	row := must(r.Rows(t.Context(), 0))[0]
	if got, want := string(must(json.Marshal(row))), `{"title":"\"Tarns\"","year":1998,"tag":["water","ice"]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for word, want := range map[string]int64{"tarn": 1, "lake": 1, "water": 0, "1998": 0} {
		if got := must(r.Count(t.Context(), query.AnyWord("", word), engine.SearchOptions{})); got != want {
			t.Errorf("%s: %d rows, want %d", word, got, want)
		}
	}
}
