package tablefile

import (
	"encoding/binary"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/tarn/tarn/internal/parquettext"
	"github.com/tarn/tarn/internal/predicate"
)

// A BinaryRow is Paimon's encoding of a tuple: the number of fields (big-endian int32), a
// header byte and a null bit for each field, padded to 8 bytes, then a little-endian slot
// of 8 bytes for each field, and last the values that do not fit in a slot.
type BinaryRow []byte

// narrowDecimal is the most digits of a DECIMAL that fits in 8 bytes.
const narrowDecimal = 18

// Fields returns the number of fields.
func (r BinaryRow) Fields() int {
	if len(r) < 4 {
		return 0
	}
	return int(binary.BigEndian.Uint32(r))
}

var errBinaryRow = errors.New("its value in a manifest is damaged")

// A Constant is one value, as rows show it and as filters compare it.
type Constant struct {
	Cell   Cell
	Scalar predicate.Value
}

// Field returns the i-th field, which has some type.
func (r BinaryRow) Field(i int, t *Type) (Constant, error) {
	fields, body := int64(r.Fields()), r[min(4, len(r)):]
	slots := (fields + 8 + 63) / 64 * 8
	if int64(i) >= fields || slots+8*fields > int64(len(body)) {
		return Constant{}, errBinaryRow
	}
	if body[1+i/8]>>(i%8)&1 == 1 {
		return Constant{Cell: Cell{Null: true}}, nil
	}
	slot := body[int(slots)+8*i:][:8]
	n := int64(binary.LittleEndian.Uint64(slot))
	high, low := uint64(n)>>32, uint64(uint32(n)) // for a value in the tail, its offset and length

	switch {
	case t.IsText() && slot[7] >= 0x80: // up to 7 bytes are in the slot
		return textConstant(string(slot[:slot[7]&7])), nil
	case t.IsText():
		if high+low > uint64(len(body)) {
			return Constant{}, errBinaryRow
		}
		return textConstant(string(body[high:][:low])), nil
	case t.Is("BOOLEAN"):
		return literalConstant(strconv.FormatBool(slot[0] != 0), int64(min(slot[0], 1))), nil
	case integerBits[t.Kind] > 0:
		unused := 64 - integerBits[t.Kind]
		n = n << unused >> unused
		return literalConstant(strconv.FormatInt(n, 10), n), nil
	case t.Is("DECIMAL") && t.Precision <= narrowDecimal:
		return literalConstant(parquettext.Decimal(parquet.Int64Value(n), int32(t.Scale)), n), nil
	case t.Is("DATE"):
		days := int64(int32(n))
		return Constant{Cell{Text: time.Unix(days*24*60*60, 0).UTC().Format(time.DateOnly)}, predicate.Int(days)}, nil
	case t.Is("TIMESTAMP"):
		at := predicate.Instant(n, 0)
		if t.Precision > 3 { // the milliseconds are in the tail, and the slot has the nanoseconds
			if high+8 > uint64(len(body)) {
				return Constant{}, errBinaryRow
			}
			at = predicate.Instant(int64(binary.LittleEndian.Uint64(body[high:])), int64(low))
		}
		return Constant{Cell{Text: timeOf(at).Format("2006-01-02T15:04:05.999999999")}, at}, nil
	}
	return Constant{}, Unsupportedf("Tarn does not read partitions of the type %s; read the table with Paimon", t.Name)
}

func textConstant(s string) Constant { return Constant{Cell{Text: s}, predicate.Text(s)} }

func literalConstant(text string, n int64) Constant {
	return Constant{Cell{Text: text, Literal: true}, predicate.Int(n)}
}

func timeOf(instant predicate.Value) time.Time {
	return time.UnixMilli(instant.Int()).Add(time.Duration(instant.Low)).UTC()
}

// names returns a value as SQL casts it to a string, or "" for a null. Where folders are by
// default named otherwise, it returns that name too.
func (c *Constant) names(t *Type) (text, legacy string) {
	switch {
	case c.Cell.Null:
	case t.Is("DATE"):
		legacy = strconv.FormatInt(c.Scalar.Int(), 10)
	case t.Is("TIMESTAMP"):
		return timestampNames(timeOf(c.Scalar), t.Precision)
	}
	return c.Cell.Text, legacy
}

// timestampNames writes a time as SQL does, and as Java's LocalDateTime does.
func timestampNames(at time.Time, precision int) (text, legacy string) {
	legacy = at.Format("2006-01-02T15:04:05.000000000")
	for range 3 {
		legacy = strings.TrimSuffix(legacy, "000")
	}
	legacy = strings.TrimSuffix(strings.TrimSuffix(legacy, ":00."), ".")
	text = at.Format(time.DateTime + ".000000000")
	for digits := 9; digits > max(precision, 0); digits-- {
		text = strings.TrimSuffix(text, "0")
	}
	return strings.TrimSuffix(text, "."), legacy
}
