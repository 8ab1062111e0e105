// Package predicate parses the filters of rows, and binds them to the types of their columns.
//
// A Tree is a filter as it was written. Bind checks it against the columns' types and gives a
// Filter: ANDs and ORs over Conditions, each of which is a set of Values of one column. NOT and
// SQL's third truth value are gone by then, so a row either meets a Condition or does not.
//
// None of these changes once it is made, so all are safe for concurrent use.
package predicate

import (
	"fmt"
	"strings"
)

// A Tree is a test of a row, as in SQL's WHERE clause. The zero Tree passes all rows.
// A scalar.Predicate converts to one.
type Tree struct {
	op     Operator
	column string
	values []literal
	parts  []Tree
	cost   cost
}

// An Operator is what a node of a Tree does, as SQL spells it.
type Operator string

// The operators of Test.
const (
	Equal          Operator = "="
	NotEqual       Operator = "<>"
	Less           Operator = "<"
	LessOrEqual    Operator = "<="
	Greater        Operator = ">"
	GreaterOrEqual Operator = ">="
	Between        Operator = "BETWEEN"
	In             Operator = "IN"
	IsNull         Operator = "IS NULL"
	Like           Operator = "LIKE"
	Match          Operator = "MATCH"

	and Operator = ""
	or  Operator = "OR"
	not Operator = "NOT"
)

// The limits of a Tree. A clause is one test of a column, however many values it lists.
const (
	maxBytes   = 1 << 20
	maxLevels  = 64
	maxClauses = 1 << 16
)

var (
	errTooLong     = fmt.Errorf("the filter is longer than the limit of %d MiB", maxBytes>>20)
	errTooDeep     = fmt.Errorf("the filter is nested deeper than the limit of %d levels", maxLevels)
	errManyClauses = fmt.Errorf("the filter has more than the limit of %d clauses", maxClauses)
)

// A cost is what a Tree takes of the limits. It is kept as the tree grows, since one that
// shares its parts can be too large to walk.
type cost struct {
	bytes   int // of its shortest spelling, roughly
	below   int // levels under the root
	clauses int
}

func (t *Tree) checkLimits() error {
	switch {
	case t.cost.below >= maxLevels:
		return errTooDeep
	case t.cost.clauses > maxClauses:
		return errManyClauses
	case t.cost.bytes > maxBytes:
		return errTooLong
	}
	return nil
}

// Test returns a test of a column. It takes two values for Between, any number for In, none
// for IsNull, and otherwise one.
func Test[T any](op Operator, column string, values ...T) Tree {
	literals := make([]literal, len(values))
	for i, v := range values {
		literals[i] = literalOf(v)
	}
	return test(op, column, literals...)
}

func test(op Operator, column string, values ...literal) Tree {
	if op == In && len(values) == 0 {
		return Or()
	}
	t := Tree{op: op, column: column, values: values, cost: cost{bytes: len(column), clauses: 1}}
	for i := range values {
		t.cost.bytes += 1 + values[i].size()
	}
	return t
}

// Not is true where t is false. Where t is unknown, because of a null, so is Not.
func Not(t Tree) Tree {
	return Tree{op: not, parts: []Tree{t}, cost: cost{t.cost.bytes + len(not), t.cost.below + 1, t.cost.clauses}}
}

// And is true where all of its parts are. It keeps the slice.
func And(parts ...Tree) Tree { return join(and, parts) }

// Or is true where any of its parts is. It keeps the slice.
func Or(parts ...Tree) Tree { return join(or, parts) }

func join(op Operator, parts []Tree) Tree {
	if len(parts) == 1 {
		return parts[0]
	}
	t := Tree{op: op, parts: parts}
	for _, part := range parts {
		if !t.continues(&part) {
			part.cost.below++
		}
		t.cost = cost{
			bytes:   min(t.cost.bytes+part.cost.bytes, maxBytes+1),
			below:   max(t.cost.below, part.cost.below),
			clauses: min(t.cost.clauses+max(part.cost.clauses, 1), maxClauses+1),
		}
	}
	return t
}

// continues reports whether a part is an AND within an AND, or an OR within an OR. That is no
// new level, so a loop can add one test after another.
func (t *Tree) continues(part *Tree) bool { return part.op == t.op && len(part.parts) > 1 }

// String returns the text form, from which Restore makes a tree of the same meaning.
func (t Tree) String() string {
	var b strings.Builder
	t.write(&b)
	return b.String()
}

func (t *Tree) write(b *strings.Builder) {
	switch column := quoteName(t.column); t.op {
	case and:
		t.writeParts(b, " AND ", "TRUE")
	case or:
		t.writeParts(b, " OR ", "FALSE")
	case not:
		b.WriteString("NOT ")
		t.writeParts(b, "", "")
	case IsNull:
		fmt.Fprintf(b, "%s IS NULL", column)
	case Between:
		fmt.Fprintf(b, "%s BETWEEN %s AND %s", column, t.values[0], t.values[1])
	case Match:
		fmt.Fprintf(b, "MATCH(%s, %s)", column, t.values[0])
	case In:
		fmt.Fprintf(b, "%s IN (%s", column, t.values[0])
		for _, v := range t.values[1:] {
			b.WriteString(", " + v.String())
		}
		b.WriteString(")")
	default:
		fmt.Fprintf(b, "%s %s %s", column, t.op, t.values[0])
	}
}

func (t *Tree) writeParts(b *strings.Builder, separator, empty string) {
	if len(t.parts) == 0 {
		b.WriteString(empty)
	}
	for i := range t.parts {
		if i > 0 {
			b.WriteString(separator)
		}
		if part := &t.parts[i]; len(part.parts) > 1 && !t.continues(part) {
			b.WriteString("(")
			part.write(b)
			b.WriteString(")")
		} else {
			part.write(b)
		}
	}
}

func quote(s, mark string) string { return mark + strings.ReplaceAll(s, mark, mark+mark) + mark }

func quoteName(name string) string {
	if name == "" || wordLength(name) < len(name) || isReserved(name) {
		return quote(name, "`")
	}
	return name
}
