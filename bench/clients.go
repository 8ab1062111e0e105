package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/tarn/tarn/query"
)

// clientTables are what capi/clients/bench.py times through C and Java. On jieba and ngram they have only
// the classes that mean the same to paimon-ftindex, which indexes punctuation on one and ignores order on the other.
var clientTables = []struct {
	table
	rows int // if not 0, only the first so many
}{
	{table{name: "shard", data: shardData, analysis: english, classes: coreClasses}, 0},
	{table{name: "shapes", data: shardData, analysis: english, classes: named("and-of-ors must-and-should must-not fuzzy-1 fuzzy-2")}, 0},
	{table{name: "10000", data: shardData, analysis: english, classes: textClasses}, 10_000},
	{table{name: "100", data: shardData, analysis: english, classes: textClasses}, 100},
	{table{name: "jieba", data: chineseData, analysis: jieba, classes: []class{textTerm, unbrokenPhrase}}, 0},
	{table{name: "ngram", data: shardData, analysis: ngram, classes: []class{textTerm, textAnd}}, 10_000},
}

var unbrokenPhrase = class{name: "unbroken-phrase", draw: func(r *row) query.Query {
	text := r.adjacent(2, 4)
	r.lacking = r.lacking || strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) })
	return phrase(text)
}}

func named(names string) []class {
	return slices.DeleteFunc(slices.Concat(shapeClasses, expansionClasses), func(c class) bool {
		return !slices.Contains(strings.Fields(names), c.name)
	})
}

// A workload is a file with a row on each line, and the queries for it.
type workload struct {
	Rows    string            `json:"rows"`
	Options map[string]string `json:"options"`
	Classes []workloadClass   `json:"classes"`
}

type workloadClass struct {
	Name      string            `json:"name"`
	OwnScores bool              `json:"own_scores"`
	Queries   []json.RawMessage `json:"queries"`
}

// printWorkloads prints the clientTables as JSON, and the whole corpus as one more, with no queries.
func (s *driver) printWorkloads(out io.Writer) error {
	whole, err := s.datasets.get(corpusData)
	if err != nil {
		return err
	}
	workloads := map[string]workload{corpusData: {Rows: whole.path}}
	for _, t := range clientTables {
		if s.datasets.has(t.data) {
			if workloads[t.name], err = s.workload(t.table, t.rows); err != nil {
				return err
			}
		}
	}
	return json.NewEncoder(out).Encode(workloads)
}

func (s *driver) workload(t table, rows int) (workload, error) {
	data, err := s.datasets.get(t.data)
	if whole := data; err == nil && rows > 0 {
		data, err = prepare(fmt.Sprint(whole.path, "-", rows), whole.fields, func(yield func(string)) error {
			return whole.first(rows, func(_, text string) { yield(text) })
		})
	}
	if err != nil {
		return workload{}, err
	}
	source, err := newQuerySource(data, t.analysis, s.datasets.webQueries(t.data), s.seed)
	if err != nil {
		return workload{}, err
	}
	w := workload{Rows: data.path, Options: t.analysis.options}
	for _, class := range t.classes {
		c, err := source.cell(class, math.MaxInt)
		if err != nil {
			return workload{}, err
		}
		if len(c.search.Queries) > 0 {
			w.Classes = append(w.Classes, workloadClass{class.name, class.ownScores, c.search.Queries})
		}
	}
	return w, nil
}
