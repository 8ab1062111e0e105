package postings

import (
	"errors"
	"math"
	"slices"

	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/wire"
)

// errTooDense means that a few documents repeat one term more often than a page holds.
var errTooDense = errors.New("postings: the positions of one term in 64 rows take over 256 MiB")

// An Occurrence is a document number in the high 32 bits and a position in the low.
type Occurrence = uint64

// A stage holds the postings that have not made a whole block yet.
type stage struct {
	postings, occurrences int
	last                  Occurrence
	docs                  []uint32
	starts                []uint32 // of each posting's values, and of the next's
	values                []uint32 // a first position with firstFlag, or a gap less the step
}

func (s *stage) add(occurrences []Occurrence, step uint32) {
	n, x, last := s.postings, s.occurrences, s.last
	if need := n + len(occurrences) + 1; need > len(s.docs) {
		s.docs = slices.Grow(s.docs, need)[:need]
		s.starts = slices.Grow(s.starts, need)[:need]
	}
	s.values = slices.Grow(s.values[:x], len(occurrences))[:x+len(occurrences)]
	docs, starts, values := s.docs, s.starts[:len(s.docs)], s.values[x:][:len(occurrences)]
	for i, o := range occurrences {
		fresh := int(-((o ^ last) >> 32) >> 63) // in 64 bits, since an int may have only 32
		value := uint32(o) - uint32(last) - step
		if fresh != 0 {
			value = uint32(o) | firstFlag
		}
		docs[n], starts[n], values[i] = uint32(o>>32), uint32(x+i), value
		n, last = n+fresh, o
	}
	s.postings, s.occurrences, s.last = n, x+len(occurrences), last
	starts[n] = uint32(s.occurrences)
}

// discard drops the first n postings.
func (s *stage) discard(n int) {
	first := s.starts[n]
	s.occurrences = copy(s.values, s.values[first:s.occurrences])
	s.postings = copy(s.docs, s.docs[n:s.postings])
	for i := range s.postings + 1 {
		s.starts[i] = s.starts[n+i] - first
	}
}

// An Encoder encodes the lists of one field, one after another. Their parts and
// pages gather in Postings and Positions, which the caller may empty at any time.
// Records give offsets from where both stood at Reset.
type Encoder struct {
	Postings, Positions []byte

	field *Field
	norms []byte
	err   error
	stage stage

	// The bytes that were ever appended, now and when the list began.
	postingsSize, positionsSize   int64
	postingsStart, positionsStart int64

	// The list so far.
	docs      int
	histogram histogram
	parts     []byte // as the record lists them
	lastKey   uint32 // the first of the part before

	// The part so far.
	partDocs      []uint32
	blocks, pages []byte
	partPositions int64
	page          pageWriter
}

// Reset readies e for lists of a field whose documents have the given norms. With
// nil norms they get no score bounds.
func (e *Encoder) Reset(field *Field, norms []byte) {
	e.field, e.norms, e.err = field, norms, nil
	e.Postings, e.Positions = e.Postings[:0], e.Positions[:0]
	e.postingsSize, e.positionsSize = 0, 0
	e.begin()
}

func (e *Encoder) begin() {
	e.stage.postings, e.stage.occurrences, e.stage.last = 0, 0, ^Occurrence(0)
	e.postingsStart, e.positionsStart = e.postingsSize, e.positionsSize
	e.docs, e.parts, e.lastKey = 0, e.parts[:0], 0
}

// Add takes more occurrences of the current term, which all ascend.
func (e *Encoder) Add(occurrences []Occurrence) {
	e.stage.add(occurrences, e.field.Step)
	if e.stage.postings > BlockSize {
		e.drain(false)
	}
}

