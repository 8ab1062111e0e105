package tablefile

import (
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tarn/tarn/internal/parquettext"
	"github.com/tarn/tarn/internal/predicate"
)

// A storedForm is a usual way to store a type, from which a filter's value comes directly.
type storedForm int

const (
	otherForm storedForm = iota // which goes through text
	int32Form
	int64Form
	booleanForm
	floatForm
	doubleForm
	textForm
	timestampForm
)

// A scalarReader makes the values that filters compare and indexes hold.
type scalarReader struct {
	typ    predicate.Type
	form   storedForm
	toTime func(int64) time.Time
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
		r.form = int32Form
	case whole && kind == parquet.Int64:
		r.form = int64Form
	case s.Is("BOOLEAN") && kind == parquet.Boolean:
		r.form = booleanForm
	case s.Is("FLOAT", "DOUBLE") && kind == parquet.Float:
		r.form = floatForm
	case s.Is("DOUBLE") && kind == parquet.Double:
		r.form = doubleForm
	case s.IsText() && written.IsText() && !s.Resizes(written) && kind == parquet.ByteArray:
		r.form = textForm
	case s.Is("TIMESTAMP", "TIMESTAMP_LTZ") && kind == parquet.Int64 && timestamp != nil:
		r.form, r.toTime = timestampForm, parquettext.SinceEpoch(timestamp.Unit)
	}
	return r
}

// Scalars gives the values of some rows as filters compare them. A row's position is its id less
// an offset. After an error, done is the index of the row that it is about.
func (c *Cursor) Scalars(values []predicate.Value, ids []uint64, offset int64) (done int, err error) {
	if clear(values[:len(ids)]); c == nil {
		return len(ids), nil
	}
	if c.constant != nil {
		for i := range ids {
			values[i] = c.constant.Scalar
		}
		return len(ids), nil
	}
	for i, id := range ids {
		if c.scalar.form == otherForm {
			values[i], err = c.parseCell(int64(id) - offset)
		} else {
			var stored []parquet.Value
			if stored, err = c.leaves[0].Row(int64(id) - offset); err == nil && !stored[0].IsNull() {
				c.scalar.convert(&values[i], &stored[0])
			}
		}
		if err != nil {
			return i, err
		}
	}
	return len(ids), nil
}

func (c *Cursor) parseCell(position int64) (predicate.Value, error) {
	cell, err := c.Cell(position)
	if err != nil || cell.Null {
		return predicate.Value{}, err
	}
	return c.scalar.typ.Parse(cell.Text)
}

// convert sets only the fields that a form has, since copying whole values would take most of
// a filter's time. So v must be null.
func (r *scalarReader) convert(v *predicate.Value, stored *parquet.Value) {
	switch v.Valid = true; r.form {
	case int32Form:
		v.High = predicate.Int(int64(stored.Int32())).High
	case int64Form:
		v.High = predicate.Int(stored.Int64()).High
	case booleanForm:
		v.High = predicate.Int(int64(stored.Byte())).High
	case floatForm:
		v.High = predicate.Float(float64(stored.Float())).High
	case doubleForm:
		v.High = predicate.Float(stored.Double()).High
	case timestampForm:
		at := r.toTime(stored.Int64())
		*v = predicate.Instant(at.UnixMilli(), int64(at.Nanosecond()%1e6))
	default:
		v.Text = string(stored.ByteArray())
		v.High = predicate.FirstWord(v.Text)
	}
}
