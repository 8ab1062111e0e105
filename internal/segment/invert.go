package segment

import (
	"context"
	"math/bits"
	"unsafe"

	"github.com/tarn/tarn/internal/analysis"
	"github.com/tarn/tarn/internal/bulk"
)

// An inverter turns batches into runs: it scans the text into term numbers, sorts the
// distinct terms, and then sorts the occurrences by counting.
type inverter struct {
	builder  *Builder
	batch    *batch
	out      *RunWriter
	fields   []fieldScan
	reserved int64 // of the builder's room

	next   []uint32 // by term: its count, then where its next occurrence goes
	sorter keySorter
	sorted []byte
	record []byte
}

func newInverter(b *Builder, out *RunWriter) *inverter {
	return &inverter{builder: b, batch: b.newBatch(), out: out}
}

// invert makes a run of the batch, or several if its words are too many for one.
func (v *inverter) invert() error {
	b, rows := v.builder, len(v.batch.ids)
	if v.fields == nil {
		scratch := analysis.NewScratch()
		for _, field := range b.Options.Fields {
			analyzer := (*analysis.Analyzer)(field.Analyzer)
			v.fields = append(v.fields, fieldScan{Vocabulary: analyzer.NewVocabulary(scratch), ordinal: analyzer.Ordinal()})
		}
	}
	v.batch.sort()
	for i := range v.fields {
		v.fields[i].values = v.batch.fields[i]
	}
	oversized, stored := v.batch.weight > b.budget.share, v.batch.stored
	for from, to := 0, 0; from < rows; from = to {
		var size int64
		to, size = v.scan(from)
		if b.ctx.Err() != nil {
			return context.Cause(b.ctx)
		}
		v.out.Begin(v.batch.ids[from:to])
		for i := range v.fields {
			v.writeField(&v.fields[i])
		}
		stored = v.store(stored, from, to)
		if err := v.out.End(); err != nil {
			return err
		}
		for i := 0; i < len(v.fields) && size > b.budget.share/2; i++ {
			v.fields[i].forget()
		}
		oversized = oversized || size > b.budget.share
	}
	if v.batch.reset(); oversized { // a large row's memory is not kept
		*v = *newInverter(b, v.out)
	}
	return nil
}

// scan scans rows until the batch ends or the vocabularies fill their half of the thread's
// share. It returns the row after the last, and the size of the vocabularies.
func (v *inverter) scan(row int) (end int, size int64) {
	for i := range v.fields {
		v.fields[i].begin()
	}
	text := unsafe.String(unsafe.SliceData(v.batch.text), len(v.batch.text)) // Scan keeps none of it
	for ; row < len(v.batch.ids) && size <= v.builder.budget.share/2; row++ {
		size = 0
		for i := range v.fields {
			f := &v.fields[i]
			f.scanRow(uint32(row), text)
			size += f.vocabularySize()
		}
	}
	return row, size
}

func (v *inverter) writeField(f *fieldScan) {
	v.out.BeginField(f.norms, f.tokens)
	v.out.run.tooLong += f.stream.TooLong
	written := f.takeWritten()
	v.writeTerms(f)
	v.writeOccurrences(f)
	for _, key := range v.sorter.sort(len(written), func(i uint32) []byte { return written[i] }, nil) {
		v.out.addWritten(written[key.index])
	}
}

// writeTerms lists the stream's terms in order, and sets where each one's occurrences
// start. Those of dropped tokens, whose term is 0, go after all others.
func (v *inverter) writeTerms(f *fieldScan) {
	next := bulk.Resize(v.next, f.Len()+1)
	clear(next)
	for _, term := range f.stream.Terms {
		next[term]++
	}
	next[0] = 0
	at, list := uint32(0), &v.out.field().terms
	for _, key := range v.sorter.sort(len(next), f.Term, next) {
		count := next[key.index]
		v.out.addKey(list, key.bytes(&v.sorter), int64(count), f.written[key.index])
		next[key.index], at = at, at+count
	}
	next[0], v.next = at, next
}

func (v *inverter) writeOccurrences(f *fieldScan) {
	field, stream := v.out.field(), &f.stream
	if need := bits.Len32(f.lastPosition); need+bits.Len(uint(len(f.rowEnds))) <= 32 {
		field.positionBits = need
	}
	size, kept := field.occurrenceSize(), int(v.next[0])
	v.sorted = bulk.Resize(v.sorted, size*len(stream.Terms))
	start := uint32(0)
	for row, end := range f.rowEnds {
		terms, first := stream.Terms[start:end], uint64(row)<<field.positionBits
		if len(stream.Positions) == 0 && size == 4 {
			scatter(v.sorted, v.next, terms, uint32(first))
		} else {
			for i, term := range terms {
				position := uint64(i)
				if len(stream.Positions) > 0 {
					position = uint64(stream.Positions[int(start)+i])
				}
				if at := v.sorted[size*int(v.next[term]):]; size == 4 {
					le.PutUint32(at, uint32(first|position))
				} else {
					le.PutUint64(at, first|position)
				}
				v.next[term]++
			}
		}
		start = end
	}
	v.sorted = v.out.giveOccurrences(v.sorted[:size*kept])
}

// scatter places the 4-byte occurrences of a row whose tokens are at consecutive positions.
// Inlined, its loop would run out of registers.
//
//go:noinline
func scatter(sorted []byte, next, terms []uint32, first uint32) {
	for i, term := range terms {
		at := next[term]
		next[term] = at + 1
		le.PutUint32(sorted[4*int(at):4*int(at)+4], first+uint32(i))
	}
}

// store writes the stored rows from up to to, whose values are the first, and returns the rest.
func (v *inverter) store(values []span, from, to int) []span {
	for row := from; row < to && len(v.builder.Stored) > 0; row++ {
		for v.record = v.record[:0]; len(values) > 0 && int(values[0].row) == row; values = values[1:] {
			s := values[0]
			v.record = appendValue(v.record, int(s.column), s.literal, v.batch.text[s.start:s.end])
		}
		v.out.Store(v.record)
	}
	return values
}
