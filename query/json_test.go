package query_test

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

func printed(t *testing.T, q query.Query) string {
	t.Helper()
	data, err := json.Marshal(q)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestParseJSON(t *testing.T) {
	a, b := &query.Match{Text: "a"}, &query.Match{Text: "b"}
	expand := strings.NewReplacer("$a", `{"match":{"query":"a"}}`, "$b", `{"match":{"query":"b"}}`)
	for source, want := range map[string]query.Query{
		`$a`: a,
		" {\n\"match\" :\t{ \"terms\" : \"a\" } }\r\n":     a,
		`{"m\u0061tch":{"query":"\u0061","column":null}}`:  a,
		`{"match":{"query":"a","operator":"or"}}`:          a,
		`{"match":{"query":""}}`:                           &query.Match{},
		`{"match":{"query":"\"\\\ud83d\ude00\u0000}"}}`:    &query.Match{Text: "\"\\😀\x00}"},
		"{\"match\":{\"query\":\"a\xff\"}}":                &query.Match{Text: "a\uFFFD"},
		`{"match":{"query":"a","column":" title "}}`:       &query.Match{Text: "a", Column: "title"},
		`{"match":{"query":"a","operator":"AND"}}`:         &query.Match{Text: "a", Operator: query.And},
		`{"match":{"query":"a","boost":25e-1}}`:            &query.Match{Text: "a", Boost: 2.5},
		`{"match":{"query":"a","fuzziness":2}}`:            &query.Match{Text: "a", Fuzziness: 2},
		`{"match":{"query":"a","fuzziness":"auto"}}`:       &query.Match{Text: "a", Fuzziness: query.Auto},
		`{"match":{"query":"a","fuzziness":null}}`:         &query.Match{Text: "a", Fuzziness: query.Auto},
		`{"match":{"query":"a","minimum_should_match":2}}`: &query.Match{Text: "a", MinimumShouldMatch: 2},

		`{"match":{"query":"a","max_expansions":3,"prefix_length":1}}`: &query.Match{Text: "a", MaxExpansions: 3, PrefixLength: 1},
		`{"match":{"query":"a","maxExpansions":3,"prefixLength":1}}`:   &query.Match{Text: "a", MaxExpansions: 3, PrefixLength: 1},

		`{"multi_match":{"query":"a","columns":["x","y"],"boost":[2,1]}}`: &query.MultiMatch{
			Text: "a", Columns: []string{"x", "y"}, Boosts: []float32{2, 1},
		},
		`{"multi_match":{"terms":"a","columns":["x"],"type":"cross_fields","operator":"And","fuzziness":1}}`: &query.MultiMatch{
			Text: "a", Columns: []string{"x"}, CrossFields: true, Operator: query.And, Fuzziness: 1,
		},

		`{"match_phrase":{"query":"a b","column":"x","slop":2,"boost":3}}`: &query.Phrase{Text: "a b", Column: "x", Slop: 2, Boost: 3},
		`{"phrase":{"query":"a b","slop":99999999999}}`:                    &query.Phrase{Text: "a b", Slop: 1<<31 - 1},

		`{"boolean":{"must":[$a],"should":[],"must_not":[$b]}}`: &query.Boolean{Must: []query.Query{a}, MustNot: []query.Query{b}},
		`{"boolean":{"should":[$a],"queries":[["Should",$b],["MUST",$a],["MustNot",$a],["must_not",$b]],"minimum_should_match":1}}`: &query.Boolean{
			Must: []query.Query{a}, Should: []query.Query{a, b}, MustNot: []query.Query{a, b}, MinimumShouldMatch: 1,
		},

		`{"boost":{"positive":$a,"negative":$b}}`:                    &query.Boost{Positive: a, Negative: b},
		`{"boost":{"positive":$a,"negative":$b,"negative_boost":0}}`: &query.Boost{Positive: a, Negative: b, NegativeBoost: new(float32)},

		`{"prefix":{"query":"a","column":"x","boost":2}}`: &query.Prefix{Text: "a", Column: "x", Boost: 2},
		`{"wildcard":{"query":"a?\\*"}}`:                  &query.Wildcard{Text: `a?\*`},
		`{"match_all":{}}`:                                &query.MatchAll{},
		`{"match_all":{"boost":2}}`:                       &query.MatchAll{Boost: 2},
	} {
		got, err := query.ParseJSON([]byte(expand.Replace(source)))
		if err != nil {
			t.Errorf("%s: %v", source, err)
		} else if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", source, printed(t, got), printed(t, want))
		}
	}
}

