package analysis

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

// blockBytes is how much text one word of a bitmap covers.
const blockBytes = 64

// A markedText is a copy of a text, ready for its words to be found and looked up in bulk.
//
// A run is a stretch of ASCII letters, digits and non-ASCII bytes. Nearly every run is one word of
// the simple tokenizer.
type markedText struct {
	keys []byte   // the text, its ASCII lower-cased if asked, then zeros: at least a short key's worth
	runs []uint64 // a bit for each byte of keys that belongs to a run
}

func (m *markedText) set(text string, lower bool) {
	blocks := (len(text) + shortKeyBytes + blockBytes - 1) / blockBytes
	m.runs = slices.Grow(m.runs[:0], blocks)[:blocks]
	m.keys = slices.Grow(m.keys[:0], blocks*blockBytes)[:blocks*blockBytes]
	clear(m.keys[copy(m.keys, text):])
	var caseLanes uint64
	if lower {
		caseLanes = highBits
	}
	markRuns(m.runs, m.keys, caseLanes)
}

// key returns a stretch of keys without allocating. It is valid until the next call of set.
func (m *markedText) key(start, end int) string {
	return unsafe.String(&m.keys[start], len(m.keys[start:end]))
}

// markRunsGo fills runs from keys, which has blockBytes for each of its words. It lower-cases keys if
// caseLanes is highBits, and not if it is zero.
func markRunsGo(runs []uint64, keys []byte, caseLanes uint64) {
	for i := range runs {
		block, marks := (*[blockBytes]byte)(keys[i*blockBytes:]), uint64(0)
		for at := 0; at < blockBytes; at += 8 {
			x := binary.LittleEndian.Uint64(block[at:])
			binary.LittleEndian.PutUint64(block[at:], lowerLanes(x, caseLanes))
			marks = marks>>8 | runLanes(x)<<56
		}
		runs[i] = marks
	}
}

// nextRuns returns the starts and ends of the runs from at, as many as fit in the memory of bounds,
// and where it stopped. That memory must hold more than two blocks' worth.
func (m *markedText) nextRuns(bounds []int, at int) ([]int, int) {
	bounds = bounds[:cap(bounds)]
	n, inRun := 0, uint64(0)
	block, unseen := at/blockBytes, ^uint64(0)<<(at%blockBytes)
	for ; block < len(m.runs) && n+blockBytes <= len(bounds); block++ {
		marks := m.runs[block] & unseen
		n += putOffsets((*[blockBytes]int)(bounds[n:]), marks^(marks<<1|inRun), block*blockBytes)
		inRun, unseen = marks>>63, ^uint64(0)
	}
	if inRun != 0 {
		return bounds[:n-1], bounds[n-1] // the next batch takes the unfinished run
	}
	return bounds[:n], block * blockBytes
}

// putOffsets writes base plus the place of each set bit, and returns their number. It writes eight
// at a time, noise included, which spares most mispredictions of the loop's end.
func putOffsets(offsets *[blockBytes]int, set uint64, base int) int {
	count := bits.OnesCount64(set)
	next := func() int {
		offset := base + bits.TrailingZeros64(set)
		set &= set - 1
		return offset
	}
	for i := 0; i < count; i += 8 {
		o := (*[8]int)(offsets[i:])
		o[0], o[1], o[2], o[3], o[4], o[5], o[6], o[7] = next(), next(), next(), next(), next(), next(), next(), next()
	}
	return count
}
