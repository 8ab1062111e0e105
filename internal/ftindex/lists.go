package ftindex

import (
	"slices"

	"github.com/tarn/tarn/postings"
)

// A list of a block or more starts with an entry for each whole block: its last document,
// the widths of its gaps and frequencies, and some bytes that only a search needs.
const (
	entrySize              = 8
	entrySizeWithPositions = 12
	strictGaps             = 0x40 // beside the gaps' width: they are stored less one
)

// A listReader reads a field's lists one after another.
type listReader struct {
	postings, positions reader
	withPositions       bool
	docs                int // of the segment
}

// A list is where one term occurs.
type list struct {
	docs, frequencies []uint32
	positions         []uint32 // those of each document in turn
	occurrences       uint64
}

// readPostings reads the next term's documents and frequencies, and reports whether they
// are sound. Whole blocks are packed, and what is left over is varints.
func (r *listReader) readPostings(l *list, holders uint64) bool {
	if holders == 0 || holders > uint64(r.docs) {
		return false
	}
	in, size := &r.postings, entrySize
	if r.withPositions {
		size = entrySizeWithPositions
	}
	var entries []byte
	if holders >= blockSize {
		entries = in.next(in.varint())
	}
	packed := int(holders / blockSize * blockSize)
	if len(entries) != packed/blockSize*size {
		return false
	}
	l.docs, l.frequencies, l.occurrences = l.docs[:0], l.frequencies[:0], 0
	for ; len(entries) > 0; entries = entries[size:] {
		l.docs = in.block(l.docs, entries[4]^strictGaps)
		l.frequencies = in.block(l.frequencies, entries[5])
	}
	l.docs = in.varints(l.docs, int(holders)-packed)
	l.frequencies = in.varints(l.frequencies, int(holders)-packed)

	// Bring the varints to the form of the blocks: a gap or a frequency less one.
	for i := packed; i < len(l.docs); i++ {
		if l.frequencies[i]--; i > 0 {
			l.docs[i]--
		}
	}
	next, highest := uint64(0), uint32(0)
	frequencies := l.frequencies[:len(l.docs)]
	for i, gap := range l.docs {
		next += uint64(gap) + 1
		highest |= frequencies[i]
		l.docs[i], frequencies[i] = uint32(next-1), frequencies[i]+1
		l.occurrences += uint64(frequencies[i])
	}
	return !in.bad && next <= uint64(r.docs) && highest < postings.MaxPosition
}

// readPositions reads the positions that go with l's postings, and reports whether they
// are sound. They are gaps within each document, after the widths of their whole blocks.
// In an ordinal field no position repeats.
func (r *listReader) readPositions(l *list, ordinal bool) bool {
	in := &r.positions
	widths := in.next(in.varint())
	if uint64(len(widths)) != l.occurrences/blockSize {
		return false
	}
	l.positions = l.positions[:0]
	for _, width := range widths {
		l.positions = in.block(l.positions, width)
	}
	l.positions = in.varints(l.positions, int(l.occurrences%blockSize))

	rest, highest := l.positions, uint32(0)
	for _, frequency := range l.frequencies {
		own, ascending := rest[:frequency], true
		highest |= own[0]
		for i := 1; i < len(own); i++ {
			own[i] += own[i-1]
			highest |= own[i]
			ascending = ascending && own[i] > own[i-1]
		}
		if rest = rest[frequency:]; !ascending {
			if ordinal {
				return false
			}
			slices.Sort(own) // jieba gives a long word after the short ones inside it
		}
	}
	return !in.bad && highest <= postings.MaxPosition
}

// spreadGrams gives each repeat of a gram a position of its own, and reports whether there
// was room. The native engine puts all the grams of a value at one position, and a phrase is
// as frequent there as its rarest gram. Tarn counts distinct positions, so it needs them apart.
func (l *list) spreadGrams(norms []byte) bool {
	rest := l.positions
	for i, doc := range l.docs {
		own := rest[:l.frequencies[i]]
		stride := max(2*uint64(postings.Length(norms[doc])), 1) // above the exact length
		var value, repeats uint64
		for j, position := range own {
			if uint64(position) != value {
				value, repeats = uint64(position), 0
			}
			spread := value*stride + min(repeats, stride-1)
			if spread > postings.MaxPosition {
				return false
			}
			own[j], repeats = uint32(spread), repeats+1
		}
		rest = rest[len(own):]
	}
	return true
}
