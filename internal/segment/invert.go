package segment

import (
	"bytes"
	"math/bits"
	"unsafe"

	"github.com/tarn/tarn/postings"
	"github.com/tarn/tarn/tokenize"
)

// An inverter turns batches into runs: it scans the text into term numbers, sorts the
// distinct terms, and then sorts the occurrences by counting.
type inverter struct {
	builder *Builder
	batch   *batch
	out     *RunWriter
	fields  []lexicon

	stream  tokenize.Stream
	rowEnds []uint32 // where each row's tokens end in the stream
	norms   []byte
	next    []uint32 // by term: its count, then where its next occurrence goes
	sorter  keySorter
	sorted  []byte
	record  []byte
}

// A lexicon is what an inverter knows of a field's words. It outlives a batch, so that
// a word is filtered and stemmed once.
type lexicon struct {
	*tokenize.Vocabulary
	written []bool // by term: whether a word equal to it was met
}

// resized returns n values of any content, in s's memory if that has room. New memory has
// some to spare, because touching fresh pages costs more than the work done in them.
func resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/8)
	}
	return s[:n]
}

func (v *inverter) invert() error {
	defer v.batch.reset()
	if v.out == nil {
		v.out, v.fields = v.builder.NewRunWriter(), make([]lexicon, len(v.batch.fields))
	}
	v.batch.sort()
	v.out.Begin(v.batch.ids)
	v.stream.TooLong = 0
	size := 0
	for i := range v.fields {
		if err := v.builder.ctx.Err(); err != nil {
			return err
		}
		analyzer, words := v.builder.Options.Fields[i].Analyzer, &v.fields[i]
		if words.Vocabulary == nil {
			words.Vocabulary = analyzer.NewVocabulary()
		}
		tokens, lastPosition := v.scan(words, analyzer.Ordinal(), v.batch.fields[i])
		v.out.BeginField(v.norms, tokens)
		written := words.takeWritten()
		v.writeTerms(words)
		v.writeOccurrences(lastPosition)
		for _, key := range v.sorter.sort(len(written), func(i uint32) []byte { return written[i] }, nil) {
			v.out.addKey(&v.out.field().written, written[key.index], 0, false)
		}
		if size += words.Size(); size > v.builder.share/2 {
			*words = lexicon{}
		}
	}
	if len(v.builder.Stored) > 0 {
		v.store()
	}
	return v.out.end(v.stream.TooLong)
}

// scan fills the stream and the norms from a field's values. It returns the sum of the
// rows' lengths, and a bound on their positions.
func (v *inverter) scan(words *lexicon, ordinal bool, values []span) (tokens int64, lastPosition uint32) {
	s := &v.stream
	s.Terms, s.Positions = resized(s.Terms, len(v.batch.text)/5/len(v.fields))[:0], s.Positions[:0]
	v.rowEnds, v.norms = v.rowEnds[:0], v.norms[:0]
	text := unsafe.String(unsafe.SliceData(v.batch.text), len(v.batch.text)) // Scan keeps none of it
	for row := range uint32(len(v.batch.ids)) {
		length, position := 0, uint32(0)
		for ; len(values) > 0 && values[0].row == row; values = values[1:] {
			if ordinal && position > 0 {
				s.Terms = append(s.Terms, 0)
			}
			start := len(s.Terms)
			length += words.Scan(s, text[values[0].start:values[0].end])
			if ordinal {
				position += uint32(len(s.Terms) - start)
			} else if len(s.Terms) > start {
				for i := start; i < len(s.Positions); i++ {
					s.Positions[i] += position
				}
				position = s.Positions[len(s.Positions)-1] + 1
			}
			position++ // one is left empty after each value
		}
		v.rowEnds, v.norms = append(v.rowEnds, uint32(len(s.Terms))), append(v.norms, postings.Norm(length))
		tokens, lastPosition = tokens+int64(length), max(lastPosition, position)
	}
	return tokens, lastPosition
}

// takeWritten returns the keys for Field.Written of the words that are new to l.
func (l *lexicon) takeWritten() (keys [][]byte) {
	l.written = append(l.written, make([]bool, l.Len()+1-len(l.written))...)
	var arena []byte
	l.TakeWritten(func(word []byte, term uint32) {
		if bytes.Equal(word, l.Term(term)) {
			l.written[term] = true
			return
		}
		start := len(arena)
		arena = appendWrittenKey(arena, word, l.Term(term))
		keys = append(keys, arena[start:])
	})
	return keys
}

// writeTerms lists the stream's terms in order, and sets where each one's occurrences
// start. Those of dropped tokens, whose term is 0, go after all others.
func (v *inverter) writeTerms(words *lexicon) {
	next := resized(v.next, words.Len()+1)
	clear(next)
	for _, term := range v.stream.Terms {
		next[term]++
	}
	next[0] = 0
	at, list := uint32(0), &v.out.field().terms
	for _, key := range v.sorter.sort(len(next), words.Term, next) {
		count := next[key.index]
		v.out.addKey(list, key.bytes(&v.sorter), int64(count), words.written[key.index])
		next[key.index], at = at, at+count
	}
	next[0], v.next = at, next
}

func (v *inverter) writeOccurrences(lastPosition uint32) {
	field := v.out.field()
	if need := bits.Len32(lastPosition); need+bits.Len(uint(len(v.rowEnds))) <= 32 {
		field.positionBits = need
	}
	size, kept := field.occurrenceSize(), int(v.next[0])
	v.sorted = resized(v.sorted, size*len(v.stream.Terms))
	start := uint32(0)
	for row, end := range v.rowEnds {
		terms, first := v.stream.Terms[start:end], uint64(row)<<field.positionBits
		if len(v.stream.Positions) == 0 && size == 4 {
			scatter(v.sorted, v.next, terms, uint32(first))
		} else {
			for i, term := range terms {
				position := uint64(i)
				if len(v.stream.Positions) > 0 {
					position = uint64(v.stream.Positions[int(start)+i])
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
func scatter(sorted []byte, next, terms []uint32, first uint32) {
	for i, term := range terms {
		at := 4 * int(next[term])
		next[term]++
		le.PutUint32(sorted[at:at+4], first+uint32(i))
	}
}

func (v *inverter) store() {
	values := v.batch.stored
	for row := range uint32(len(v.batch.ids)) {
		for v.record = v.record[:0]; len(values) > 0 && values[0].row == row; values = values[1:] {
			s := values[0]
			v.record = appendValue(v.record, int(s.column), s.literal, v.batch.text[s.start:s.end])
		}
		v.out.Store(v.record)
	}
}
