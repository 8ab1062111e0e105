package query_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/tarn/tarn/query"
)

// articles stands in for an engine.Reader, which is the usual schema.
type articles struct{}

func (articles) Fields() []string              { return []string{"title", "body"} }
func (articles) HasTokens(_, text string) bool { return text != "the" && text[0] != ' ' }

func show(q query.Query) {
	data, err := json.Marshal(q)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(data))
}

func Example() {
	show(&query.Boolean{
		Must:    []query.Query{query.AllWords("body", "data lake")},
		MustNot: []query.Query{query.StartsWith("title", "draft")},
	})
	// Output:
	// {"boolean":{"must":[{"match":{"query":"data lake","column":"body","operator":"And"}}],"must_not":[{"prefix":{"query":"draft","column":"title"}}]}}
}

// There are three ways to write a query.
func Example_threeWays() {
	var schema articles
	typed := query.ParseLenient(`+data +lake`, schema) // an engine.Reader is a schema
	sent, err := query.ParseJSON([]byte(`{"match": {"query": "data lake", "operator": "And"}}`))
	built := query.AllWords("", "data lake")
	if err != nil {
		log.Fatal(err)
	}
	show(typed)
	show(sent)
	show(built)
	// Output:
	// {"boolean":{"must":[{"match":{"query":"data"}},{"match":{"query":"lake"}}]}}
	// {"match":{"query":"data lake","operator":"And"}}
	// {"match":{"query":"data lake","operator":"And"}}
}

func ExampleParseJSON() {
	q, err := query.ParseJSON([]byte(`{"phrase": {"query": "data lake", "slop": 2}}`))
	fmt.Printf("%+v %v\n", q, err)

	_, err = query.ParseJSON([]byte(`{"boolean": {"must": [{"match": {"query": "lake", "fuzziness": 3}}]}}`))
	fmt.Println(err)
	// Output:
	// &{Text:data lake Column: Slop:2 Boost:0} <nil>
	// query: boolean.must[0].match.fuzziness: must be 0, 1, 2 or "auto", not 3
}

func ExampleParse() {
	q, err := query.Parse(`+the title:lake^2 run*`, articles{})
	if err != nil {
		log.Fatal(err)
	}
	show(q)

	_, err = query.Parse(`café "data lake`, articles{})
	fmt.Println(err)
	// Output:
	// {"boolean":{"should":[{"match":{"query":"lake","column":"title","boost":2}},{"prefix":{"query":"run"}}]}}
	// query: at character 6, "\"data lake": this quote is never closed
}

func ExampleParseLenient() {
	show(query.ParseLenient(`is "C++ a lake?`, articles{}))
	// Output: {"match":{"query":"is C++ a lake"}}
}
