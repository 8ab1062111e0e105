package segment

import (
	"github.com/klauspost/compress/zstd"

	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/wire"
)

// A storedWriter compresses the runs' stored rows in the order of their documents.
// Each block is a job.
type storedWriter struct {
	*finisher
	encoder   *zstd.Encoder
	order     *rowOrder
	left      int
	windows   []window
	directory []byte
	firstDoc  uint32 // of the last block written
}

// writeStored writes the stored rows, and appends the size of their directory.
func (f *finisher) writeStored(meta []byte) ([]byte, error) {
	if len(f.Stored) == 0 {
		return wire.AppendInt(meta, 0), nil
	}
	w := &storedWriter{finisher: f, order: f.newRowOrder(), left: f.numbering.Rows}
	for _, r := range f.runs {
		w.windows = append(w.windows, window{extent: r.stored, size: f.budget.readAhead(len(f.runs))})
	}
	var err error
	w.encoder, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false),
		zstd.WithEncoderConcurrency(f.Threads), zstd.WithWindowSize(1<<20))
	if err != nil {
		return nil, err
	}
	if err := runPipeline(f.ctx, f.budget, func() worker { return &storedWorker{w: w} }); err != nil {
		return nil, err
	}
	directory := blockio.Seal(w.directory, 0)
	_, err = f.sections[rowsSection].Write(directory)
	return wire.AppendInt(meta, len(directory)), err
}

type storedWorker struct {
	w          *storedWriter
	firstDoc   uint32
	rows, data []byte
}

func (s *storedWorker) take() (bool, error) {
	w := s.w
	var next uint32
	for s.rows = s.rows[:0]; w.left > 0 && len(s.rows) < storedBlockSize; w.left-- {
		at, err := w.order.next()
		if err != nil {
			return false, err
		}
		run, row := at.run, at.row
		record, _, err := w.windows[run].counted(false)
		if err != nil {
			return false, err
		}
		doc := w.runs[run].doc(row)
		if len(s.rows) == 0 {
			s.firstDoc, next = doc, doc
		}
		s.rows, next = wire.AppendBytes(wire.AppendInt(s.rows, doc-next), record), doc+1
		if w.windows[run].done() {
			w.windows[run] = window{}
		}
	}
	return len(s.rows) > 0, nil
}

func (s *storedWorker) do(emit func(output) error) error {
	w, firstDoc := s.w, s.firstDoc
	s.data = blockio.Seal(w.encoder.EncodeAll(s.rows, s.data[:0]), 0)
	return emit(output{data: [3][]byte{s.data}, last: true, write: func(data [3][]byte) error {
		w.directory = wire.AppendInt(wire.AppendInt(w.directory, firstDoc-w.firstDoc), len(data[0]))
		w.firstDoc = firstDoc
		_, err := w.sections[rowsSection].Write(data[0])
		return err
	}})
}
