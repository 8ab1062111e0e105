// Package parquettext writes the values of Parquet files as people read them.
package parquettext

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A Renderer writes a Parquet value as text, and says if that is a JSON literal.
type Renderer func(parquet.Value) (text string, literal bool)

// LogicalType returns nil for a type that has none.
func LogicalType(t parquet.Type) format.LogicalTypeValue {
	if logical := t.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

// HoldsText reports whether a type is one of those for text.
func HoldsText(t parquet.Type) bool {
	switch LogicalType(t).(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		return true
	}
	return false
}

// RendererOf returns the Renderer for the values of a column.
func RendererOf(t parquet.Type) Renderer {
	switch logical := LogicalType(t).(type) {
	case *format.DateType:
		return timeRenderer(time.DateOnly, func(days int64) time.Time { return time.Unix(days*24*60*60, 0) })
	case *format.TimeType:
		return timeRenderer("15:04:05.999999999", SinceEpoch(logical.Unit))
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return timeRenderer(time.RFC3339Nano, SinceEpoch(logical.Unit))
		}
		return timeRenderer(localTimestamp, SinceEpoch(logical.Unit))
	case *format.DecimalType:
		return func(v parquet.Value) (string, bool) { return Decimal(v, logical.Scale), true }
	case *format.UUIDType:
		return func(v parquet.Value) (string, bool) {
			b := v.ByteArray()
			return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]), false
		}
	case *format.Float16Type:
		return renderFloat16
	case *format.IntType:
		if !logical.IsSigned {
			return renderUnsigned
		}
	}
	return renderPlain
}

const localTimestamp = "2006-01-02T15:04:05.999999999"

func timeRenderer(layout string, convert func(int64) time.Time) Renderer {
	return func(v parquet.Value) (string, bool) { return convert(signed(v)).UTC().Format(layout), false }
}

// SinceEpoch returns what turns a count of some unit into a time.
func SinceEpoch(unit format.TimeUnit) func(int64) time.Time {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.UnixMilli
	case *format.MicroSeconds:
		return time.UnixMicro
	}
	return func(nanoseconds int64) time.Time { return time.Unix(0, nanoseconds) }
}

func signed(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func renderUnsigned(v parquet.Value) (string, bool) {
	if v.Kind() == parquet.Int32 {
		return strconv.FormatUint(uint64(v.Uint32()), 10), true
	}
	return strconv.FormatUint(v.Uint64(), 10), true
}

func renderPlain(v parquet.Value) (string, bool) {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.FormatBool(v.Boolean()), true
	case parquet.Int32, parquet.Int64:
		return strconv.FormatInt(signed(v), 10), true
	case parquet.Int96: // Spark's timestamps: nanoseconds of the day, then the Julian day
		const julianEpoch = 2440588
		t := v.Int96()
		return time.Unix((int64(t[2])-julianEpoch)*24*60*60, int64(t[1])<<32|int64(t[0])).UTC().Format(localTimestamp), false
	case parquet.Float:
		return renderFloat(float64(v.Float()), 32, 1<<24)
	case parquet.Double:
		return renderFloat(v.Double(), 64, 1<<53)
	}
	return string(v.ByteArray()), false
}

// renderFloat16 widens a value exactly. It has a sign, 5 bits of exponent and 10 of fraction.
func renderFloat16(v parquet.Value) (string, bool) {
	bits := binary.LittleEndian.Uint16(v.ByteArray())
	exponent, x := int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		x = math.Ldexp(x, -24)
	case exponent < 31:
		x = math.Ldexp(1024+x, exponent-25)
	case x == 0:
		x = math.Inf(1)
	default:
		x = math.NaN()
	}
	return renderFloat(math.Copysign(x, float64(int16(bits))), 64, 1<<11)
}

// renderFloat uses an exponent from where whole numbers stop being exact, so
// that such a value is not taken for a row id.
func renderFloat(x float64, bits int, exact float64) (string, bool) {
	style := byte('f')
	if size := math.Abs(x); size >= exact || size > 0 && size < 1e-6 {
		style = 'e'
	}
	return strconv.FormatFloat(x, style, -1, bits), !math.IsNaN(x) && !math.IsInf(x, 0)
}

// Decimal writes an unscaled value with its point.
func Decimal(v parquet.Value, scale int32) string {
	const maxScale = 1000 // far above any real file's, so that a damaged one cannot ask for a huge power
	unscaled := new(big.Int)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		unscaled.SetInt64(signed(v))
	} else if b := v.ByteArray(); len(b) > 0 {
		unscaled.SetBytes(b)
		if b[0] >= 0x80 { // two's complement
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	scale = min(max(scale, 0), maxScale)
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return new(big.Rat).SetFrac(unscaled, power).FloatString(int(scale))
}
