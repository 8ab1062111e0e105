package scalar

import (
	"encoding/binary"
	"math"
	"math/big"
	"unsafe"
)

// A key is a value as BTree and bitmap files hold it. Most are little-endian numbers. A fine
// timestamp is its milliseconds and then a varint of nanoseconds, a wide decimal is big-endian
// two's complement of the least length, and a string is its bytes.

// bits returns a value of fixed size as the number that files hold.
func (t *Type) bits(v Value) uint64 {
	switch {
	case t.class != float:
		return uint64(v.int())
	case t.size == 4:
		return uint64(math.Float32bits(float32(v.float())))
	}
	return math.Float64bits(v.float())
}

func (t *Type) fromBits(bits uint64) Value {
	switch {
	case t.class != float:
		unused := 64 - 8*t.size
		return Int(int64(bits) << unused >> unused)
	case t.size == 4:
		return Float(float64(math.Float32frombits(uint32(bits))))
	}
	return Float(math.Float64frombits(bits))
}

func (t *Type) appendKey(dst []byte, v Value) []byte {
	switch {
	case t.size > 0:
		return binary.LittleEndian.AppendUint64(dst, t.bits(v))[:len(dst)+t.size]
	case t.class == timestamp:
		return binary.AppendUvarint(binary.LittleEndian.AppendUint64(dst, uint64(v.int())), v.low)
	case t.class == decimal:
		key := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(v.int())), v.low)
		for len(key) > 1 && int8(key[0]) == int8(key[1])>>7 {
			key = key[1:]
		}
		return append(dst, key...)
	}
	return append(dst, v.text...)
}

// fromKey returns null for a key that is not of the type. A string shares the key's bytes,
// which must then never change.
func (t *Type) fromKey(key []byte) Value {
	switch {
	case t.class == text:
		return Text(unsafe.String(unsafe.SliceData(key), len(key)))
	case t.size > 0:
		if len(key) == t.size {
			var padded [8]byte
			copy(padded[:], key)
			return t.fromBits(binary.LittleEndian.Uint64(padded[:]))
		}
	case t.class == timestamp && len(key) > 8:
		if nanoseconds, n := binary.Uvarint(key[8:]); n == len(key)-8 {
			return instant(int64(binary.LittleEndian.Uint64(key)), int64(nanoseconds))
		}
	case t.class == decimal && len(key) > 0 && len(key) <= 16:
		n := new(big.Int).SetBytes(key)
		if key[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(key))))
		}
		return wide(n)
	}
	return Value{}
}

// Bounds is what is known of some values without reading them.
type Bounds struct {
	Min, Max Value // both null if all the values are
	HasNulls bool
}

// Newer metadata ends in a version and flags, which tell an empty key from a missing one.
const (
	metaVersion = 1
	metaNoKeys  = 0b11
)

// ParseMeta reads what a manifest records of a BTree or bitmap file.
func ParseMeta(meta []byte, t Type) (Bounds, error) {
	r := newCursor(meta)
	first, last := r.Next(r.int32(binary.LittleEndian)), r.Next(r.int32(binary.LittleEndian))
	b := Bounds{HasNulls: r.Byte() == 1}
	noKeys := b.HasNulls && len(first)+len(last) == 0
	if len(r.Rest) >= 2 && r.Rest[0] == metaVersion {
		noKeys = r.Rest[1]&metaNoKeys == metaNoKeys
	}
	if !noKeys {
		b.Min, b.Max = t.fromKey(first), t.fromKey(last)
	}
	if r.Bad || !noKeys && (!b.Min.valid || !b.Max.valid) {
		return Bounds{}, corruptf("its first and last keys are not of the type %s", t)
	}
	return b, nil
}

func (b Bounds) meta(t Type) (meta []byte) {
	var flags, hasNulls byte
	for _, v := range []Value{b.Min, b.Max} {
		var key []byte
		if v.valid {
			key = t.appendKey(nil, v)
		} else {
			flags = metaNoKeys
		}
		meta = append(binary.LittleEndian.AppendUint32(meta, uint32(len(key))), key...)
	}
	if b.HasNulls {
		hasNulls = 1
	}
	return append(meta, hasNulls, metaVersion, flags)
}
