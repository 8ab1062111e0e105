package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tarn/tarn/bench/protocol"
	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/tokenize"
)

// An analysis is a way to turn text into terms that every engine of a table follows.
type analysis struct {
	name    string
	options map[string]string
	words   map[string]string // the options that find a row's words, from which queries are drawn
	cut     bool              // engines that do not take the options are given rows already cut
	// uncounted says that tokens which are not terms add to a row's length,
	// so that engines given cut rows score differently.
	uncounted bool
}

var (
	plainOptions = unfiltered("tokenizer", "default")

	plain   = &analysis{name: "plain", options: plainOptions, words: plainOptions}
	english = &analysis{name: "default", options: map[string]string{}}
	ngram   = &analysis{name: "ngram", options: unfiltered("tokenizer", "ngram"), words: plainOptions, cut: true}
	jieba   = &analysis{name: "jieba", options: unfiltered("tokenizer", "jieba"), cut: true, uncounted: true,
		words: unfiltered("tokenizer", "jieba", "jieba.search-mode", "false")}
)

// unfiltered returns the given keys and values, with all filters off but length and lower case.
func unfiltered(pairs ...string) map[string]string {
	options := map[string]string{"stem": "false", "remove-stop-words": "false", "ascii-folding": "false"}
	for pair := range slices.Chunk(pairs, 2) {
		options[pair[0]] = pair[1]
	}
	return options
}

func newAnalyzer(options map[string]string) (*tokenize.Analyzer, error) {
	parsed, err := tokenize.ParseOptions(options)
	if err != nil {
		return nil, err
	}
	return parsed.Fields[0].Analyzer, nil
}

// gap holds a dropped token's position in a cut row: every runner drops it for its length.
var gap = strings.Repeat("x", 40)

// cutTerm writes a term without spaces. Prepared rows hold no control characters to confuse it with.
func cutTerm(term string) string { return strings.ReplaceAll(term, " ", "\x01") }

// cutRow writes text as its terms, one for each position, with spaces between.
func cutRow(analyzer *tokenize.Analyzer, text string) string {
	var terms []string
	for _, token := range analyzer.Tokens(nil, text) {
		if token.Dropped == tokenize.Kept {
			terms = append(terms, cutTerm(token.Term))
		} else {
			terms = append(terms, gap)
		}
	}
	return strings.Join(terms, " ")
}

// A translator writes queries for the engines that take terms rather than text.
type translator struct {
	analyzer *tokenize.Analyzer
	// unfit is set by text that has no terms, or that has a word which paimon-ftindex, unlike Tarn,
	// takes for a stop word once it is stemmed.
	unfit bool
}

func (t *translator) node(q query.Query) protocol.Node {
	switch q := q.(type) {
	case *query.Match:
		return t.match(q)
	case *query.MultiMatch:
		// One flat union, which peers prune better than nested ones.
		union := protocol.Node{Kind: protocol.Boolean}
		for _, column := range q.Columns {
			union.Should = append(union.Should, t.terms(column, q.Text)...)
		}
		return union
	case *query.Phrase:
		node := t.phrase(q.Column, q.Text)
		if node.Distance = q.Slop; len(node.Terms) == 1 {
			node.Kind = protocol.Term
		}
		return node
	case *query.Boolean:
		return protocol.Node{Kind: protocol.Boolean, Must: t.nodes(q.Must...), Should: t.nodes(q.Should...), MustNot: t.nodes(q.MustNot...)}
	case *query.Boost:
		return protocol.Node{Kind: protocol.Demote, Must: t.nodes(q.Positive), MustNot: t.nodes(q.Negative), Factor: query.DefaultNegativeBoost}
	case *query.Prefix:
		return protocol.Node{Kind: protocol.Prefix, Field: q.Column, Terms: []string{q.Text}}
	case *query.Wildcard:
		return protocol.Node{Kind: protocol.Wildcard, Field: q.Column, Terms: []string{q.Text}}
	}
	panic(fmt.Sprintf("no class draws a %T", q))
}

func (t *translator) nodes(queries ...query.Query) (nodes []protocol.Node) {
	for _, q := range queries {
		nodes = append(nodes, t.node(q))
	}
	return nodes
}

func (t *translator) match(q *query.Match) protocol.Node {
	terms := t.terms(q.Column, q.Text)
	switch {
	case q.Fuzziness > 0:
		return protocol.Node{Kind: protocol.Fuzzy, Field: q.Column, Terms: []string{q.Text}, Distance: int(q.Fuzziness)}
	case len(terms) == 1:
		return terms[0]
	case q.Operator == query.And:
		return protocol.Node{Kind: protocol.Boolean, Must: terms}
	}
	return protocol.Node{Kind: protocol.Boolean, Should: terms}
}

func (t *translator) terms(field, text string) (nodes []protocol.Node) {
	for _, term := range t.phrase(field, text).Terms {
		nodes = append(nodes, protocol.Node{Kind: protocol.Term, Field: field, Terms: []string{term}})
	}
	return nodes
}

func (t *translator) phrase(field, text string) protocol.Node {
	node := protocol.Node{Kind: protocol.Phrase, Field: field}
	first := 0
	for _, token := range t.analyzer.Tokens(nil, text) {
		if token.Dropped != tokenize.Kept {
			continue
		}
		if node.Terms == nil {
			first = token.Position
		}
		node.Terms = append(node.Terms, cutTerm(token.Term))
		node.Positions = append(node.Positions, token.Position-first)
		t.unfit = t.unfit || !token.Counted
	}
	t.unfit = t.unfit || node.Terms == nil
	return node
}
