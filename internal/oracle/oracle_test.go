package oracle

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tarn/tarn/query"
)

func indexOf(t *testing.T, texts ...string) *Index {
	t.Helper()
	var rows []Row
	for id, text := range texts {
		rows = append(rows, Row{int64(id), []Value{{"text", text}}})
	}
	x, err := New(nil, rows)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func TestWorkedScores(t *testing.T) {
	// There are 4 rows, whose average length is 2.
	x := indexOf(t, "red fox", "fox fox red cat", "fix", "owl")
	score := func(idf, tf, length float64) float32 {
		return float32(idf * 2.2 * tf / (tf + 1.2*(0.25+0.75*length/2)))
	}
	ofTwo := math.Ln2 // the idf of a term in two rows
	for _, c := range []struct {
		q    query.Query
		want []Hit
	}{
		{query.AnyWord("", "fox"), []Hit{{1, score(ofTwo, 2, 4)}, {0, score(ofTwo, 1, 2)}}},
		{query.ExactPhrase("", "red fox"), []Hit{{0, score(2*ofTwo, 1, 2)}}},
		{&query.Phrase{Text: "fox red", Slop: 1}, []Hit{{1, score(2*ofTwo, 2, 4)}}},
		{&query.Phrase{Text: "fox red", Slop: 2}, []Hit{{1, score(2*ofTwo, 2, 4)}, {0, score(2*ofTwo, 1, 2)}}},
		{&query.Phrase{Text: "red red", Slop: 9}, nil},
		{&query.Match{Text: "fix", Fuzziness: 1}, []Hit{{2, score(ofTwo, 1, 1)}, {1, score(ofTwo/2, 2, 4)}, {0, score(ofTwo/2, 1, 2)}}},
		{&query.Boost{Positive: query.FitsPattern("", "f?x"), Negative: query.StartsWith("", "r")}, []Hit{{2, 1}, {0, 0.5}, {1, 0.5}}},
	} {
		ranking, err := x.Rank(c.q)
		if err == nil {
			err = Compare(c.want, ranking, 10)
		}
		if err != nil {
			t.Errorf("%+v: %v", c.q, err)
		}
	}
}

func TestLengthsKeepFourBits(t *testing.T) {
	for length, want := range map[int]int{0: 0, 23: 23, 39: 39, 40: 40, 41: 40, 59: 56, 1000: 984} {
		if got := roundLength(length); got != want {
			t.Errorf("%d is rounded to %d, want %d", length, got, want)
		}
	}
}

func TestEditDistance(t *testing.T) {
	for pair, want := range map[[2]string]int{{"", "ab"}: 2, {"form", "from"}: 1, {"café", "cafe"}: 1, {"kitten", "sitting"}: 3, {"ca", "abc"}: 3} {
		if got := editDistance([]rune(pair[0]), []rune(pair[1])); got != want {
			t.Errorf("%q: %d edits, want %d", pair, got, want)
		}
	}
}

func TestCompareFindsEveryFault(t *testing.T) {
	ranking := []Hit{{5, 3}, {1, 2}, {2, 2}, {3, 1}}
	if err := Compare([]Hit{{5, 3}, {2, 2.000001}, {1, 2}}, ranking, 3); err != nil {
		t.Errorf("close scores may swap: %v", err)
	}
	for fault, got := range map[string][]Hit{
		"too few":          {{5, 3}, {1, 2}},
		"a lost row":       {{5, 3}, {1, 2}, {3, 1}},
		"an invented row":  {{5, 3}, {1, 2}, {9, 2}},
		"a repeated row":   {{5, 3}, {1, 2.000001}, {1, 2}},
		"a wrong score":    {{5, 3.001}, {1, 2}, {2, 2}},
		"a borrowed score": {{5, 3}, {1, 2}, {3, 2}},
		"a misordered tie": {{5, 3}, {2, 2}, {1, 2}},
	} {
		if Compare(got, ranking, 3) == nil {
			t.Errorf("%s passes", fault)
		}
	}
}

func TestRandomInputIsUseful(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, layout := range IDLayouts {
		ids := RandomIDs(random, layout, 100)
		if sorted := slices.Compact(slices.Sorted(slices.Values(ids))); len(sorted) != 100 || sorted[0] < 0 {
			t.Fatalf("%s: ids %v", layout, ids)
		}
		x, err := New(nil, RandomRows(random, ids, Shape{[]string{"text"}, English, " ", 20}))
		if err != nil {
			t.Fatal(err)
		}
		matching := 0
		for range 100 {
			if hits, err := x.Rank(x.RandomQuery(random, 3)); err != nil {
				t.Fatal(err)
			} else if len(hits) > 0 {
				matching++
			}
		}
		if matching < 40 {
			t.Errorf("%s: only %d of 100 queries match a row", layout, matching)
		}
	}
}
