package scalar

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A Predicate is a test of a row, as in SQL's WHERE clause. The zero Predicate passes all rows.
//
// A value in one is nil, a bool, an integer, a float, a string, a Number or a time.Time, which
// is taken in UTC. Bind refuses any other, and any that does not fit its column.
type Predicate struct {
	op     operator
	column string
	values []literal
	parts  []Predicate
}

// A Number is a decimal number in full, such as "19.99".
type Number string

type operator string

const (
	opAnd            operator = ""
	opOr             operator = "OR"
	opNot            operator = "NOT"
	opEqual          operator = "="
	opNotEqual       operator = "<>"
	opLess           operator = "<"
	opLessOrEqual    operator = "<="
	opGreater        operator = ">"
	opGreaterOrEqual operator = ">="
	opIn             operator = "IN"
	opIsNull         operator = "IS NULL"
	opLike           operator = "LIKE"
	opMatch          operator = "MATCH"
)

func test(op operator, column string, values ...any) Predicate {
	p := Predicate{op: op, column: column}
	for _, v := range values {
		p.values = append(p.values, literalOf(v))
	}
	return p
}

// Equal is column = value.
func Equal(column string, value any) Predicate { return test(opEqual, column, value) }

// NotEqual is column <> value.
func NotEqual(column string, value any) Predicate { return test(opNotEqual, column, value) }

// Less is column < value.
func Less(column string, value any) Predicate { return test(opLess, column, value) }

// LessOrEqual is column <= value.
func LessOrEqual(column string, value any) Predicate { return test(opLessOrEqual, column, value) }

// Greater is column > value.
func Greater(column string, value any) Predicate { return test(opGreater, column, value) }

// GreaterOrEqual is column >= value.
func GreaterOrEqual(column string, value any) Predicate { return test(opGreaterOrEqual, column, value) }

// Between is column BETWEEN low AND high, which includes both.
func Between(column string, low, high any) Predicate {
	return And(GreaterOrEqual(column, low), LessOrEqual(column, high))
}

// In is column IN (values).
func In(column string, values ...any) Predicate {
	if len(values) == 0 {
		return Or()
	}
	return test(opIn, column, values...)
}

// IsNull is column IS NULL.
func IsNull(column string) Predicate { return test(opIsNull, column) }

// Like is column LIKE pattern, in which % is any text, _ is any character, and a backslash
// makes the next character plain.
func Like(column, pattern string) Predicate { return test(opLike, column, pattern) }

// Match is a full-text query of a column. This package only carries it; see Condition.Query.
func Match(column, query string) Predicate { return test(opMatch, column, query) }

// Not is true where p is false. Where p is unknown, because of a null, so is Not.
func Not(p Predicate) Predicate { return Predicate{op: opNot, parts: []Predicate{p}} }

// And is true where all of its parts are.
func And(parts ...Predicate) Predicate { return join(opAnd, parts) }

// Or is true where any of its parts is.
func Or(parts ...Predicate) Predicate { return join(opOr, parts) }

func join(op operator, parts []Predicate) Predicate {
	if len(parts) == 1 {
		return parts[0]
	}
	return Predicate{op: op, parts: parts}
}

// String returns the text form, from which Parse makes the same predicate.
func (p Predicate) String() string {
	var items []string
	for _, v := range p.values {
		items = append(items, v.String())
	}
	for _, part := range p.parts {
		if len(part.parts) > 1 {
			items = append(items, "("+part.String()+")")
		} else {
			items = append(items, part.String())
		}
	}
	switch column := quoteName(p.column); {
	case p.op == opAnd && len(items) == 0:
		return "TRUE"
	case p.op == opOr && len(items) == 0:
		return "FALSE"
	case p.op == opAnd:
		return strings.Join(items, " AND ")
	case p.op == opOr:
		return strings.Join(items, " OR ")
	case p.op == opNot:
		return "NOT " + items[0]
	case p.op == opIsNull:
		return column + " IS NULL"
	case p.op == opIn:
		return column + " IN (" + strings.Join(items, ", ") + ")"
	case p.op == opMatch:
		return "MATCH(" + column + ", " + items[0] + ")"
	default:
		return column + " " + string(p.op) + " " + items[0]
	}
}

func quote(s, mark string) string { return mark + strings.ReplaceAll(s, mark, mark+mark) + mark }

func quoteName(name string) string {
	if name == "" || wordLength(name) < len(name) || isReserved(name) {
		return quote(name, "`")
	}
	return name
}

// A literal is a value as it was written, so that no digit is lost before its type is known.
type literal struct {
	form form
	text string
}

type form uint8

const (
	formNull form = iota
	formBoolean
	formNumber
	formString
	formTime
	formOther // a Go value of no SQL type
)

func literalOf(value any) literal {
	switch v := value.(type) {
	case nil:
		return literal{formNull, "NULL"}
	case literal:
		return v
	case bool:
		return literal{formBoolean, strings.ToUpper(fmt.Sprint(v))}
	case int:
		return literal{formNumber, strconv.Itoa(v)}
	case int8, int16, int32, int64, uint, uint8, uint16, uint32, uint64, float32, float64, Number:
		s := fmt.Sprint(v)
		if s == "" || numberLength(s) < len(s) { // such as NaN
			return literal{formString, s}
		}
		return literal{formNumber, s}
	case string:
		return literal{formString, v}
	case time.Time:
		return literal{formTime, v.UTC().Format("2006-01-02 15:04:05.999999999")}
	}
	return literal{formOther, fmt.Sprintf("<%T>", value)}
}

func (l literal) String() string {
	switch l.form {
	case formString:
		return quote(l.text, "'")
	case formTime:
		return "TIMESTAMP " + quote(l.text, "'")
	}
	return l.text
}

// Value converts a Go value, of the sorts that a Predicate takes, to the type.
func (t Type) Value(value any) (Value, error) {
	l := literalOf(value)
	var suits bool
	switch l.form {
	case formNull:
		return Value{}, nil
	case formBoolean:
		suits = t.class == boolean
	case formNumber:
		suits = t.class == integer || t.class == float || t.class == decimal
	case formString: // NaN and the infinities have no other form
		suits = t.class == text || t.class == date || t.class == timestamp || t.class == float && numberLength(l.text) == 0
	case formTime:
		suits = t.class == date || t.class == timestamp
	}
	if v, fits := t.parse(l.text); suits && fits {
		return v, nil
	}
	return Value{}, fmt.Errorf("%.80s does not fit the type %s", l, t)
}
