package scalar

import (
	"fmt"
	"strings"
)

// A Type is the type of a column.
type Type struct {
	name             string
	class            class
	size             int // in bytes, if all values have the same
	precision, scale int
	zoned            bool
}

type class uint8

const (
	opaque class = iota // only IS NULL applies
	boolean
	integer
	float
	decimal
	text
	date
	timestamp
)

// The highest precisions that Paimon keeps in 64 bits.
const (
	narrowDecimal   = 18
	narrowTimestamp = 3
)

// TypeOf returns the type that SQL calls name, such as BIGINT, DECIMAL(10, 2) or TIMESTAMP(3).
// Any other than a boolean, number, string, date or timestamp can be tested only for nulls.
func TypeOf(name string) Type {
	name = strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(name)), " NOT NULL")
	end := strings.IndexAny(name+" ", "( ")
	t := Type{name: name}
	switch name[:end] {
	case "BOOLEAN":
		t.class, t.size = boolean, 1
	case "TINYINT":
		t.class, t.size = integer, 1
	case "SMALLINT":
		t.class, t.size = integer, 2
	case "INT", "INTEGER":
		t.class, t.size = integer, 4
	case "BIGINT":
		t.class, t.size = integer, 8
	case "FLOAT":
		t.class, t.size = float, 4
	case "DOUBLE":
		t.class, t.size = float, 8
	case "DATE":
		t.class, t.size = date, 4
	case "STRING", "VARCHAR", "CHAR":
		t.class = text
	case "DECIMAL":
		t.class, t.precision = decimal, 10
		_, _ = fmt.Sscanf(name[end:], "(%d,%d", &t.precision, &t.scale) // either may be absent
		if t.precision <= narrowDecimal {
			t.size = 8
		}
		if t.scale < 0 || t.scale > t.precision || t.precision > 38 {
			t.class = opaque
		}
	case "TIMESTAMP", "TIMESTAMP_LTZ":
		t.class, t.precision = timestamp, 6
		t.zoned = name[:end] == "TIMESTAMP_LTZ" || strings.HasSuffix(name, "LOCAL TIME ZONE")
		_, _ = fmt.Sscanf(name[end:], "(%d", &t.precision) // it may be absent
		if t.precision <= narrowTimestamp {
			t.size = 8
		}
		if t.precision < 0 || t.precision > 9 {
			t.class = opaque
		}
	}
	return t
}

// String returns the type's name.
func (t Type) String() string { return t.name }

func (t Type) isWideDecimal() bool { return t.class == decimal && t.size == 0 }
