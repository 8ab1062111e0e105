package predicate

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"strings"
)

// A Value is a value of some Type. The zero Value is null.
//
// Values of one type sort by High, Low and Text in turn, whatever the type. One of fixed size
// needs only High.
type Value struct {
	High, Low uint64
	Text      string
	Valid     bool
}

const signBit = 1 << 63

// Int returns a value of an integer type.
func Int(n int64) Value { return Value{High: uint64(n) ^ signBit, Valid: true} }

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
func Text(s string) Value { return Value{High: FirstWord(s), Text: s, Valid: true} }

// FirstWord returns the first 8 bytes of s, padded with zeros, as a number that sorts as they do.
func FirstWord(s string) uint64 {
	if len(s) >= 8 {
		return binary.BigEndian.Uint64([]byte(s[:8]))
	}
	var word uint64
	for i := range len(s) {
		word |= uint64(s[i]) << (56 - 8*i)
	}
	return word
}

// Instant returns the timestamp that is some nanoseconds after a millisecond of Unix time.
func Instant(milliseconds, nanoseconds int64) Value {
	v := Int(milliseconds)
	v.Low = uint64(nanoseconds)
	return v
}

// Wide returns the value of an integer of up to 128 bits.
func Wide(n *big.Int) Value {
	high := new(big.Int).Rsh(n, 64)
	v := Int(high.Int64())
	v.Low = high.Sub(n, high.Lsh(high, 64)).Uint64()
	return v
}

// Int undoes the function Int.
func (v *Value) Int() int64 { return int64(v.High ^ signBit) }

// Float undoes the function Float.
func (v *Value) Float() float64 {
	bits := v.High ^ signBit
	if bits >= signBit {
		bits ^= signBit - 1
	}
	return math.Float64frombits(bits)
}

// next returns a bound above v, and below or at every higher value.
func (v Value) next() Value {
	v.Text += "\x00"
	return v
}

// Compare orders two values of one type.
func Compare(a, b Value) int {
	switch {
	case a.High != b.High:
		return cmp.Compare(a.High, b.High)
	case a.Low != b.Low:
		return cmp.Compare(a.Low, b.Low)
	}
	return strings.Compare(a.Text, b.Text)
}

// Values are in rising order.
type Values []Value

// Seek returns the place of the first value at or above v, which is not before from.
func (l Values) Seek(from int, v Value) int {
	to := len(l)
	for from < to {
		middle := int(uint(from+to) / 2)
		if at := &l[middle]; at.High < v.High || at.High == v.High && Compare(*at, v) < 0 {
			from = middle + 1
		} else {
			to = middle
		}
	}
	return from
}
