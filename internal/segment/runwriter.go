package segment

import (
	"github.com/tarn/tarn/internal/spill"
	"github.com/tarn/tarn/internal/wire"
	"github.com/tarn/tarn/postings"
)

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
	w.run = &run{fields: make([]runField, 0, len(w.builder.Options.Fields))}
	for _, id := range ids {
		w.addRow(id)
	}
}

// addRow adds a row to those that Begin was given.
func (w *RunWriter) addRow(id int64) {
	r := w.run
	if r.rows == 0 {
		r.firstID = id
	} else if r.consecutive() && id != r.lastID+1 {
		for row := range int64(r.rows) {
			w.listID(r.firstID + row)
		}
	}
	if !r.consecutive() {
		w.listID(id)
	}
	r.rows, r.lastID = r.rows+1, id
}

func (w *RunWriter) listID(id int64) {
	w.aim(&w.run.ids)
	w.pending = le.AppendUint64(w.pending, uint64(id))
}

// BeginField starts the next field, given each row's norm and the sum of their lengths.
func (w *RunWriter) BeginField(norms []byte, tokens int64) {
	at := w.occurrences.Size()
	w.run.fields = append(w.run.fields, runField{
		tokens: tokens, occurrences: extent{w.occurrences, at, at}, positionBits: widePositions,
	})
	w.addNorms(norms)
}

// addNorms adds norms to those that BeginField was given.
func (w *RunWriter) addNorms(norms []byte) {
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

func (w *RunWriter) addWritten(key []byte) { w.addKey(&w.field().written, key, 0, false) }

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
func (w *RunWriter) End() error {
	if w.aim(nil); w.err == nil {
		w.builder.addRun(w.run)
	}
	return w.err
}
