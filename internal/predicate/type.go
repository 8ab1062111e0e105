package predicate

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// A Type is the type of a column.
type Type struct {
	name             string
	Class            Class
	Size             int // in bytes, if all values have the same
	Precision, scale int
	zoned            bool
}

// A Class is the types whose values are written and compared alike.
type Class uint8

// The classes. Only IS NULL applies to an opaque type.
const (
	ClassOpaque Class = iota
	ClassBoolean
	ClassInteger
	ClassFloat
	ClassDecimal
	ClassText
	ClassDate
	ClassTimestamp
)

// The highest precisions that Paimon keeps in 64 bits.
const (
	narrowDecimal   = 18
	narrowTimestamp = 3
)

// types has each name's type, with the precision that it has unless it is given one.
var types = map[string]Type{
	"BOOLEAN":       {Class: ClassBoolean, Size: 1},
	"TINYINT":       {Class: ClassInteger, Size: 1},
	"SMALLINT":      {Class: ClassInteger, Size: 2},
	"INT":           {Class: ClassInteger, Size: 4},
	"INTEGER":       {Class: ClassInteger, Size: 4},
	"BIGINT":        {Class: ClassInteger, Size: 8},
	"FLOAT":         {Class: ClassFloat, Size: 4},
	"DOUBLE":        {Class: ClassFloat, Size: 8},
	"DECIMAL":       {Class: ClassDecimal, Precision: 10},
	"NUMERIC":       {Class: ClassDecimal, Precision: 10},
	"STRING":        {Class: ClassText},
	"VARCHAR":       {Class: ClassText},
	"CHAR":          {Class: ClassText},
	"DATE":          {Class: ClassDate, Size: 4},
	"TIMESTAMP":     {Class: ClassTimestamp, Precision: 6},
	"TIMESTAMP_LTZ": {Class: ClassTimestamp, Precision: 6, zoned: true},
}

var typeSyntax = regexp.MustCompile(`^(\w+)(?: PRECISION)?(?: ?\( ?(\d+) ?(?:, ?(\d+) ?)?\))?( WITH LOCAL TIME ZONE)?(?: WITHOUT TIME ZONE)?$`)

// TypeOf returns the type that SQL calls name, such as BIGINT, DECIMAL(10, 2) or TIMESTAMP(3).
// Any other than a boolean, number, string, date or timestamp is opaque.
func TypeOf(name string) Type {
	name = strings.TrimSuffix(strings.Join(strings.Fields(strings.ToUpper(name)), " "), " NOT NULL")
	parts := typeSyntax.FindStringSubmatch(name)
	if parts == nil {
		return Type{name: name}
	}
	t := types[parts[1]]
	t.name, t.zoned = name, t.zoned || parts[4] != ""
	// A number that is too large comes out as the largest.
	t.Precision, _ = strconv.Atoi(cmp.Or(parts[2], strconv.Itoa(t.Precision)))
	t.scale, _ = strconv.Atoi(cmp.Or(parts[3], "0"))
	switch {
	case t.Class == ClassDecimal && (t.scale > t.Precision || t.Precision > 38), t.Class == ClassTimestamp && t.Precision > 9:
		return Type{name: name}
	case t.Class == ClassDecimal && t.Precision <= narrowDecimal, t.Class == ClassTimestamp && t.Precision <= narrowTimestamp:
		t.Size = 8
	}
	return t
}

// String returns the type's name.
func (t Type) String() string { return t.name }
