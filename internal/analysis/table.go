package analysis

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"

	"github.com/tarn/tarn/internal/bulk"
)

const (
	shortKeyBytes = 12
	firstSlotBits = 5
	slotBytes     = 16
)

// A table maps non-empty strings to non-zero numbers, and holds no pointers for the collector to
// follow. A short key stands in its slot, so that finding it reads one cache line.
//
// Hashes are seeded at random: no input is slow twice. Nothing observable depends on them.
type table struct {
	short, long slots
	longKeys    []byte
	longSeed    maphash.Seed
}

// A slot holds a short key, padded with zeros, or else a long key's place in longKeys (offset<<16 |
// size) and its hash. Its value is zero if it is free.
type slot struct {
	low   uint64
	high  uint32
	value uint32
}

// slots are probed linearly from the top bits of the hash. Growing then keeps the early keys, which
// are the frequent ones, in their first choice of slot.
type slots struct {
	all   []slot
	shift uint
	used  int
	seeds [2]uint64
}

func newTable() table {
	return table{short: newSlots(), long: newSlots(), longSeed: maphash.MakeSeed()}
}

func newSlots() slots {
	return slots{all: make([]slot, 1<<firstSlotBits), shift: 64 - firstSlotBits, seeds: [2]uint64{rand.Uint64(), rand.Uint64()}}
}

// hashShort folds a 128-bit product, so that every bit of the key reaches every bit of the hash.
func hashShort(low uint64, high uint32, seeds *[2]uint64) uint64 {
	upper, lower := bits.Mul64(low^seeds[0], uint64(high)^seeds[1])
	return (upper ^ lower) * 0x9e3779b97f4a7c15
}

// isShort reports whether key fits in a slot. A last NUL would be taken for padding.
func isShort(key string) bool { return len(key) <= shortKeyBytes && key[len(key)-1] != 0 }

func shortKey(key string) (low uint64, high uint32) {
	if len(key) <= 8 {
		return loadShort(key), 0
	}
	return load64(key), load32(key[len(key)-4:]) >> (8 * (shortKeyBytes - len(key)))
}

// keyMasks cut 12 loaded bytes down to a key of each size. The last, for all longer keys, leaves the
// key of a free slot.
var keyMasks = [shortKeyBytes + 2]slot{
	{}, {low: 1<<8 - 1}, {low: 1<<16 - 1}, {low: 1<<24 - 1}, {low: 1<<32 - 1}, {low: 1<<40 - 1}, {low: 1<<48 - 1},
	{low: 1<<56 - 1}, {low: 1<<64 - 1}, {1<<64 - 1, 1<<8 - 1, 0}, {1<<64 - 1, 1<<16 - 1, 0}, {1<<64 - 1, 1<<24 - 1, 0},
	{1<<64 - 1, 1<<32 - 1, 0}, {},
}

// glance sets probes[i].value to the value of the key text[bounds[2*i]:bounds[2*i+1]], if that key is
// short and in its first choice of slot, and otherwise to zero. No key may end in NUL, and text must
// have room for a short key past the last.
//
// The slots are read in a loop of their own, short and with no branch on what they hold, so that the
// cache misses of many keys overlap.
func (t *table) glance(probes []slot, text []byte, bounds []int) {
	all, shift, seeds := t.short.all, t.short.shift&63, t.short.seeds
	for i := range probes {
		start, end := bounds[2*i], bounds[2*i+1]
		key, mask := (*[shortKeyBytes]byte)(text[start:]), &keyMasks[min(uint(end-start), shortKeyBytes+1)]
		low, high := binary.LittleEndian.Uint64(key[:])&mask.low, binary.LittleEndian.Uint32(key[8:])&mask.high
		probes[i] = slot{low, high, uint32(hashShort(low, high, &seeds) >> shift)}
	}
	for i := range probes {
		p := &probes[i]
		s := &all[p.value]
		value := s.value
		if s.low^p.low|uint64(s.high^p.high) != 0 {
			value = 0
		}
		p.value = value
	}
}

// findShort returns the slot that holds a short key, or else the free slot where it belongs.
func (t *table) findShort(low uint64, high uint32) *slot {
	all := t.short.all
	for i := hashShort(low, high, &t.short.seeds) >> t.short.shift; ; i++ {
		if s := &all[i&uint64(len(all)-1)]; s.value == 0 || s.low == low && s.high == high {
			return s
		}
	}
}

func (t *table) findLong(key string) (s *slot, hash uint32) {
	all := t.long.all
	hash = uint32(maphash.String(t.longSeed, key))
	for i := uint64(hash) << 32 >> t.long.shift; ; i++ {
		s = &all[i&uint64(len(all)-1)]
		if s.value == 0 || s.high == hash && string(t.longKeys[s.low>>16:][:uint16(s.low)]) == key {
			return s, hash
		}
	}
}

// get returns the value of key, or zero.
func (t *table) get(key string) uint32 {
	if isShort(key) {
		return t.findShort(shortKey(key)).value
	}
	s, _ := t.findLong(key)
	return s.value
}

// add puts in a key that is not there yet, of at most MaxTermBytes.
func (t *table) add(key string, value uint32) {
	if isShort(key) {
		low, high := shortKey(key)
		*t.findShort(low, high) = slot{low, high, value}
		t.short.added(func(s slot) uint64 { return hashShort(s.low, s.high, &t.short.seeds) })
		return
	}
	s, hash := t.findLong(key)
	*s = slot{uint64(len(t.longKeys))<<16 | uint64(len(key)), hash, value}
	t.longKeys = append(bulk.Grow(t.longKeys, len(key)), key...)
	t.long.added(func(s slot) uint64 { return uint64(s.high) << 32 })
}

// added counts a new key, and doubles the slots when over half are used.
func (s *slots) added(hash func(slot) uint64) {
	if s.used++; 2*s.used <= len(s.all) {
		return
	}
	old := s.all
	s.all, s.shift = make([]slot, 2*len(old)), s.shift-1
	clear(s.all) // a fresh page that is read before it is written faults twice, and interrupts the other cores
	mask := uint64(len(s.all) - 1)
	for _, moved := range old {
		if moved.value != 0 {
			i := hash(moved) >> s.shift
			for s.all[i].value != 0 {
				i = (i + 1) & mask
			}
			s.all[i] = moved
		}
	}
}

// size counts three slots for a key, which has from two to four.
func (t *table) size() int { return 3*(t.short.used+t.long.used)*slotBytes + 3*len(t.longKeys)/2 }

func (t *table) reset() {
	clear(t.short.all)
	clear(t.long.all)
	t.short.used, t.long.used, t.longKeys = 0, 0, t.longKeys[:0]
}