// End finishes the current list, which must not be empty, and appends its record.
func (e *Encoder) End(record []byte) ([]byte, error) {
	defer e.begin()
	if s := &e.stage; e.docs+len(e.partDocs) == 0 && s.postings <= maxInlineDocs && s.occurrences <= maxInlineOccurrences {
		return e.field.appendInline(wire.AppendInt(record, s.postings<<1), s), nil
	}
	e.drain(true)
	record = wire.AppendInt(record, int64(e.docs)<<1|1)
	record = e.histogram.appendGuesses(record, e.docs)
	record = wire.AppendInt(wire.AppendInt(record, e.postingsStart), e.positionsStart)
	return append(append(record, e.parts...), 0), e.err
}

// drain encodes the staged blocks. Unless the list is complete it leaves the last,
// whose last posting may yet grow.
func (e *Encoder) drain(complete bool) {
	s, at := &e.stage, 0
	for s.postings-at > BlockSize || complete && at < s.postings {
		end := min(at+BlockSize, s.postings)
		endsPart := end == s.postings
		for i := max(at+1, at+partPostings-len(e.partDocs)); i <= end && i < s.postings; i++ {
			if (s.docs[i]^s.docs[i-1])>>16 != 0 {
				end, endsPart = i, true
			}
		}
		e.encodeBlock(at, end)
		if at = end; endsPart {
			e.endPart()
		}
	}
	s.discard(at)
}

// encodeBlock encodes the staged postings from up to to.
func (e *Encoder) encodeBlock(from, to int) {
	docs, starts := e.stage.docs[from:to], e.stage.starts[from:to+1]
	var buffer [BlockSize]uint32
	extras := buffer[:len(docs)]
	for i := range extras {
		extras[i] = starts[i+1] - starts[i] - 1
	}
	e.partDocs = append(e.partDocs, docs...)
	e.blocks = appendExtras(e.appendBest(e.blocks, docs, extras), extras)
	if e.field.Positions {
		if e.page.add(e.stage.values[starts[0]:starts[len(docs)]], len(docs)); e.page.full() {
			e.endPage()
		}
	}
}

// appendBest encodes the frequency and norm of a block's best posting.
func (e *Encoder) appendBest(dst []byte, docs, extras []uint32) []byte {
	if e.norms == nil {
		return append(dst, 0)
	}
	// The norms are gathered first, so that their cache misses overlap.
	var norms [BlockSize]byte
	for i, doc := range docs {
		norms[i%BlockSize] = e.norms[doc]
	}
	var best uint64 // the saturation's bits, then the index
	scale := e.field.Scale
	for i, extra := range extras {
		saturation := scale.Saturation(extra+1, norms[i%BlockSize])
		e.histogram.add(saturation)
		best = max(best, uint64(math.Float32bits(saturation))<<32|uint64(i))
	}
	return append(wire.AppendInt(dst, extras[uint32(best)]+1), norms[uint32(best)])
}

func (e *Encoder) endPage() {
	e.pages = wire.AppendInt(e.pages, e.page.blocks-1)
	start := len(e.Positions)
	e.Positions = blockio.Seal(e.page.finish(e.Positions), start)
	size := int64(len(e.Positions) - start)
	if size > maxPageSize {
		e.err = errTooDense
	}
	e.pages = wire.AppendInt(e.pages, size)
	e.partPositions += size
}

func (e *Encoder) endPart() {
	if e.page.blocks > 0 {
		e.endPage()
	}
	start := len(e.Postings)
	e.Postings = append(append(appendContainers(e.Postings, e.partDocs), e.blocks...), e.pages...)
	e.Postings = blockio.Seal(e.Postings, start)
	size, key := int64(len(e.Postings)-start), e.partDocs[0]>>16

	e.parts = wire.AppendInt(e.parts, size)
	e.parts = wire.AppendInt(e.parts, e.partPositions)
	e.parts = wire.AppendInt(e.parts, key-e.lastKey)
	e.postingsSize, e.positionsSize = e.postingsSize+size, e.positionsSize+e.partPositions
	e.docs, e.lastKey = e.docs+len(e.partDocs), key
	e.partDocs, e.blocks, e.pages, e.partPositions = e.partDocs[:0], e.blocks[:0], e.pages[:0], 0
}
