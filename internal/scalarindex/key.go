package scalarindex

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"strings"
	"unsafe"

	"github.com/tarn/tarn/internal/predicate"
)

// A keyType turns values into keys, which is how BTree and bitmap files hold them. Most are
// little-endian numbers. A fine timestamp is its milliseconds and then a varint of nanoseconds,
// a wide decimal is big-endian two's complement of the least length, and a string is its bytes.
type keyType struct{ predicate.Type }

// bits returns a value of fixed size as the number that files hold.
func (t *keyType) bits(v predicate.Value) uint64 {
	switch {
	case t.Class != predicate.ClassFloat:
		return uint64(v.Int())
	case t.Size == 4:
		return uint64(math.Float32bits(float32(v.Float())))
	}
	return math.Float64bits(v.Float())
}

func (t *keyType) fromBits(bits uint64) predicate.Value {
	switch {
	case t.Class != predicate.ClassFloat:
		unused := 64 - 8*t.Size
		return predicate.Int(int64(bits) << unused >> unused)
	case t.Size == 4:
		return predicate.Float(float64(math.Float32frombits(uint32(bits))))
	}
	return predicate.Float(math.Float64frombits(bits))
}

func (t *keyType) appendKey(dst []byte, v predicate.Value) []byte {
	switch {
	case t.Size > 0:
		return binary.LittleEndian.AppendUint64(dst, t.bits(v))[:len(dst)+t.Size]
	case t.Class == predicate.ClassTimestamp:
		return binary.AppendUvarint(binary.LittleEndian.AppendUint64(dst, uint64(v.Int())), v.Low)
	case t.Class == predicate.ClassDecimal:
		key := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(v.Int())), v.Low)
		for len(key) > 1 && int8(key[0]) == int8(key[1])>>7 {
			key = key[1:]
		}
		return append(dst, key...)
	}
	return append(dst, v.Text...)
}

// fromKey returns null for a key that is not of the type. A string is a keyText.
func (t *keyType) fromKey(key []byte) predicate.Value {
	switch {
	case t.Class == predicate.ClassText:
		return predicate.Text(keyText(key))
	case t.Size > 0:
		switch {
		case len(key) != t.Size:
		case len(key) == 8:
			return t.fromBits(binary.LittleEndian.Uint64(key))
		case len(key) == 4:
			return t.fromBits(uint64(binary.LittleEndian.Uint32(key)))
		default:
			return t.fromBits(uint64(key[0]) | uint64(key[len(key)-1])<<8)
		}
	case t.Class == predicate.ClassTimestamp && len(key) > 8:
		if nanoseconds, n := binary.Uvarint(key[8:]); n == len(key)-8 {
			return predicate.Instant(int64(binary.LittleEndian.Uint64(key)), int64(nanoseconds))
		}
	case t.Class == predicate.ClassDecimal && len(key) > 0 && len(key) <= 16:
		n := new(big.Int).SetBytes(key)
		if key[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(key))))
		}
		return predicate.Wide(n)
	}
	return predicate.Value{}
}

// compare orders a key and a value. A key that is not of the type is lowest.
func (t *keyType) compare(key []byte, v *predicate.Value) int {
	if t.Class == predicate.ClassText {
		return strings.Compare(keyText(key), v.Text)
	}
	if t.Class == predicate.ClassInteger && len(key) == t.Size && len(key) >= 4 { // the usual key, with no Value made
		n := int64(int32(binary.LittleEndian.Uint32(key)))
		if len(key) == 8 {
			n = int64(binary.LittleEndian.Uint64(key))
		}
		if n != v.Int() {
			return cmp.Compare(n, v.Int())
		}
		return -len(v.Text)
	}
	return predicate.Compare(t.fromKey(key), *v)
}

// keyText shares the key's bytes, which must then never change.
func keyText(key []byte) string { return unsafe.String(unsafe.SliceData(key), len(key)) }
