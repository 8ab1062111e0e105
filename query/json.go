package query

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ParseJSON reads a query: an object whose one key is the kind of query. The result
// passes [Validate]. An unknown or repeated key is an error, and errors name their place.
func ParseJSON(data []byte) (Query, error) {
	if len(data) > MaxBytes {
		return nil, errTooLong
	}
	if !json.Valid(data) {
		return nil, invalidJSON(data)
	}
	c := cursor{string(data)}
	q, err := c.query(1)
	if err == nil {
		err = Validate(q)
	}
	if err != nil {
		return nil, err
	}
	return q, nil
}

func invalidJSON(data []byte) error {
	err := json.Unmarshal(data, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("query: invalid JSON at byte %d: %w", syntax.Offset, err)
	}
	return fmt.Errorf("query: invalid JSON: %w", err)
}

// body holds what the keys of any kind of query say.
type body struct {
	match       Match
	columns     []string
	boosts      []float32
	crossFields bool
	slop        int
	boolean     Boolean
	boost       Boost
}

// kind is the JSON form of one type of query.
type kind struct {
	name     string
	keys     []string
	required int // how many of the first keys must be given
	build    func(body) Query
}

var (
	matchKeys = []string{"operator", "fuzziness", "max_expansions", "prefix_length", "minimum_should_match"}
	leafKeys  = []string{"query", "column", "boost"}
)

var kinds = []kind{
	{"match", slices.Concat(leafKeys, matchKeys), 1, func(b body) Query { return new(b.match) }},
	{"multi_match", slices.Concat([]string{"query", "columns", "boosts", "type"}, matchKeys), 2, func(b body) Query {
		return &MultiMatch{
			Text:               b.match.Text,
			Columns:            b.columns,
			Boosts:             b.boosts,
			CrossFields:        b.crossFields,
			Operator:           b.match.Operator,
			Fuzziness:          b.match.Fuzziness,
			MaxExpansions:      b.match.MaxExpansions,
			PrefixLength:       b.match.PrefixLength,
			MinimumShouldMatch: b.match.MinimumShouldMatch,
		}
	}},
	{"match_phrase", []string{"query", "column", "slop", "boost"}, 1, func(b body) Query {
		return &Phrase{Text: b.match.Text, Column: b.match.Column, Slop: b.slop, Boost: b.match.Boost}
	}},
	{"boolean", []string{"must", "should", "must_not", "queries", "minimum_should_match"}, 0, func(b body) Query {
		b.boolean.MinimumShouldMatch = b.match.MinimumShouldMatch
		return new(b.boolean)
	}},
	{"boost", []string{"positive", "negative", "negative_boost"}, 2, func(b body) Query { return new(b.boost) }},
	{"prefix", leafKeys, 1, func(b body) Query {
		return &Prefix{Text: b.match.Text, Column: b.match.Column, Boost: b.match.Boost}
	}},
	{"wildcard", leafKeys, 1, func(b body) Query {
		return &Wildcard{Text: b.match.Text, Column: b.match.Column, Boost: b.match.Boost}
	}},
	{"match_all", []string{"boost"}, 0, func(b body) Query { return &MatchAll{Boost: b.match.Boost} }},
}

func findKind(name string) (*kind, error) {
	if name == "phrase" {
		name = "match_phrase"
	}
	if i := slices.IndexFunc(kinds, func(k kind) bool { return k.name == name }); i >= 0 {
		return &kinds[i], nil
	}
	var names []string
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return nil, unknownKey(name, names)
}

// findKey returns the index in k.keys of a key or of another name for it, or -1.
func (k *kind) findKey(key string) int {
	switch {
	case key == "terms":
		key = "query"
	case key == "maxExpansions":
		key = "max_expansions"
	case key == "prefixLength":
		key = "prefix_length"
	case key == "boost" && k.name == "multi_match":
		key = "boosts"
	}
	return slices.Index(k.keys, key)
}

func unknownKey(key string, known []string) error {
	return faultAt("", "unknown key %.60q; the keys are %s", key, strings.Join(known, ", "))
}

func (c *cursor) query(depth int) (Query, error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	if err := c.enter('{', "an object"); err != nil {
		return nil, err
	}
	if !c.more() {
		return nil, faultAt("", `a query needs one key, such as "match"`)
	}
	name, _ := c.text() // a key is always a string
	k, err := findKind(name)
	if err != nil {
		return nil, err
	}
	q, err := c.body(k, depth)
	if err != nil {
		return nil, within(name, err)
	}
	if c.more() {
		second, _ := c.text()
		return nil, faultAt("", "a query has one key, but %.60q follows %q", second, name)
	}
	return q, nil
}

func (c *cursor) body(k *kind, depth int) (Query, error) {
	if err := c.enter('{', "an object"); err != nil {
		return nil, err
	}
	var b body
	var given uint
	for c.more() {
		key, _ := c.text()
		i := k.findKey(key)
		if i < 0 {
			return nil, unknownKey(key, k.keys)
		}
		if given&(1<<i) != 0 {
			return nil, faultAt("", "%q is given twice", k.keys[i])
		}
		given |= 1 << i
		if err := c.member(&b, k.keys[i], depth); err != nil {
			return nil, within(key, err)
		}
	}
	for i, key := range k.keys[:k.required] {
		if given&(1<<i) == 0 {
			return nil, faultAt("", "%q is missing", key)
		}
	}
	return k.build(b), nil
}
