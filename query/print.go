package query

import (
	"cmp"
	"encoding/json"
)

// members is a JSON object that keeps its keys in order.
type members []byte

// add appends a member. Queries are validated before they are printed, so value
// always has a JSON form.
func (m members) add(key string, value any) members {
	data, _ := json.Marshal(value)
	return append(m.key(key), data...)
}

func (m members) key(key string) members {
	if m[len(m)-1] != '{' {
		m = append(m, ',')
	}
	return append(m, `"`+key+`":`...)
}

// optional appends a member unless it has its default, the zero value.
func optional[T comparable](m members, key string, value T) members {
	var zero T
	if value == zero {
		return m
	}
	return m.add(key, value)
}

func (m members) open(kind string) members {
	return append(m, `{"`+kind+`":{`...)
}

func (m members) leaf(kind, text, column string, boost float32) members {
	m = optional(m.open(kind).add("query", text), "column", column)
	return optional(m, "boost", boost)
}

func (m members) matchOptions(q *Match) members {
	if q.Operator == And {
		m = m.add("operator", "And")
	}
	if q.Fuzziness == Auto {
		m = m.add("fuzziness", "auto")
	} else {
		m = optional(m, "fuzziness", q.Fuzziness)
	}
	m = optional(m, "max_expansions", q.MaxExpansions)
	m = optional(m, "prefix_length", q.PrefixLength)
	return optional(m, "minimum_should_match", q.MinimumShouldMatch)
}

func (m members) multiMatch(q *MultiMatch) members {
	m = m.open("multi_match").add("query", q.Text).add("columns", q.Columns)
	if len(q.Boosts) != 0 {
		boosts := make([]float32, len(q.Boosts))
		for i, boost := range q.Boosts {
			boosts[i] = cmp.Or(boost, 1)
		}
		m = m.add("boosts", boosts)
	}
	if q.CrossFields {
		m = m.add("type", "cross_fields")
	}
	first := q.Column(0)
	return m.matchOptions(&first)
}

func (m members) clauses(key string, clauses []Query) members {
	if len(clauses) == 0 {
		return m
	}
	m = append(m.key(key), '[')
	for _, clause := range clauses {
		m = append(m.query(clause), ',')
	}
	m[len(m)-1] = ']'
	return m
}

func (m members) query(q Query) members {
	switch q := q.(type) {
	case *Match:
		m = m.leaf("match", q.Text, q.Column, q.Boost).matchOptions(q)
	case *MultiMatch:
		m = m.multiMatch(q)
	case *Phrase:
		m = optional(m.leaf("match_phrase", q.Text, q.Column, q.Boost), "slop", q.Slop)
	case *Boolean:
		m = m.open("boolean").clauses("must", q.Must).clauses("should", q.Should).clauses("must_not", q.MustNot)
		m = optional(m, "minimum_should_match", q.MinimumShouldMatch)
	case *Boost:
		m = m.open("boost").key("positive").query(q.Positive).key("negative").query(q.Negative)
		m = optional(m, "negative_boost", q.NegativeBoost)
	case *Prefix:
		m = m.leaf("prefix", q.Text, q.Column, q.Boost)
	case *Wildcard:
		m = m.leaf("wildcard", q.Text, q.Column, q.Boost)
	case *MatchAll:
		m = optional(m.open("match_all"), "boost", q.Boost)
	}
	return append(m, "}}"...)
}

// marshal validates first, because a cycle or a NaN has no JSON form.
func marshal(q Query) ([]byte, error) {
	if err := Validate(q); err != nil {
		return nil, err
	}
	return members(nil).query(q), nil
}

// MarshalJSON prints q as [ParseJSON] reads it.
func (q *Match) MarshalJSON() ([]byte, error) { return marshal(q) }

// MarshalJSON prints q as [ParseJSON] reads it.
func (q *MultiMatch) MarshalJSON() ([]byte, error) { return marshal(q) }

// MarshalJSON prints q as [ParseJSON] reads it.
func (q *Phrase) MarshalJSON() ([]byte, error) { return marshal(q) }

// MarshalJSON prints q as [ParseJSON] reads it.
func (q *Boolean) MarshalJSON() ([]byte, error) { return marshal(q) }

// MarshalJSON prints q as [ParseJSON] reads it.
func (q *Boost) MarshalJSON() ([]byte, error) { return marshal(q) }

// MarshalJSON prints q as [ParseJSON] reads it.
func (q *Prefix) MarshalJSON() ([]byte, error) { return marshal(q) }

// MarshalJSON prints q as [ParseJSON] reads it.
func (q *Wildcard) MarshalJSON() ([]byte, error) { return marshal(q) }

// MarshalJSON prints q as [ParseJSON] reads it.
func (q *MatchAll) MarshalJSON() ([]byte, error) { return marshal(q) }
