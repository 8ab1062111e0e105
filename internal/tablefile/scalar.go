package tablefile

import (
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tarn/tarn/internal/parquettext"
	"github.com/tarn/tarn/internal/predicate"
)

// A scalarReader makes the values that filters compare and indexes hold.
type scalarReader struct {
	typ predicate.Type
	// convert is a short cut, for the usual ways to store each type. Others go through text.
	convert func(parquet.Value) predicate.Value
}

// Scalar returns a value as filters compare it.
func (c *Cursor) Scalar(position int64) (predicate.Value, error) {
	if c == nil {
		return predicate.Value{}, nil
	}
	if c.scalar.convert == nil {
		cell, err := c.Cell(position)
		if err != nil || cell.Null {
			return predicate.Value{}, err
		}
		return c.scalar.typ.Parse(cell.Text)
	}
	values, err := c.leaves[0].Row(position)
	if err != nil || values[0].IsNull() {
		return predicate.Value{}, err
	}
	return c.scalar.convert(values[0]), nil
}

func newScalarReader(s *shape, written *Type) scalarReader {
	r := scalarReader{typ: predicate.TypeOf(s.Name)}
	if !s.node.Leaf() {
		return r
	}
	kind, logical := s.node.Type().Kind(), parquettext.LogicalType(s.node.Type())
	decimal, _ := logical.(*format.DecimalType)
	timestamp, _ := logical.(*format.TimestampType)
	whole := integerBits[s.Kind] > 0 || s.Is("DATE") || s.Is("DECIMAL") && s.Precision <= narrowDecimal && decimal != nil && int(decimal.Scale) == s.Scale
	switch {
	case whole && kind == parquet.Int32:
		r.convert = func(v parquet.Value) predicate.Value { return predicate.Int(int64(v.Int32())) }
	case whole && kind == parquet.Int64:
		r.convert = func(v parquet.Value) predicate.Value { return predicate.Int(v.Int64()) }
	case s.Is("BOOLEAN") && kind == parquet.Boolean:
		r.convert = func(v parquet.Value) predicate.Value { return predicate.Int(int64(v.Byte())) }
	case s.Is("FLOAT", "DOUBLE") && kind == parquet.Float:
		r.convert = func(v parquet.Value) predicate.Value { return predicate.Float(float64(v.Float())) }
	case s.Is("DOUBLE") && kind == parquet.Double:
		r.convert = func(v parquet.Value) predicate.Value { return predicate.Float(v.Double()) }
	case s.IsText() && written.IsText() && kind == parquet.ByteArray:
		r.convert = func(v parquet.Value) predicate.Value { return predicate.Text(string(v.ByteArray())) }
	case s.Is("TIMESTAMP", "TIMESTAMP_LTZ") && kind == parquet.Int64 && timestamp != nil:
		toTime := parquettext.SinceEpoch(timestamp.Unit)
		r.convert = func(v parquet.Value) predicate.Value {
			at := toTime(v.Int64())
			return predicate.Instant(at.UnixMilli(), int64(at.Nanosecond()%1e6))
		}
	}
	return r
}

// Scalar returns a field as filters compare it, unless it is null, empty, or of a type that
// a BinaryRow does not give.
func (r BinaryRow) Scalar(i int, t *Type) (v predicate.Value, known bool) {
	text, _, err := r.text(i, t)
	if typ := predicate.TypeOf(t.Name); err == nil {
		v, err = typ.Parse(text)
	}
	return v, err == nil && text != ""
}
