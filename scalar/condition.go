package scalar

import (
	"errors"
	"iter"
	"regexp"
	"slices"
	"sort"
	"strings"
)

// A Condition is a set of values of one column, which may include null.
type Condition struct {
	Column string
	Type   Type
	// Query, if not nil, makes this a MATCH, which is the caller's to evaluate. The rows
	// that meet it are those that the query finds or, if Negated, all the others.
	Query   *string
	Negated bool

	nulls   bool
	edges   edges
	pattern *regexp.Regexp // which values within the edges must fit too or, if Negated, not fit
}

// Holds reports whether a value meets the condition.
func (c *Condition) Holds(v Value) bool {
	if !v.valid {
		return c.nulls
	}
	return c.edges.upTo(v)%2 == 1 && (c.pattern == nil || c.pattern.MatchString(v.text) != c.Negated)
}

// Empty reports whether nothing can meet the condition, not even null.
func (c *Condition) Empty() bool { return c.Query == nil && !c.nulls && len(c.edges) == 0 }

// MayHold is false only if no value within some bounds meets the condition.
func (c *Condition) MayHold(b Bounds) bool {
	if b.HasNulls && c.nulls || c.Query != nil {
		return true
	}
	below := c.edges.upTo(b.Min)
	return b.Min.valid && (below%2 == 1 || c.edges.upTo(b.Max) > below)
}

// sorted is some rising values.
type sorted interface {
	len() int
	value(i int) Value
	// seek returns the place of the first value at or above v, which is not before from.
	seek(from int, v Value) int
}

type valueList []Value

func (l valueList) len() int          { return len(l) }
func (l valueList) value(i int) Value { return l[i] }

func (l valueList) seek(from int, v Value) int {
	to := len(l)
	for from < to {
		middle := int(uint(from+to) / 2)
		if at := &l[middle]; at.high < v.high || at.high == v.high && compare(*at, v) < 0 {
			from = middle + 1
		} else {
			to = middle
		}
	}
	return from
}

// runs yields the runs of some values that meet the condition. None of them is below floor.
func (c *Condition) runs(values sorted, floor Value, yield func(from, to int)) {
	n := values.len()
	for edge, to := c.edges.upTo(floor)&^1, 0; edge < len(c.edges) && to < n; edge += 2 {
		from := values.seek(to, c.edges[edge])
		if to = n; edge+1 < len(c.edges) {
			to = values.seek(from, c.edges[edge+1])
		}
		if c.pattern == nil && from < to {
			yield(from, to)
		}
		for i := from; c.pattern != nil && i < to; i++ {
			if c.Holds(values.value(i)) {
				yield(i, i+1)
			}
		}
	}
}

// blocks yields the runs of n sorted blocks that may hold values which meet the condition.
// No value of block i is above limits[i], or below the limit before. The last may have none.
func (c *Condition) blocks(n int, limits valueList) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for edge, done := 0, 0; edge < len(c.edges) && done < n; edge += 2 {
			from := limits.seek(0, c.edges[edge])
			to := n
			if edge+1 < len(c.edges) {
				to = min(limits.seek(from, c.edges[edge+1])+1, n)
			}
			if from = max(from, done); from < to && !yield(from, to) {
				return
			}
			done = max(done, to)
		}
	}
}

// edges is a set of values, as the rising points at which it starts and stops in turn.
// A value is in it if an odd number of them are at or below the value.
type edges []Value

// everything starts at the zero Value, which is at or below all others.
var everything = edges{{}}

func (e edges) upTo(v Value) int {
	return sort.Search(len(e), func(i int) bool { return compare(e[i], v) > 0 })
}

func (e edges) complement() edges {
	if len(e) > 0 && compare(e[0], Value{}) == 0 {
		return e[1:]
	}
	return slices.Concat(everything, e)
}

// overlap returns the values that are in at least so many of some sets.
func overlap(sets []edges, least int) (result edges) {
	if len(sets) == 1 {
		return sets[0]
	}
	type step struct {
		at Value
		by int
	}
	steps := make([]step, 0, 2*len(sets))
	for _, set := range sets {
		for i, at := range set {
			steps = append(steps, step{at, 1 - i%2*2})
		}
	}
	slices.SortFunc(steps, func(a, b step) int { return compare(a.at, b.at) })
	depth := 0
	for i, s := range steps {
		depth += s.by
		if (i+1 == len(steps) || compare(steps[i+1].at, s.at) > 0) && (depth >= least) != (len(result)%2 == 1) {
			result = append(result, s.at)
		}
	}
	return result
}

// compileLike returns the values that start as a pattern does and, unless that is all that
// the pattern asks, an expression for it.
func compileLike(pattern string) (edges, *regexp.Regexp, error) {
	var prefix, rest strings.Builder
	escaped := false
	for _, r := range pattern {
		switch {
		case !escaped && r == '\\':
			escaped = true
			continue
		case !escaped && r == '%':
			rest.WriteString(".*")
		case !escaped && r == '_':
			rest.WriteString(".")
		case rest.Len() == 0:
			prefix.WriteRune(r)
		default:
			rest.WriteString(regexp.QuoteMeta(string(r)))
		}
		escaped = false
	}
	if escaped {
		return nil, nil, errors.New(`the pattern ends in a backslash; write \\ for one`)
	}
	start := Text(prefix.String())
	if rest.Len() == 0 {
		return edges{start, start.next()}, nil, nil
	}
	within := everything
	if end := []byte(start.text); len(end) > 0 {
		end[len(end)-1]++ // UTF-8 has no byte 0xff
		within = edges{start, Text(string(end))}
	}
	if rest.String() == ".*" {
		return within, nil, nil
	}
	expression, err := regexp.Compile(`(?s)\A` + regexp.QuoteMeta(start.text) + rest.String() + `\z`)
	return within, expression, err
}
