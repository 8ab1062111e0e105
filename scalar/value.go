package scalar

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
)

// A Value is a value of some Type. The zero Value is null.
//
// Values of one type sort by high, low and text in turn, whatever the type. One of fixed size
// needs only high.
type Value struct {
	high, low uint64
	text      string
	valid     bool
}

const signBit = 1 << 63

// Int returns a value of an integer type.
func Int(n int64) Value { return Value{high: uint64(n) ^ signBit, valid: true} }

// Float returns a value of FLOAT or DOUBLE. The two zeros are equal, and NaN is above all else.
func Float(x float64) Value {
	bits := math.Float64bits(x)
	switch {
	case math.IsNaN(x):
		bits = 0x7ff8 << 48
	case x == 0:
		bits = 0
	case x < 0:
		bits ^= signBit - 1 // the larger the magnitude, the lower
	}
	return Int(int64(bits))
}

// Text returns a value of a string type.
func Text(s string) Value {
	var start [8]byte
	copy(start[:], s)
	return Value{high: binary.BigEndian.Uint64(start[:]), text: s, valid: true}
}

func instant(milliseconds, nanoseconds int64) Value {
	v := Int(milliseconds)
	v.low = uint64(nanoseconds)
	return v
}

// wide returns the value of an integer of up to 128 bits.
func wide(n *big.Int) Value {
	high := new(big.Int).Rsh(n, 64)
	v := Int(high.Int64())
	v.low = high.Sub(n, high.Lsh(high, 64)).Uint64()
	return v
}

func (v *Value) int() int64 { return int64(v.high ^ signBit) }

func (v *Value) float() float64 {
	bits := v.high ^ signBit
	if bits >= signBit {
		bits ^= signBit - 1
	}
	return math.Float64frombits(bits)
}

// next returns a bound above v, and below or at every higher value.
func (v Value) next() Value {
	v.text += "\x00"
	return v
}

func compare(a, b Value) int {
	if a.high != b.high {
		return cmp.Compare(a.high, b.high)
	}
	return cmp.Or(cmp.Compare(a.low, b.low), strings.Compare(a.text, b.text))
}

// Parse reads a value as SQL or ISO 8601 writes it, without quotes. It rounds only floats:
// any other value that the type cannot hold exactly is an error.
func (t Type) Parse(s string) (Value, error) {
	if v, fits := t.parse(s); fits {
		return v, nil
	}
	return Value{}, fmt.Errorf("%.80q does not fit the type %s", s, t)
}

func (t Type) parse(s string) (v Value, fits bool) {
	switch t.class {
	case boolean:
		if strings.EqualFold(s, "true") {
			return Int(1), true
		}
		return Int(0), strings.EqualFold(s, "false")
	case integer:
		if n, err := strconv.ParseInt(s, 10, 8*t.size); err == nil {
			return Int(n), true
		}
		if n := unscaled(s, 0); n != nil { // such as 1e6
			small, err := strconv.ParseInt(n.String(), 10, 8*t.size)
			return Int(small), err == nil
		}
		return v, false
	case float:
		x, err := strconv.ParseFloat(s, 8*t.size)
		return Float(x), err == nil
	case decimal:
		n := unscaled(s, t.scale)
		if n == nil || n.CmpAbs(powerOfTen(t.precision)) >= 0 {
			return v, false
		}
		if t.isWideDecimal() {
			return wide(n), true
		}
		return Int(n.Int64()), true
	case date:
		const day = 24 * 60 * 60
		at, fits := parseTime(s, false)
		return Int(at.Unix() / day), fits && at.Unix()%day == 0 && at.Nanosecond() == 0
	case timestamp:
		at, fits := parseTime(s, t.zoned)
		return instant(at.UnixMilli(), int64(at.Nanosecond()%1e6)), fits && at.Nanosecond()%int(math.Pow10(9-t.precision)) == 0
	case text:
		return Text(s), true
	}
	return Int(0), true
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// unscaled returns a number times 10^scale, or nil if that is not whole.
func unscaled(s string, scale int) *big.Int {
	const longest, longestExponent = 400, 4 // so that a short text cannot ask for a huge number
	_, exponent, _ := strings.Cut(strings.ToLower(s), "e")
	if len(s) > longest || len(exponent) > longestExponent || strings.Trim(s, "0123456789+-.eE") != "" {
		return nil
	}
	r, ok := new(big.Rat).SetString(s)
	if !ok || !r.Mul(r, new(big.Rat).SetInt(powerOfTen(scale))).IsInt() {
		return nil
	}
	return r.Num()
}

// parseTime takes a time that names no zone to be in UTC.
func parseTime(s string, zoned bool) (time.Time, bool) {
	layouts := []string{time.DateOnly, "2006-01-02T15:04:05", "2006-01-02T15:04", time.RFC3339}
	if !zoned {
		layouts = layouts[:3]
	}
	if len(s) > len(time.DateOnly) {
		s, layouts = strings.Replace(s, " ", "T", 1), layouts[1:]
	}
	for _, layout := range layouts {
		if at, err := time.Parse(layout, s); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}
