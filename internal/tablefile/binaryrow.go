package tablefile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/tarn/tarn/internal/parquettext"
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

// text returns a field as SQL casts it to a string, or "" for a null. Where folders are by
// default named otherwise, it returns that name too.
func (r BinaryRow) text(i int, t *Type) (text, legacy string, err error) {
	fields, body := int64(r.Fields()), r[min(4, len(r)):]
	slots := (fields + 8 + 63) / 64 * 8
	if int64(i) >= fields || slots+8*fields > int64(len(body)) {
		return "", "", errBinaryRow
	}
	if body[1+i/8]>>(i%8)&1 == 1 {
		return "", "", nil
	}
	slot := body[int(slots)+8*i:][:8]
	n := int64(binary.LittleEndian.Uint64(slot))
	high, low := uint64(n)>>32, uint64(uint32(n)) // for a value in the tail, its offset and length

	switch {
	case t.IsText() && slot[7] >= 0x80: // up to 7 bytes are in the slot
		return string(slot[:slot[7]&7]), "", nil
	case t.IsText():
		if high+low > uint64(len(body)) {
			return "", "", errBinaryRow
		}
		return string(body[high:][:low]), "", nil
	case t.Is("BOOLEAN"):
		return strconv.FormatBool(slot[0] != 0), "", nil
	case integerBits[t.Kind] > 0:
		unused := 64 - integerBits[t.Kind]
		return strconv.FormatInt(n<<unused>>unused, 10), "", nil
	case t.Is("DECIMAL") && t.Precision <= narrowDecimal:
		return parquettext.Decimal(parquet.Int64Value(n), int32(t.Scale)), "", nil
	case t.Is("DATE"):
		return time.Unix(0, 0).UTC().AddDate(0, 0, int(int32(n))).Format(time.DateOnly), fmt.Sprint(int32(n)), nil
	case t.Is("TIMESTAMP"):
		at := time.UnixMilli(n)
		if t.Precision > 3 { // the milliseconds are in the tail, and the slot has the nanoseconds
			if high+8 > uint64(len(body)) {
				return "", "", errBinaryRow
			}
			at = time.UnixMilli(int64(binary.LittleEndian.Uint64(body[high:]))).Add(time.Duration(low))
		}
		text, legacy = timestampNames(at.UTC(), t.Precision)
		return text, legacy, nil
	}
	return "", "", Unsupportedf("Tarn does not read partitions of the type %s; read the table with Paimon", t.Name)
}

// timestampNames writes a time as SQL does, and as Java's LocalDateTime does.
func timestampNames(at time.Time, precision int) (text, legacy string) {
	legacy = at.Format("2006-01-02T15:04:05.000000000")
	for range 3 {
		legacy = strings.TrimSuffix(legacy, "000")
	}
	legacy = strings.TrimSuffix(strings.TrimSuffix(legacy, ":00."), ".")
	return at.Format(strings.TrimSuffix(time.DateTime+"."+strings.Repeat("0", min(max(precision, 0), 9)), ".")), legacy
}
