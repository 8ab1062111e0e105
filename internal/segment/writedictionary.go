package segment

import (
	"bytes"
	"fmt"
	"math"

	"github.com/tarn/tarn/fst"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/wire"
	"github.com/tarn/tarn/postings"
)

// partitionSize returns how large to make the partitions of a field. A cold search
// reads the directory and a few partitions, which is least when both grow as a root.
func partitionSize(tokens int64) int {
	return min(max(int(3*math.Sqrt(float64(tokens))), 4<<10), 1<<20)
}

// A dictionaryWriter merges the runs' keys of one field into a dictionary, and their
// occurrences into posting lists. Each partition is a job.
type dictionaryWriter struct {
	*finisher
	field    *postings.Field // nil for written words, which have no lists
	stemmed  bool
	sources  []*runField
	merger   *keyMerger
	target   int     // the size of a partition
	consumed []int64 // how far each run's occurrences were handed out
	lastKey  []byte
	keyCount int64

	// What has been written.
	separators [][]byte
	offsets    []byte
	origin     postings.Origin
	block      []byte
}

// write writes the dictionary whose keys the runs hold in lists, and appends what the
// head says of it.
func (w *dictionaryWriter) write(meta []byte, lists []extent) (_ []byte, err error) {
	if w.merger, err = newKeyMerger(lists, w.budget.readAhead(len(lists))); err != nil {
		return nil, err
	}
	for _, source := range w.sources {
		w.consumed = append(w.consumed, source.occurrences.start)
	}
	w.mark()
	if first, _ := w.merger.least(); first != nil {
		err = runPipeline(w.ctx, w.budget, func() worker {
			return &partitionWorker{w: w, builder: fst.NewBuilder(), reader: newOccurrenceReader(w.finisher, w.sources)}
		})
	}
	return append(wire.AppendBytes(meta, fst.AppendDirectory(nil, w.separators)), w.offsets...), err
}

// mark notes that a partition could start here.
func (w *dictionaryWriter) mark() {
	w.offsets = le.AppendUint64(w.offsets, uint64(w.sections[termsSection].Size()))
	w.origin = postings.Origin{Postings: w.sections[postingsSection].Size(), Positions: w.sections[positionsSection].Size()}
}

// writeLists writes an output that holds parts and pages.
func (f *finisher) writeLists(data [3][]byte) error {
	if _, err := f.sections[postingsSection].Write(data[0]); err != nil {
		return err
	}
	_, err := f.sections[positionsSection].Write(data[1])
	return err
}

// writePartition writes the last output of a job, which also has its keys and records.
func (w *dictionaryWriter) writePartition(data [3][]byte) error {
	if err := w.writeLists(data); err != nil {
		return err
	}
	w.block = wire.AppendInt(wire.AppendInt(w.block[:0], w.origin.Postings), w.origin.Positions)
	w.block = blockio.Seal(append(w.block, data[2]...), 0)
	_, err := w.sections[termsSection].Write(w.block)
	w.mark()
	return err
}

// A partitionWorker encodes partitions.
type partitionWorker struct {
	w       *dictionaryWriter
	builder *fst.Builder
	reader  *occurrenceReader
	encoder postings.Encoder

	text   []byte
	keys   []plannedKey
	shares []share

	records, transducer, body []byte
}

// A plannedKey says where a key's text and shares end.
type plannedKey struct {
	text, shares int
	written      bool
}

// take merges keys until they should fill a partition. It goes by nothing that depends
// on how the rows were cut into runs.
func (p *partitionWorker) take() (bool, error) {
	w := p.w
	p.text, p.keys, p.shares = p.text[:0], p.keys[:0], p.shares[:0]
	for run, at := range w.consumed {
		p.reader.windows[run].start = at
	}
	c, run := w.merger.least()
	if c == nil {
		return false, nil
	}
	separator := []byte{}
	if w.keyCount > 0 {
		separator = bytes.Clone(fst.Separator(w.lastKey, c.key))
	}
	w.separators = append(w.separators, separator)

	var key []byte
	for size := 0; c != nil && size < w.target; w.keyCount++ {
		p.text = append(p.text, c.key...)
		key = p.text[len(p.text)-len(c.key):]
		var occurrences, flags int64
		for ; c != nil && bytes.Equal(c.key, key); c, run = w.merger.least() {
			if count := c.number >> 1; count > 0 {
				p.shares = append(p.shares, share{run, count})
				w.consumed[run] += count * int64(w.sources[run].occurrenceSize())
				occurrences += count
			}
			flags |= c.number
			if err := w.merger.pop(); err != nil {
				return false, err
			}
		}
		p.keys = append(p.keys, plannedKey{len(p.text), len(p.shares), flags&1 != 0})
		if size += 2 + len(key)/2; occurrences <= 96 { // likely to be inline
			size += 3 * int(occurrences)
		} else {
			size += 20
		}
	}
	w.lastKey = append(w.lastKey[:0], key...)
	for run, at := range w.consumed {
		p.reader.windows[run].end = at
	}
	return true, nil
}

func (p *partitionWorker) do(emit func(output) error) (err error) {
	const flushSize = 1 << 20
	w, e := p.w, &p.encoder
	e.Reset(w.field, w.norms)
	add := func(occurrences []postings.Occurrence) error {
		if e.Add(occurrences); len(e.Postings)+len(e.Positions) < flushSize {
			return nil
		}
		err := emit(output{data: [3][]byte{e.Postings, e.Positions}, write: w.writeLists})
		e.Postings, e.Positions = e.Postings[:0], e.Positions[:0]
		return err
	}

	p.records = p.records[:0]
	var before plannedKey
	for _, key := range p.keys {
		if err := p.builder.Add(p.text[before.text:key.text], termValue(len(p.records), w.stemmed, key.written)); err != nil {
			return err
		}
		if w.field != nil {
			if err := p.reader.read(p.shares[before.shares:key.shares], add); err != nil {
				return err
			}
			if p.records, err = e.End(p.records); err != nil {
				return fmt.Errorf("the term %.100q: %w", p.text[before.text:key.text], err)
			}
		}
		before = key
	}
	if p.transducer, err = p.builder.Finish(p.transducer[:0]); err != nil {
		return err
	}
	p.body = append(wire.AppendBytes(p.body[:0], p.transducer), p.records...)
	return emit(output{[3][]byte{e.Postings, e.Positions, p.body}, w.writePartition, true})
}
