package query

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

// Limits of one query.
const (
	// MaxBytes bounds what the parsers read, and all the text in a tree together.
	MaxBytes = 1 << 20
	// MaxDepth bounds the levels of a tree, of which the root is the first.
	MaxDepth = 64
	// MaxClauses bounds the queries below the root and the columns of every
	// MultiMatch together.
	MaxClauses = 1 << 16
	// MaxTokens bounds the tokens once a search has analysed them for each field, kept or
	// not. A pattern, or a text that has none, counts as one. Validate cannot check it.
	MaxTokens = 1 << 18
)

var (
	errTooLong     = fmt.Errorf("query: longer than the limit of %d bytes", MaxBytes)
	errTooDeep     = fmt.Errorf("query: nested deeper than the limit of %d levels", MaxDepth)
	errManyClauses = fmt.Errorf("query: more than the limit of %d clauses", MaxClauses)
	errManyTokens  = fmt.Errorf("query: more than the limit of %d tokens over all fields", MaxTokens)
)

// Validate checks every rule and limit that needs no index. An error names the
// place of the fault as a path of JSON keys.
func Validate(q Query) error {
	var used usage
	return used.check(q, 1)
}

// placeError is a fault at one place in a tree. The path grows as the error is
// returned through the levels, so that a sound tree never pays for it.
type placeError struct {
	path, cause string
}

func (e *placeError) Error() string {
	if e.path == "" {
		return "query: " + e.cause
	}
	return "query: " + e.path + ": " + e.cause
}

func faultAt(path, format string, args ...any) error {
	return &placeError{path, fmt.Sprintf(format, args...)}
}

// within puts step before the path of err, if err is about one place.
func within(step string, err error) error {
	if e, ok := errors.AsType[*placeError](err); ok {
		if e.path != "" && e.path[0] != '[' {
			step += "."
		}
		e.path = step + e.path
	}
	return err
}

// usage is how much of the limits a tree has taken so far.
type usage struct {
	bytes, clauses int
}

func (u *usage) add(bytes, clauses int) error {
	u.bytes += bytes
	u.clauses += clauses
	switch {
	case u.bytes > MaxBytes:
		return errTooLong
	case u.clauses > MaxClauses:
		return errManyClauses
	}
	return nil
}

func (u *usage) check(q Query, depth int) error {
	if depth > MaxDepth {
		return errTooDeep
	}
	switch q := q.(type) {
	case *Match:
		if q != nil {
			return within("match", u.checkMatch(q))
		}
	case *MultiMatch:
		if q != nil {
			return within("multi_match", u.checkMultiMatch(q))
		}
	case *Phrase:
		if q != nil {
			if q.Slop < 0 {
				return negative("match_phrase.slop", q.Slop)
			}
			return within("match_phrase", u.checkLeaf(q.Text, q.Column, q.Boost))
		}
	case *Boolean:
		if q != nil {
			return within("boolean", u.checkBoolean(q, depth))
		}
	case *Boost:
		if q != nil {
			return within("boost", u.checkBoost(q, depth))
		}
	case *Prefix:
		if q != nil {
			return within("prefix", u.checkLeaf(q.Text, q.Column, q.Boost))
		}
	case *Wildcard:
		if q != nil {
			if backslashes := len(q.Text) - len(strings.TrimRight(q.Text, `\`)); backslashes%2 == 1 {
				return faultAt("wildcard.query", `ends in a \ that escapes nothing`)
			}
			return within("wildcard", u.checkLeaf(q.Text, q.Column, q.Boost))
		}
	case *MatchAll:
		if q != nil {
			return within("match_all", u.checkLeaf("", "", q.Boost))
		}
	}
	return faultAt("", "a query is missing")
}

func (u *usage) checkLeaf(text, column string, boost float32) error {
	if !validBoost(boost) {
		return badBoost("boost", boost)
	}
	return u.add(len(text)+len(column), 0)
}

func (u *usage) checkMatch(q *Match) error {
	switch {
	case q.Operator != Or && q.Operator != And:
		return faultAt("operator", "must be Or or And, not %d", q.Operator)
	case q.Fuzziness < Auto || q.Fuzziness > 2:
		return badFuzziness("fuzziness", int(q.Fuzziness))
	case q.MaxExpansions < 0:
		return negative("max_expansions", q.MaxExpansions)
	case q.PrefixLength < 0:
		return negative("prefix_length", q.PrefixLength)
	case q.MinimumShouldMatch < 0:
		return negative("minimum_should_match", q.MinimumShouldMatch)
	}
	return u.checkLeaf(q.Text, q.Column, q.Boost)
}

func (u *usage) checkMultiMatch(q *MultiMatch) error {
	if len(q.Columns) == 0 {
		return faultAt("columns", "must name a column")
	}
	if len(q.Boosts) != 0 && len(q.Boosts) != len(q.Columns) {
		return faultAt("boosts", "has %d boosts for %d columns", len(q.Boosts), len(q.Columns))
	}
	for i, column := range q.Columns {
		if column == "" {
			return faultAt(indexed("columns", i), "must not be empty")
		}
		if len(q.Boosts) != 0 && !validBoost(q.Boosts[i]) {
			return badBoost(indexed("boosts", i), q.Boosts[i])
		}
		if err := u.add(len(column), 1); err != nil {
			return err
		}
	}
	first := q.Column(0)
	first.Column = ""
	return u.checkMatch(&first)
}

func (u *usage) checkBoolean(q *Boolean, depth int) error {
	if len(q.Must)+len(q.Should) == 0 {
		return faultAt("", "needs a must or should clause; for all rows but some, put match_all in must")
	}
	if q.MinimumShouldMatch < 0 {
		return negative("minimum_should_match", q.MinimumShouldMatch)
	}
	if err := u.checkClauses("must", q.Must, depth); err != nil {
		return err
	}
	if err := u.checkClauses("should", q.Should, depth); err != nil {
		return err
	}
	return u.checkClauses("must_not", q.MustNot, depth)
}

func (u *usage) checkClauses(key string, clauses []Query, depth int) error {
	if err := u.add(0, len(clauses)); err != nil {
		return err
	}
	for i, clause := range clauses {
		if err := u.check(clause, depth+1); err != nil {
			return within(indexed(key, i), err)
		}
	}
	return nil
}

func (u *usage) checkBoost(q *Boost, depth int) error {
	if b := q.NegativeBoost; b != nil && !(*b >= 0 && *b <= 1) {
		return faultAt("negative_boost", "must be from 0 to 1, not %v", *b)
	}
	if err := u.add(0, 2); err != nil {
		return err
	}
	if err := u.check(q.Positive, depth+1); err != nil {
		return within("positive", err)
	}
	return within("negative", u.check(q.Negative, depth+1))
}

// validBoost allows zero, which stands for 1.
func validBoost(boost float32) bool {
	return boost >= 0 && boost <= math.MaxFloat32
}

func badBoost(path string, boost float32) error {
	return faultAt(path, "must be finite and above 0, not %v", boost)
}

func badFuzziness(path string, edits int) error {
	return faultAt(path, `must be 0, 1, 2 or "auto", not %d`, edits)
}

func negative(path string, n int) error {
	return faultAt(path, "must be 0 or more, not %d", n)
}

func indexed(key string, i int) string {
	return fmt.Sprintf("%s[%d]", key, i)
}