func TestJSONErrorsNameCauseAndPlace(t *testing.T) {
	expand := strings.NewReplacer("$a", `{"match":{"query":"a"}}`)
	for source, want := range map[string]string{
		``:                               "invalid JSON at byte 0",
		`{"match":{"query":"a"}`:         "invalid JSON at byte 22",
		`$a $a`:                          "invalid JSON at byte 25",
		`"lake"`:                         "must be an object, not a string",
		`7`:                              "must be an object, not a number",
		`{}`:                             "a query needs one key",
		`{"term":{}}`:                    `unknown key "term"; the keys are match, multi_match`,
		`{"match":"a"}`:                  "match: must be an object, not a string",
		`{"match":{}}`:                   `match: "query" is missing`,
		`{"match":{"query":true}}`:       "match.query: must be a string, not a boolean",
		`{"match_all":{},"prefix":{}}`:   `a query has one key, but "prefix" follows "match_all"`,
		`{"multi_match":{"query":"a"}}`:  `"columns" is missing`,
		`{"wildcard":{"query":"a\\"}}`:   `wildcard.query: ends in a \ that escapes nothing`,
		`{"boolean":{}}`:                 "boolean: needs a must or should clause",
		`{"boolean":{"must_not":[$a]}}`:  "boolean: needs a must or should clause",
		`{"boolean":{"must":$a}}`:        "boolean.must: must be a list, not an object",
		`{"boolean":{"must":[$a,null]}}`: "boolean.must[1]: must be an object, not null",
		`{"boost":{"positive":$a}}`:      `boost: "negative" is missing`,

		`{"match":{"query":"a","operater":"And"}}`:   `match: unknown key "operater"`,
		`{"match":{"query":"a","terms":"b"}}`:        `match: "query" is given twice`,
		`{"match":{"query":"a","operator":"xor"}}`:   `match.operator: must be "Or" or "And", not "xor"`,
		`{"match":{"query":"a","boost":0}}`:          "match.boost: must be finite and above 0, not 0",
		`{"match":{"query":"a","boost":-1}}`:         "match.boost: must be finite and above 0, not -1",
		`{"match":{"query":"a","boost":1e99}}`:       "match.boost: must be finite and above 0, not +Inf",
		`{"match":{"query":"a","fuzziness":3}}`:      `match.fuzziness: must be 0, 1, 2 or "auto", not 3`,
		`{"match":{"query":"a","fuzziness":-1}}`:     "match.fuzziness: must be a whole number",
		`{"match":{"query":"a","fuzziness":"1"}}`:    `match.fuzziness: must be 0, 1, 2 or "auto", not "1"`,
		`{"match":{"query":"a","max_expansions":0}}`: "match.max_expansions: must be a whole number of 1 or more",
		`{"phrase":{"query":"a","slop":1.5}}`:        "phrase.slop: must be a whole number of 0 or more, not 1.5",

		`{"multi_match":{"query":"a","columns":[]}}`:                          "multi_match.columns: must name a column",
		`{"multi_match":{"query":"a","columns":["x"," "]}}`:                   "multi_match.columns[1]: must not be empty",
		`{"multi_match":{"query":"a","columns":["x"],"boosts":[1,2]}}`:        "multi_match.boosts: has 2 boosts for 1 columns",
		`{"multi_match":{"query":"a","columns":["x"],"boosts":[-2]}}`:         "multi_match.boosts[0]: must be finite",
		`{"multi_match":{"query":"a","columns":["x"],"type":"best_fields"}}`:  `multi_match.type: must be "cross_fields"`,
		`{"boolean":{"queries":[["Maybe",$a]]}}`:                              `boolean.queries[0][0]: must be "Must", "Should" or "MustNot"`,
		`{"boolean":{"queries":[["Must"]]}}`:                                  "boolean.queries[0][1]: must be an object, not the end of the list",
		`{"boolean":{"queries":[["Must",$a,$a]]}}`:                            "boolean.queries[0]: must end after its query",
		`{"boost":{"positive":$a,"negative":$a,"negative_boost":1.5}}`:        "boost.negative_boost: must be from 0 to 1",
		`{"boost":{"positive":$a,"negative":{"boolean":{"should":[$a,{}]}}}}`: "boost.negative.boolean.should[1]: a query needs one key",
	} {
		q, err := query.ParseJSON([]byte(expand.Replace(source)))
		if q != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", source, err, want)
		}
	}
}

func TestPrintedQueriesMeanTheSame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	shape := oracle.Shape{Fields: []string{"title", "body"}, Words: oracle.English, Separator: " ", MaxWords: 12}
	index := newIndex(t, map[string]string{"text-fields": "title,body"}, oracle.RandomRows(random, oracle.RandomIDs(random, "contiguous", 50), shape)...)
	for range 1000 {
		q := index.RandomQuery(random, 3)
		text := printed(t, q)
		again, err := query.ParseJSON([]byte(text))
		if err != nil || printed(t, again) != text {
			t.Fatalf("%s does not read back: %v", text, err)
		}
		want, _ := index.Rank(q)
		got, err := index.Rank(again)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s finds other rows once printed: %v", text, err)
		}
	}
}

func BenchmarkParseJSON(b *testing.B) {
	data := []byte(`{"match":{"query":"data lake","column":"body","operator":"And"}}`)
	for b.Loop() {
		if _, err := query.ParseJSON(data); err != nil {
			b.Fatal(err)
		}
	}
}
