package segment

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/tarn/tarn/internal/bulk"
)

// A sortKey stands for a string of bytes while it is sorted.
type sortKey struct {
	prefix uint64 // 8 bytes of it, padded with zeros
	index  uint32
	size   uint32
}

func prefixOf(s []byte) uint64 {
	if len(s) >= 8 {
		return binary.BigEndian.Uint64(s)
	}
	var prefix uint64
	for i, b := range s {
		prefix |= uint64(b) << (56 - 8*i)
	}
	return prefix
}

// A keySorter sorts strings by radix, 8 bytes at a time, so that it seldom has to look
// at the strings themselves.
type keySorter struct {
	get         func(uint32) []byte
	keys, spare []sortKey
	short       [8]byte
}

// sort returns in order the strings that get gives for the numbers below n. If counts
// is not nil, it leaves out those whose count is 0.
func (s *keySorter) sort(n int, get func(uint32) []byte, counts []uint32) []sortKey {
	s.get, s.keys = get, bulk.Resize(s.keys, n)[:0]
	for i := range uint32(n) {
		if counts == nil || counts[i] != 0 {
			text := get(i)
			s.keys = append(s.keys, sortKey{prefixOf(text), i, uint32(len(text))})
		}
	}
	s.spare = bulk.Resize(s.spare, len(s.keys))
	s.sortFrom(s.keys, 0, 56)
	return s.keys
}

// bytes returns the string of a sorted key, which is valid until the next call.
func (k sortKey) bytes(s *keySorter) []byte {
	if k.size > 8 {
		return s.get(k.index)
	}
	binary.BigEndian.PutUint64(s.short[:], k.prefix)
	return s.short[:k.size]
}

// sortFrom sorts keys whose prefixes hold their bytes from depth on, and agree on all
// that comes before the byte at shift.
func (s *keySorter) sortFrom(keys []sortKey, depth uint32, shift int) {
	const few, deep = 24, 64
	switch {
	case len(keys) <= few:
		for i := 1; i < len(keys); i++ {
			key, j := keys[i], i
			for ; j > 0 && (keys[j-1].prefix > key.prefix || keys[j-1].prefix == key.prefix && s.compare(keys[j-1], key) > 0); j-- {
				keys[j] = keys[j-1]
			}
			keys[j] = key
		}
	case depth >= deep:
		slices.SortFunc(keys, s.compare)
	case shift < 0:
		prefix := keys[0].prefix
		for i, key := range keys {
			keys[i].prefix = prefixOf(s.get(key.index)[min(depth+8, key.size):])
		}
		s.sortFrom(keys, depth+8, 56)
		for i := range keys {
			keys[i].prefix = prefix
		}
	default:
		s.sortByByte(keys, depth, shift)
	}
}

func (s *keySorter) sortByByte(keys []sortKey, depth uint32, shift int) {
	var ends [256]uint32
	low, high := byte(0xff), byte(0)
	for _, key := range keys {
		b := byte(key.prefix >> shift)
		ends[b]++
		low, high = min(low, b), max(high, b)
	}
	used, at := ends[low:int(high)+1], uint32(0)
	for i, count := range used {
		used[i], at = at, at+count
	}
	spare := s.spare[:len(keys)]
	for _, key := range keys {
		b := byte(key.prefix >> shift)
		spare[ends[b]] = key
		ends[b]++
	}
	copy(keys, spare)
	at = 0
	for _, end := range used {
		if end-at > 1 {
			s.sortFrom(keys[at:end], depth, shift-8)
		}
		at = end
	}
}

func (s *keySorter) compare(a, b sortKey) int {
	if min(a.size, b.size) <= 8 && a.prefix == b.prefix {
		return cmp.Compare(a.size, b.size)
	}
	return bytes.Compare(s.get(a.index), s.get(b.index))
}
