package segment

import (
	"io"
	"slices"

	"github.com/tarn/tarn/internal/spill"
	"github.com/tarn/tarn/internal/wire"
	"github.com/tarn/tarn/postings"
)

// A run is an index of some rows in a simple form that is quick to write and to merge.
// Its rows are numbered from 0, in the order of their ids.
type run struct {
	rows            int
	firstID, lastID int64
	ids             extent // 8 bytes for each; empty if they follow one another
	fields          []runField
	stored          extent // each row's record, after its size

	// What the rows became in the archive.
	firstDoc uint32
	docs     []uint32 // nil if they follow one another
}

// A runField is the index of one field in a run.
type runField struct {
	tokens int64
	norms  extent
	// terms and written list ascending keys: each one's size, its bytes, then twice
	// its number of occurrences, plus one if it is a term that is also a written word.
	terms, written extent
	// occurrences has those of each term in turn. One is its row above a position of
	// positionBits: in 8 bytes if that is 32, and else in 4.
	occurrences  extent
	positionBits int
}

const widePositions = 32

func (f *runField) occurrenceSize() int {
	if f.positionBits == widePositions {
		return 8
	}
	return 4
}

func (r *run) doc(row int) uint32 {
	if r.docs == nil {
		return r.firstDoc + uint32(row)
	}
	return r.docs[row]
}

// An extent is a range of a spill buffer.
type extent struct {
	buffer     *spill.Buffer
	start, end int64
}

// A window reads an extent from front to back.
type window struct {
	extent
	size   int // how much to read at a time
	buf    []byte
	unread []byte
}

// readAhead returns the size for each of so many windows that are open together.
func readAhead(windows int) int { return min(max(4<<20/max(windows, 1), 512), 128<<10) }

// peek returns at least the next n bytes, or else all that are left.
func (w *window) peek(n int) ([]byte, error) {
	if len(w.unread) >= n || w.start == w.end {
		return w.unread, nil
	}
	kept, more := len(w.unread), int(min(int64(max(n, w.size)), w.end-w.start))
	w.buf = slices.Grow(append(w.buf[:0], w.unread...), more)[:kept+more]
	_, err := w.buffer.ReadAt(w.buf[kept:], w.start)
	w.unread, w.start = w.buf, w.start+int64(more)
	return w.unread, err
}

// counted returns the next bytes that follow their size, and the number after them if
// there is one. They are valid until the next call.
func (w *window) counted(numbered bool) (data []byte, number int64, err error) {
	const maxVarint = 10
	for need := maxVarint; ; {
		in := wire.Reader{}
		if in.Rest, err = w.peek(need); err != nil {
			return nil, 0, err
		}
		size := in.Int(1<<31 - 1 - 2*maxVarint)
		if need = size + 2*maxVarint; len(w.unread) < need && w.start < w.end {
			continue
		}
		if data = in.Next(size); numbered {
			number = in.Int64(1<<63 - 1)
		}
		if w.unread = in.Rest; in.Bad {
			return nil, 0, io.ErrUnexpectedEOF
		}
		return data, number, nil
	}
}

func (w *window) done() bool { return len(w.unread) == 0 && w.start == w.end }

// A RunWriter takes rows that are inverted already. Call Begin; then for each field in
// turn BeginField, its terms in order, and its written words in order; then Store for
// each row if there are stored columns; then End.
type RunWriter struct {
	builder           *Builder
	keys, occurrences *spill.Buffer
	run               *run
	target            *extent // what keys is growing
	pending           []byte  // for keys
	scratch           []byte
	count             int64 // the occurrences of the current term
	err               error
}

// NewRunWriter returns a writer of any number of runs, for use by one goroutine.
func (b *Builder) NewRunWriter() *RunWriter {
	return &RunWriter{builder: b, keys: b.pool.NewBuffer(), occurrences: b.pool.NewBuffer()}
}

// Begin starts a run of at least one row. Its rows are numbered from 0, as their ids,
// which ascend, are listed.
func (w *RunWriter) Begin(ids []int64) {
	w.run = &run{rows: len(ids), firstID: ids[0], lastID: ids[0], fields: make([]runField, 0, len(w.builder.Options.Fields))}
	consecutive := true
	for row, id := range ids {
		w.run.lastID, consecutive = id, consecutive && id == ids[0]+int64(row)
	}
	for i := 0; i < len(ids) && !consecutive; i++ {
		w.aim(&w.run.ids)
		w.pending = le.AppendUint64(w.pending, uint64(ids[i]))
	}
}

// BeginField starts the next field, given each row's norm and the sum of their lengths.
func (w *RunWriter) BeginField(norms []byte, tokens int64) {
	at := w.occurrences.Size()
	w.run.fields = append(w.run.fields, runField{
		tokens: tokens, occurrences: extent{w.occurrences, at, at}, positionBits: widePositions,
	})
	w.aim(&w.field().norms)
	w.writeKeys(norms)
}

func (w *RunWriter) field() *runField { return &w.run.fields[len(w.run.fields)-1] }

// Add takes more occurrences of the current term, with rows in place of documents.
func (w *RunWriter) Add(occurrences []postings.Occurrence) {
	w.scratch = w.scratch[:0]
	for _, o := range occurrences {
		w.scratch = le.AppendUint64(w.scratch, o)
	}
	w.scratch = w.giveOccurrences(w.scratch)
	w.count += int64(len(occurrences))
}

// giveOccurrences takes encoded occurrences, and returns their memory unless it keeps it.
func (w *RunWriter) giveOccurrences(data []byte) []byte {
	w.field().occurrences.end += int64(len(data))
	var kept bool
	if w.err == nil {
		kept, w.err = w.occurrences.Give(data)
	}
	if kept {
		return nil
	}
	return data
}

// EndTerm names the term whose occurrences were just added, and reports whether it had
// any. written says that it is a stem which some row wrote just so.
func (w *RunWriter) EndTerm(term []byte, written bool) bool {
	count := w.count
	if w.count = 0; count > 0 {
		w.addKey(&w.field().terms, term, count, written)
	}
	return count > 0
}

func (w *RunWriter) addKey(list *extent, key []byte, count int64, written bool) {
	if count <<= 1; written {
		count++
	}
	w.aim(list)
	w.pending = wire.AppendInt(wire.AppendBytes(w.pending, key), count)
}

// Store takes the encoded stored columns of the next row.
func (w *RunWriter) Store(record []byte) {
	w.aim(&w.run.stored)
	w.pending = wire.AppendBytes(w.pending, record)
}

// aim says which extent the next keys belong to. Nil ends the last.
func (w *RunWriter) aim(target *extent) {
	if target == w.target && len(w.pending) < 64<<10 {
		return
	}
	w.writeKeys(w.pending)
	w.pending = w.pending[:0]
	if w.target != nil {
		w.target.end = w.keys.Size()
	}
	if target != w.target && target != nil {
		*target = extent{w.keys, w.keys.Size(), w.keys.Size()}
	}
	w.target = target
}

func (w *RunWriter) writeKeys(data []byte) {
	if w.err == nil {
		_, w.err = w.keys.Write(data)
	}
}

// End gives the run to the builder.
func (w *RunWriter) End() error { return w.end(0) }

func (w *RunWriter) end(tooLong int64) error {
	if w.aim(nil); w.err == nil {
		w.builder.addRun(w.run, tooLong)
	}
	return w.err
}
