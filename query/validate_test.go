package query_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/query"
)

func nested(levels int) query.Query {
	var q query.Query = &query.MatchAll{}
	for range levels - 1 {
		q = &query.Boolean{Must: []query.Query{q}}
	}
	return q
}

func wide(clauses int) query.Query {
	return &query.Boolean{Should: slices.Repeat([]query.Query{&query.MatchAll{}}, clauses)}
}

func TestValidateRefusesWhatOnlyGoCanWrite(t *testing.T) {
	nan := float32(math.NaN())
	cycle := &query.Boost{}
	cycle.Positive, cycle.Negative = cycle, cycle
	shared := query.Query(&query.MatchAll{})
	for range 60 {
		shared = &query.Boost{Positive: shared, Negative: shared}
	}
	for _, c := range []struct {
		q    query.Query
		want string
	}{
		{nil, "a query is missing"},
		{(*query.Match)(nil), "a query is missing"},
		{&query.Boolean{Must: []query.Query{nil}}, "boolean.must[0]: a query is missing"},
		{&query.Match{Operator: 2}, "match.operator"},
		{&query.Match{Fuzziness: -2}, "match.fuzziness"},
		{&query.Match{MaxExpansions: -1}, "match.max_expansions"},
		{&query.Match{PrefixLength: -1}, "match.prefix_length"},
		{&query.Match{MinimumShouldMatch: -1}, "match.minimum_should_match"},
		{&query.Phrase{Slop: -1}, "match_phrase.slop"},
		{&query.Prefix{Boost: nan}, "prefix.boost"},
		{&query.Boost{Positive: nested(1), Negative: nested(1), NegativeBoost: &nan}, "boost.negative_boost"},
		{cycle, "64 levels"},
		{shared, "65536 clauses"},
	} {
		if err := query.Validate(c.q); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", err, c.want)
		}
	}
	if _, err := cycle.MarshalJSON(); err == nil {
		t.Error("a cycle was printed")
	}
}

func TestLimitsAreExact(t *testing.T) {
	long := func(bytes int) query.Query { return &query.Match{Text: strings.Repeat("a", bytes)} }
	for limit, build := range map[int]func(int) query.Query{query.MaxDepth: nested, query.MaxClauses: wide, query.MaxBytes: long} {
		if err := query.Validate(build(limit)); err != nil {
			t.Errorf("at the limit of %d: %v", limit, err)
		}
		if err := query.Validate(build(limit + 1)); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("past the limit of %d: %v", limit, err)
		}
	}
}

func TestParseJSONKeepsToLimits(t *testing.T) {
	deepest := printed(t, nested(query.MaxDepth))
	if _, err := query.ParseJSON([]byte(deepest)); err != nil {
		t.Error(err)
	}
	for want, source := range map[string]string{
		"64 levels":     `{"boolean":{"must":[` + deepest + `]}}`,
		"65536 clauses": `{"multi_match":{"query":"a","columns":["x"` + strings.Repeat(`,"x"`, query.MaxClauses) + `]}}`,
		"1048576 bytes": `{"match_all":{}}` + strings.Repeat(" ", query.MaxBytes),
		"invalid JSON":  strings.Repeat("[", query.MaxBytes),
	} {
		if _, err := query.ParseJSON([]byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// Every search validates its query.
func TestValidateDoesNotAllocate(t *testing.T) {
	q := &query.Boolean{
		Must:    []query.Query{&query.MultiMatch{Text: "a", Columns: []string{"x", "y"}}, query.ExactPhrase("x", "a b")},
		Should:  []query.Query{&query.Boost{Positive: query.AnyWord("", "a"), Negative: query.FitsPattern("", "a*")}},
		MustNot: []query.Query{query.StartsWith("", "a"), &query.MatchAll{}},
	}
	var err error
	if allocations := testing.AllocsPerRun(10, func() { err = query.Validate(q) }); allocations != 0 || err != nil {
		t.Errorf("%v allocations, error %v", allocations, err)
	}
}

func TestAutoFuzzinessCountsCharacters(t *testing.T) {
	for token, want := range map[string]int{"": 0, "ab": 0, "湖泊": 0, "abc": 1, "ééééé": 1, "abcdef": 2, "abcdefghijkl": 2} {
		if got := query.Auto.Edits(token); got != want {
			t.Errorf("%q: %d edits, want %d", token, got, want)
		}
	}
}
