// Package wheretest makes random values and predicates for tests, and evaluates the predicates
// by SQL's three truth values, with none of package scalar's logic.
package wheretest

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/tarn/tarn/scalar"
)

// Types has one of each sort of type that an index holds.
var Types = []string{
	"BOOLEAN", "TINYINT", "SMALLINT", "INT", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL(10, 2)", "DECIMAL(30, 2)",
	"STRING", "DATE", "TIMESTAMP(3)", "TIMESTAMP(6)", "TIMESTAMP(9)",
}

// Value returns one of a few hundred values of a type, its extremes among them, or nil.
func Value(r *rand.Rand, typeName string) any {
	if r.IntN(10) == 0 {
		return nil
	}
	n := int64(r.IntN(201) - 100)
	sometimes := func(usual any, rare ...any) any {
		if r.IntN(10) == 0 {
			return rare[r.IntN(len(rare))]
		}
		return usual
	}
	switch typeName {
	case "BOOLEAN":
		return n > 0
	case "TINYINT":
		return sometimes(n, int64(math.MinInt8), int64(math.MaxInt8))
	case "SMALLINT":
		return n * 300
	case "INT":
		return sometimes(n*77, int64(math.MinInt32), int64(math.MaxInt32))
	case "BIGINT":
		return sometimes(n+1<<53, int64(math.MinInt64), int64(math.MaxInt64), int64(0))
	case "FLOAT", "DOUBLE":
		return sometimes(float64(n)/4, math.Inf(1), math.Inf(-1), math.NaN(), math.Copysign(0, -1))
	case "DECIMAL(10, 2)":
		return scalar.Number(fmt.Sprintf("%d.25", n))
	case "DECIMAL(30, 2)":
		return scalar.Number(fmt.Sprintf("%d%s.28", n/4, strings.Repeat("0", r.IntN(3)*12)))
	case "DATE":
		return time.Unix(n*400*24*60*60, 0).UTC()
	case "TIMESTAMP(3)":
		return time.UnixMilli(n * 123456789).UTC()
	case "TIMESTAMP(6)":
		return time.UnixMicro(n * 301).UTC()
	case "TIMESTAMP(9)":
		return time.Unix(0, n*30001).UTC()
	}
	return words(r, "a", "b", "é", "湖", "%", "'", "long prefix ")
}

func words(r *rand.Rand, parts ...string) (s string) {
	for range r.IntN(4) {
		s += parts[r.IntN(len(parts))]
	}
	return s
}

// Compare orders two values of one type. NaN is the highest float.
func Compare(a, b any) int {
	switch a := a.(type) {
	case int64:
		return cmp.Compare(a, b.(int64))
	case float64:
		return -cmp.Compare(-a, -b.(float64))
	case time.Time:
		return a.Compare(b.(time.Time))
	case scalar.Number:
		x, _ := new(big.Rat).SetString(string(a))
		y, _ := new(big.Rat).SetString(string(b.(scalar.Number)))
		return x.Cmp(y)
	}
	return strings.Compare(fmt.Sprint(a), fmt.Sprint(b))
}

// A Truth is ordered so that AND is the minimum, OR the maximum and NOT the negation.
type Truth int

// The truth values.
const (
	False Truth = iota - 1
	Unknown
	True
)

func truthOf(b bool) Truth {
	if b {
		return True
	}
	return False
}

// A Column has a name and one of Types.
type Column struct{ Name, Type string }

// An Oracle evaluates a predicate for a row, which has a value for each column.
type Oracle func(row []any) Truth

// Predicate returns a predicate of up to some depth, and its oracle.
func Predicate(r *rand.Rand, columns []Column, depth int) (scalar.Predicate, Oracle) {
	if depth == 0 || r.IntN(4) == 0 {
		at := r.IntN(len(columns))
		p, oracle := leaf(r, columns[at])
		return p, func(row []any) Truth { return oracle(row[at]) }
	}
	p, first := Predicate(r, columns, depth-1)
	q, second := Predicate(r, columns, depth-1)
	switch r.IntN(3) {
	case 0:
		return scalar.Not(p), func(row []any) Truth { return -first(row) }
	case 1:
		return scalar.And(p, q), func(row []any) Truth { return min(first(row), second(row)) }
	}
	return scalar.Or(p, q), func(row []any) Truth { return max(first(row), second(row)) }
}

func leaf(r *rand.Rand, c Column) (scalar.Predicate, func(any) Truth) {
	is := func(v any, orders string, other any) Truth {
		if v == nil || other == nil {
			return Unknown
		}
		return truthOf(strings.Contains(orders, "<=>"[Compare(v, other)+1:][:1]))
	}
	x, y, z := Value(r, c.Type), Value(r, c.Type), Value(r, c.Type)
	switch choice := r.IntN(12); {
	case choice == 0:
		return scalar.IsNull(c.Name), func(v any) Truth { return truthOf(v == nil) }
	case choice == 1:
		return scalar.Between(c.Name, x, y), func(v any) Truth { return min(is(v, ">=", x), is(v, "<=", y)) }
	case choice == 2:
		return scalar.In(c.Name, x, y, z), func(v any) Truth { return max(is(v, "=", x), is(v, "=", y), is(v, "=", z)) }
	case choice < 6 && c.Type == "STRING":
		pattern := words(r, "a", "é", "%", "%", "_", `\%`, "long prefix ")
		return scalar.Like(c.Name, pattern), func(v any) Truth {
			if v == nil {
				return Unknown
			}
			return truthOf(like([]rune(v.(string)), []rune(pattern)))
		}
	}
	op := r.IntN(6)
	build := []func(string, any) scalar.Predicate{scalar.Equal, scalar.NotEqual, scalar.Less, scalar.LessOrEqual, scalar.Greater, scalar.GreaterOrEqual}
	return build[op](c.Name, x), func(v any) Truth { return is(v, []string{"=", "<>", "<", "<=", ">", ">="}[op], x) }
}

func like(s, pattern []rune) bool {
	switch {
	case len(pattern) == 0:
		return len(s) == 0
	case pattern[0] == '%':
		return like(s, pattern[1:]) || len(s) > 0 && like(s[1:], pattern)
	case len(s) == 0:
		return false
	case pattern[0] == '\\':
		return s[0] == pattern[1] && like(s[1:], pattern[2:])
	}
	return (pattern[0] == '_' || pattern[0] == s[0]) && like(s[1:], pattern[1:])
}
