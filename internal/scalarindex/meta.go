package scalarindex

import (
	"encoding/binary"

	"github.com/tarn/tarn/internal/predicate"
)

// Newer metadata ends in a version and flags, which tell an empty key from a missing one.
const (
	metaVersion = 1
	metaNoKeys  = 0b11
)

// ParseMeta reads what a manifest records of a BTree or bitmap file.
func ParseMeta(meta []byte, t predicate.Type) (predicate.Bounds, error) {
	r, keys := newCursor(meta), keyType{t}
	first, last := r.Next(r.int32(binary.LittleEndian)), r.Next(r.int32(binary.LittleEndian))
	b := predicate.Bounds{HasNulls: r.Byte() == 1}
	noKeys := b.HasNulls && len(first)+len(last) == 0
	if len(r.Rest) >= 2 && r.Rest[0] == metaVersion {
		noKeys = r.Rest[1]&metaNoKeys == metaNoKeys
	}
	if !noKeys {
		b.Min, b.Max = keys.fromKey(first), keys.fromKey(last)
	}
	if r.Bad || !noKeys && (!b.Min.Valid || !b.Max.Valid) {
		return predicate.Bounds{}, corruptf("its first and last keys are not of the type %s", t)
	}
	return b, nil
}

func (t *keyType) meta(b predicate.Bounds) (meta []byte) {
	var flags, hasNulls byte
	for _, v := range []predicate.Value{b.Min, b.Max} {
		var key []byte
		if v.Valid {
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
