// Package query defines what a search asks for: a tree of [Query] values, written
// in Go, parsed from JSON by [ParseJSON], or parsed from the text syntax of a search
// box by [Parse] and [ParseLenient]. Every query prints back as JSON.
//
// The package knows no index. A query holds text as it was typed, and the index
// that runs it analyses that text. Searches only read a query, so any number of
// them may share one.
package query

import (
	"encoding/json"
	"unicode/utf8"
)

// Query is a pointer to a [Match], [MultiMatch], [Phrase], [Boolean], [Boost],
// [Prefix], [Wildcard] or [MatchAll]. In all of them a zero boost means 1.
type Query interface {
	json.Marshaler
	isQuery()
}

// What a zero MaxExpansions and a nil NegativeBoost stand for.
const (
	DefaultMaxExpansions = 50
	DefaultNegativeBoost = 0.5
)

// Operator says how many tokens of a text a row has to hold.
type Operator int

const (
	Or  Operator = iota // any of them
	And                 // all of them
)

// Fuzziness is how many edits may turn a token into a term that it matches: 0, 1, 2
// or [Auto]. An edit inserts, deletes or replaces a character, or swaps two neighbours.
type Fuzziness int

// Auto allows no edit in a token of up to 2 characters, one up to 5, and else two.
const Auto Fuzziness = -1

// Edits returns how many edits f allows in an analysed token.
func (f Fuzziness) Edits(token string) int {
	if f != Auto {
		return int(f)
	}
	return min(utf8.RuneCountInString(token)/3, 2)
}

// Match finds the rows that hold the tokens of Text, and scores the sum over those
// tokens. A repeated token counts each time. Text with no tokens matches no rows.
type Match struct {
	Text string
	// Column is the field to search. If it is empty, each field is matched on its
	// own and the scores add.
	Column    string
	Operator  Operator
	Boost     float32
	Fuzziness Fuzziness
	// MaxExpansions is how many terms a fuzzy token may stand for.
	MaxExpansions int
	// PrefixLength is how many leading characters of a fuzzy token take no edit.
	PrefixLength int
	// MinimumShouldMatch is how many tokens one field has to hold. And ignores it.
	MinimumShouldMatch int
}

// MultiMatch is the sum of a [Match] for each column.
type MultiMatch struct {
	Text    string
	Columns []string
	// Boosts is empty, or holds one boost for each column.
	Boosts []float32
	// CrossFields lets each token be in any of the columns when Operator is And.
	CrossFields        bool
	Operator           Operator
	Fuzziness          Fuzziness
	MaxExpansions      int
	PrefixLength       int
	MinimumShouldMatch int
}

// Column returns the part of q that searches Columns[i].
func (q *MultiMatch) Column(i int) Match {
	m := Match{
		Text:               q.Text,
		Column:             q.Columns[i],
		Operator:           q.Operator,
		Fuzziness:          q.Fuzziness,
		MaxExpansions:      q.MaxExpansions,
		PrefixLength:       q.PrefixLength,
		MinimumShouldMatch: q.MinimumShouldMatch,
	}
	if len(q.Boosts) != 0 {
		m.Boost = q.Boosts[i]
	}
	return m
}

// Phrase finds the rows that hold the tokens of Text at their analysed distances,
// and scores them as one term.
type Phrase struct {
	Text string
	// Column may be empty only if the index has one field.
	Column string
	// Slop is how far the tokens' displacements may differ. Two swapped words need 2.
	Slop  int
	Boost float32
}

// Boolean finds the rows that match all of Must and none of MustNot, and scores the
// sum of the Must and Should clauses that match. It needs a Must or a Should.
type Boolean struct {
	Must, Should, MustNot []Query
	// MinimumShouldMatch is how many Should clauses have to match. With no Must it
	// is at least 1.
	MinimumShouldMatch int
}

// Boost finds the rows of Positive, and multiplies the scores of those that also
// match Negative by NegativeBoost, which is from 0 to 1.
type Boost struct {
	Positive, Negative Query
	NegativeBoost      *float32
}

// Prefix finds the rows that hold a term which starts with Text, and scores the boost.
// Text is neither tokenized nor stemmed.
type Prefix struct {
	Text string
	// Column is the field to search. If it is empty, each field is tried on its own
	// and the scores add.
	Column string
	Boost  float32
}

// Wildcard is like [Prefix], but a whole term has to fit Text, in which * stands for
// any characters, ? for one, and \ makes the next character stand for itself.
type Wildcard struct {
	Text   string
	Column string
	Boost  float32
}

// MatchAll finds every row, and scores the boost. For the rows that hold all of some
// words, see [AllWords].
type MatchAll struct {
	Boost float32
}

func (*Match) isQuery()      {}
func (*MultiMatch) isQuery() {}
func (*Phrase) isQuery()     {}
func (*Boolean) isQuery()    {}
func (*Boost) isQuery()      {}
func (*Prefix) isQuery()     {}
func (*Wildcard) isQuery()   {}
func (*MatchAll) isQuery()   {}
