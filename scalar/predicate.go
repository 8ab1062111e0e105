package scalar

import "github.com/tarn/tarn/internal/predicate"

// A Predicate is a test of a row, as in SQL's WHERE clause. The zero Predicate passes all rows.
//
// A value in one is nil, a bool, an integer, a float, a string, a [Number] or a time.Time, which
// is taken in UTC. Any other value, one that does not fit its column, and a predicate of over
// 1 MiB, 64 levels or 65,536 clauses are errors where the predicate is used.
type Predicate predicate.Tree

// A Number is a string that holds a decimal number in full, such as Number("19.99").
type Number = predicate.Number

// Parse reads a predicate in the syntax of SQL's WHERE clause. An error names the place.
func Parse(where string) (Predicate, error) {
	tree, err := predicate.Parse(where)
	return Predicate(tree), err
}

// String returns the predicate in the syntax that [Parse] reads.
func (p Predicate) String() string { return predicate.Tree(p).String() }

func test(op predicate.Operator, column string, values ...any) Predicate {
	return Predicate(predicate.Test(op, column, values...))
}

// Equal is column = value.
func Equal(column string, value any) Predicate { return test(predicate.Equal, column, value) }

// NotEqual is column <> value.
func NotEqual(column string, value any) Predicate { return test(predicate.NotEqual, column, value) }

// Less is column < value.
func Less(column string, value any) Predicate { return test(predicate.Less, column, value) }

// LessOrEqual is column <= value.
func LessOrEqual(column string, value any) Predicate {
	return test(predicate.LessOrEqual, column, value)
}

// Greater is column > value.
func Greater(column string, value any) Predicate { return test(predicate.Greater, column, value) }

// GreaterOrEqual is column >= value.
func GreaterOrEqual(column string, value any) Predicate {
	return test(predicate.GreaterOrEqual, column, value)
}

// Between is column BETWEEN low AND high, which includes both.
func Between(column string, low, high any) Predicate {
	return test(predicate.Between, column, low, high)
}

// In is column IN (values). With no values it passes no row.
func In[T any](column string, values ...T) Predicate {
	return Predicate(predicate.Test(predicate.In, column, values...))
}

// IsNull is column IS NULL.
func IsNull(column string) Predicate { return test(predicate.IsNull, column) }

// Like is column LIKE pattern, in which % is any text, _ is any character, and a backslash
// makes the next character plain.
func Like(column, pattern string) Predicate { return test(predicate.Like, column, pattern) }

// Match is a full-text query of a column. A table answers it, and a [Reader] does not.
func Match(column, query string) Predicate { return test(predicate.Match, column, query) }

// Not is true where p is false. Where p is unknown, because of a null, so is Not.
func Not(p Predicate) Predicate { return Predicate(predicate.Not(predicate.Tree(p))) }

// And is true where all of its parts are.
func And(parts ...Predicate) Predicate { return Predicate(predicate.And(trees(parts)...)) }

// Or is true where any of its parts is.
func Or(parts ...Predicate) Predicate { return Predicate(predicate.Or(trees(parts)...)) }

func trees(parts []Predicate) []predicate.Tree {
	all := make([]predicate.Tree, len(parts))
	for i, p := range parts {
		all[i] = predicate.Tree(p)
	}
	return all
}
