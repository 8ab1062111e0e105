// Command bleve runs Bleve for the benchmark. It is a module of its own so that Tarn does not
// depend on a search library.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"unicode"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/analysis/token/lowercase"
	"github.com/blevesearch/bleve/v2/analysis/tokenizer/character"
	"github.com/blevesearch/bleve/v2/registry"
	"github.com/blevesearch/bleve/v2/search/query"

	"github.com/tarn/tarn/bench/protocol"
)

const (
	analyzerName  = "plain"
	maxTokenBytes = 40
)

func main() {
	if err := registry.RegisterAnalyzer(analyzerName, plainAnalyzer); err != nil {
		log.Fatal(err)
	}
	if err := protocol.Serve(&runner{}, os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func plainAnalyzer(map[string]any, *registry.Cache) (analysis.Analyzer, error) {
	return &analysis.DefaultAnalyzer{
		Tokenizer: character.NewCharacterTokenizer(func(r rune) bool {
			return unicode.IsLetter(r) || unicode.IsNumber(r) ||
				r > unicode.MaxLatin1 && unicode.Is(unicode.Other_Alphabetic, r)
		}),
		TokenFilters: []analysis.TokenFilter{shortTokens{}, lowercase.NewLowerCaseFilter()},
	}, nil
}

type shortTokens struct{}

func (shortTokens) Filter(tokens analysis.TokenStream) analysis.TokenStream {
	return slices.DeleteFunc(tokens, func(t *analysis.Token) bool { return len(t.Term) >= maxTokenBytes })
}

type runner struct{ index bleve.Index }

func indexPath(index *protocol.Index) string { return filepath.Join(index.Path, "index") }

func (*runner) Build(index *protocol.Index) error {
	mapping := bleve.NewIndexMapping()
	mapping.ScoringModel = "bm25"
	mapping.DefaultAnalyzer = analyzerName
	for _, name := range index.Fields {
		field := bleve.NewTextFieldMapping()
		field.Store, field.DocValues, field.IncludeInAll = false, false, false
		mapping.DefaultMapping.AddFieldMappingsAt(name, field)
	}
	// One batch makes one segment, with no merge.
	builder, err := bleve.NewBuilder(indexPath(index), mapping,
		map[string]any{"batchSize": math.MaxInt32, "buildPathPrefix": index.Path})
	if err != nil {
		return err
	}
	rows := 0
	err = protocol.EachRow(index.Rows, func(fields [][]byte) error {
		document := map[string]any{}
		for i, text := range fields {
			document[index.Fields[i]] = string(text)
		}
		rows++
		return builder.Index(strconv.Itoa(rows-1), document)
	})
	if err != nil {
		return err
	}
	return builder.Close()
}

func (r *runner) Open(index *protocol.Index) (err error) {
	r.index, err = bleve.OpenUsing(indexPath(index), map[string]any{"read_only": true})
	return err
}

func (r *runner) Prepare(s *protocol.Search) (func(int) (protocol.Answer, error), error) {
	requests := make([]*bleve.SearchRequest, len(s.Queries))
	for i, text := range s.Queries {
		var node protocol.Node
		if err := json.Unmarshal(text, &node); err != nil {
			return nil, err
		}
		q, err := convert(node)
		if err != nil {
			return nil, err
		}
		requests[i] = bleve.NewSearchRequestOptions(q, s.Limit, 0, false)
		if s.Limit == 0 {
			requests[i].Score = "none"
		}
	}
	return func(i int) (protocol.Answer, error) {
		result, err := r.index.Search(requests[i])
		if err != nil {
			return protocol.Answer{}, err
		}
		if s.Limit == 0 {
			return protocol.Answer{Hits: int64(result.Total)}, nil
		}
		return protocol.Answer{Hits: int64(len(result.Hits))}, nil
	}, nil
}

func (*runner) Counters() map[string]float64 { return nil }

// convert handles the queries of the core classes.
func convert(node protocol.Node) (query.Query, error) {
	switch node.Kind {
	case protocol.Term:
		return &query.TermQuery{Term: node.Terms[0], FieldVal: node.Field}, nil
	case protocol.Phrase:
		terms := make([]string, slices.Max(node.Positions)+1) // an empty term is a gap
		for i, position := range node.Positions {
			terms[position] = node.Terms[i]
		}
		return query.NewPhraseQuery(terms, node.Field), nil
	case protocol.Boolean:
		var clauses []query.Query
		for _, child := range slices.Concat(node.Must, node.Should) {
			clause, err := convert(child)
			if err != nil {
				return nil, err
			}
			clauses = append(clauses, clause)
		}
		if len(node.Must) > 0 {
			return query.NewConjunctionQuery(clauses), nil
		}
		return query.NewDisjunctionQuery(clauses), nil
	}
	return nil, fmt.Errorf("unknown kind of query %q", node.Kind)
}
