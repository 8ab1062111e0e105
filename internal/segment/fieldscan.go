package segment

import (
	"bytes"

	"github.com/tarn/tarn/internal/analysis"
	"github.com/tarn/tarn/internal/bulk"
	"github.com/tarn/tarn/postings"
)

// bytesPerSortedTerm is what a term takes while a run is written: two sortKeys and a count.
const bytesPerSortedTerm = 36

// A fieldScan turns one field of some rows into term numbers.
type fieldScan struct {
	// The vocabulary outlives a run, so that a word is filtered and stemmed once.
	*analysis.Vocabulary
	ordinal bool
	written []bool // by term: whether a word equal to it was met
	values  []span // those of the batch that are yet to be scanned

	// The run so far.
	stream       analysis.Stream
	rowEnds      []uint32 // where each row's tokens end in the stream
	norms        []byte
	tokens       int64  // the sum of the rows' lengths
	lastPosition uint32 // a bound on their positions
	known        int    // how many terms the vocabulary had before it
}

// begin starts a run.
func (f *fieldScan) begin() {
	size := 0
	for _, value := range f.values {
		size += int(value.end - value.start)
	}
	f.stream = analysis.Stream{Terms: bulk.Resize(f.stream.Terms, size/5)[:0], Positions: f.stream.Positions[:0]}
	f.rowEnds, f.norms, f.tokens, f.lastPosition, f.known = f.rowEnds[:0], f.norms[:0], 0, 0, f.Len()
}

// scanRow scans the values of the next row, which are spans of text.
func (f *fieldScan) scanRow(row uint32, text string) {
	s, length, position := &f.stream, 0, uint32(0)
	for ; len(f.values) > 0 && f.values[0].row == row; f.values = f.values[1:] {
		if f.ordinal && position > 0 {
			s.Terms = append(s.Terms, 0)
		}
		start := len(s.Terms)
		length += f.Scan(s, text[f.values[0].start:f.values[0].end])
		if f.ordinal {
			position += uint32(len(s.Terms) - start)
		} else {
			for i := start; i < len(s.Positions); i++ {
				s.Positions[i] += position
			}
			position += s.End
		}
		position++ // one is left empty after each value
	}
	f.rowEnds, f.norms = append(f.rowEnds, uint32(len(s.Terms))), append(f.norms, postings.Norm(length))
	f.tokens, f.lastPosition = f.tokens+int64(length), max(f.lastPosition, position)
}

// vocabularySize returns about how many bytes the words take, up to the end of the run.
func (f *fieldScan) vocabularySize() int64 {
	return int64(f.Size()) + bytesPerSortedTerm*int64(f.Len()-f.known)
}

// forget empties the vocabulary.
func (f *fieldScan) forget() {
	f.Reset()
	f.written = f.written[:0]
}

// takeWritten returns the keys for Field.Written of the words that are new to the vocabulary.
func (f *fieldScan) takeWritten() (keys [][]byte) {
	f.written = append(f.written, make([]bool, f.Len()+1-len(f.written))...)
	var arena []byte
	f.TakeWritten(func(word []byte, term uint32) {
		if bytes.Equal(word, f.Term(term)) {
			f.written[term] = true
			return
		}
		start := len(arena)
		arena = appendWrittenKey(arena, word, f.Term(term))
		keys = append(keys, arena[start:])
	})
	return keys
}
