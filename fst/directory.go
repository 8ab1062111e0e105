package fst

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"sort"
)

const (
	headBytes = 7             // how much of a separator its head holds
	longHead  = headBytes + 1 // the lowest byte of the head of a long separator
)

// A Directory finds the partition of a key. Partition i holds the keys from
// separator i up to, but not including, separator i+1. Separator 0 is empty.
type Directory struct {
	heads   []byte
	entries []byte
	tails   []byte
}

// Separator returns a shortest prefix of next that is above last, which must be
// below next. It shares next's memory.
func Separator(last, next []byte) []byte {
	return next[:min(commonPrefix(last, next)+1, len(next))]
}

func commonPrefix(a, b []byte) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func headOf(key string) uint64 {
	if len(key) > headBytes {
		return binary.BigEndian.Uint64([]byte(key[:8]))&^0xFF | longHead
	}
	head := uint64(len(key))
	for i := range len(key) {
		head |= uint64(key[i]) << ((56 - 8*i) & 63)
	}
	return head
}

// AppendDirectory appends to dst a directory with a partition for each
// separator. They must ascend from an empty one, and take under 4 GiB.
func AppendDirectory(dst []byte, separators [][]byte) []byte {
	var heads, entries, tails []byte
	for i, separator := range separators {
		heads = binary.LittleEndian.AppendUint64(heads, headOf(string(separator)))
		if len(separator) > headBytes {
			tails = append(tails, separator[headBytes:]...)
			entries = binary.LittleEndian.AppendUint32(entries, uint32(i))
			entries = binary.LittleEndian.AppendUint32(entries, uint32(len(tails)))
		}
	}
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(separators)))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(entries)/8))
	return append(append(append(dst, heads...), entries...), tails...)
}

// LoadDirectory returns the directory that AppendDirectory wrote as data, which it keeps.
func LoadDirectory(data []byte) (Directory, error) {
	if len(data) >= 8 {
		entries := 8 + 8*uint64(binary.LittleEndian.Uint32(data))
		tails := entries + 8*uint64(binary.LittleEndian.Uint32(data[4:]))
		if tails <= uint64(len(data)) {
			if d := (Directory{data[8:entries], data[entries:tails], data[tails:]}); d.sound() {
				return d, nil
			}
		}
	}
	return Directory{}, fmt.Errorf("%w: a directory of %d bytes is malformed", errCorrupt, len(data))
}

// sound reports whether the heads ascend from the empty one, and each long one
// has its entry and tail.
func (d *Directory) sound() bool {
	if d.Len() > 0 && d.head(0) != 0 {
		return false
	}
	var last uint64
	var long, tailStart int
	for i := 1; i < d.Len(); i++ {
		head := d.head(i)
		if uint8(head) < longHead && head > last {
			last = head
			continue
		}
		if uint8(head) != longHead || head < last || long == d.long() {
			return false
		}
		partition, tailEnd := d.entry(long)
		if partition != i || tailEnd <= tailStart {
			return false
		}
		last, long, tailStart = head, long+1, tailEnd
	}
	return long == d.long() && tailStart == len(d.tails)
}

// Len returns the number of partitions.
func (d *Directory) Len() int { return len(d.heads) / 8 }

func (d *Directory) long() int { return len(d.entries) / 8 }

func (d *Directory) head(partition int) uint64 {
	return binary.LittleEndian.Uint64(d.heads[8*partition : 8*partition+8])
}

func (d *Directory) entry(i int) (partition, tailEnd int) {
	entry := binary.LittleEndian.Uint64(d.entries[8*i:])
	return int(uint32(entry)), int(entry >> 32)
}

// entryOf returns the first entry from a partition on.
func (d *Directory) entryOf(partition int) int {
	return sort.Search(d.long(), func(i int) bool {
		p, _ := d.entry(i)
		return p >= partition
	})
}

func (d *Directory) tail(entry int) []byte {
	var start int
	if entry > 0 {
		_, start = d.entry(entry - 1)
	}
	_, end := d.entry(entry)
	return d.tails[start:end]
}

// Find returns the partition that would hold key, or -1 if there are none.
func (d *Directory) Find(key string) int {
	if d.Len() == 0 {
		return -1
	}
	head := headOf(key)
	last := d.lastUpTo(head)
	if len(key) <= headBytes || d.head(last) != head {
		return last
	}
	// The tails decide among the separators that have the key's head.
	before := d.lastUpTo(head - 1)
	entry := d.entryOf(before + 1)
	return before + sort.Search(last-before, func(i int) bool { return string(d.tail(entry+i)) > key[headBytes:] })
}

// lastUpTo returns the last partition whose head is not above head. The search
// has no branch to mispredict.
func (d *Directory) lastUpTo(head uint64) (partition int) {
	for n := d.Len(); n > 1; n -= n >> 1 {
		_, above := bits.Sub64(head, d.head(partition+n>>1), 0)
		partition += n >> 1 &^ -int(above)
	}
	return partition
}

// appendSeparator takes the first entry from a partition on, and returns the first after it.
func (d *Directory) appendSeparator(dst []byte, partition, entry int) ([]byte, int) {
	head := d.head(partition)
	dst = binary.BigEndian.AppendUint64(dst, head)[:len(dst)+min(int(uint8(head)), headBytes)]
	if uint8(head) == longHead {
		return append(dst, d.tail(entry)...), entry + 1
	}
	return dst, entry
}
