package scalarindex

import (
	"bufio"
	"cmp"
	"container/heap"
	"encoding/binary"
	"errors"
	"io"

	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/spill"
	"github.com/tarn/tarn/internal/wire"
)

// A runWriter writes a sorted run: for each value its counted key, the number of its rows, and
// the steps from one row to the next, all as varints.
type runWriter struct {
	*bufio.Writer
	t           *keyType
	head, steps []byte
	count       int
	last        uint64
}

func (w *runWriter) addRows(rows []uint64) {
	for _, row := range rows {
		w.steps, w.last = binary.AppendUvarint(w.steps, row-w.last), row
	}
	w.count += len(rows)
}

func (w *runWriter) endValue(v predicate.Value) {
	w.head = w.t.appendKey(w.head[:0], v)
	// Flush reports a failure.
	_, _ = w.Write(wire.AppendInt(wire.AppendBytes(w.AvailableBuffer(), w.head), w.count))
	_, _ = w.Write(w.steps)
	w.steps, w.count, w.last = w.steps[:0], 0, 0
}

func (s *sorter) spill() error {
	if s.pool == nil {
		s.pool = spill.NewPool(0, s.tempDir)
	}
	run := s.pool.NewBuffer()
	s.runs = append(s.runs, run)
	w := &runWriter{Writer: bufio.NewWriter(run), t: s.t}
	return cmp.Or(s.sortBatch(w), w.Flush())
}

// drain gives a sink all the rows.
func (s *sorter) drain(sink groupSink) error {
	if len(s.runs) == 0 {
		return s.sortBatch(sink)
	}
	if err := s.spill(); err != nil {
		return err
	}
	var queue runQueue
	buffer := int(min(s.memory/int64(len(s.runs)), 256<<10))
	for i, run := range s.runs {
		r := &runReader{Reader: bufio.NewReaderSize(io.NewSectionReader(run, 0, run.Size()), buffer), order: i}
		if err := r.nextValue(s.t); err != nil {
			return err
		}
		if r.value.Valid {
			heap.Push(&queue, r)
		}
	}
	rows := make([]uint64, 0, rowsBatch)
	for len(queue) > 0 {
		r := queue[0]
		value := r.value
		if err := cmp.Or(s.stopped(), r.copyRows(sink, rows), r.nextValue(s.t)); err != nil {
			return err
		}
		if r.value.Valid {
			heap.Fix(&queue, 0)
		} else {
			heap.Pop(&queue)
		}
		if len(queue) == 0 || queue[0].value != value {
			sink.endValue(value)
		}
	}
	return nil
}

func (s *sorter) close() error {
	pool := s.pool
	if *s = (sorter{}); pool == nil {
		return nil
	}
	return pool.Close()
}

type runReader struct {
	*bufio.Reader
	order int             // earlier runs have the lower rows
	value predicate.Value // null at the end
}

func (r *runReader) nextValue(t *keyType) error {
	size, err := binary.ReadUvarint(r)
	if r.value = (predicate.Value{}); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	key := make([]byte, size)
	_, err = io.ReadFull(r, key)
	r.value = t.fromKey(key)
	return err
}

func (r *runReader) copyRows(sink groupSink, rows []uint64) error {
	count, err := binary.ReadUvarint(r)
	for row, step := uint64(0), uint64(0); count > 0 && err == nil; count-- {
		step, err = binary.ReadUvarint(r)
		row += step
		if rows = append(rows, row); count == 1 || len(rows) == cap(rows) {
			sink.addRows(rows)
			rows = rows[:0]
		}
	}
	return err
}

// A runQueue is a heap of runs, by their next value.
type runQueue []*runReader

func (q runQueue) Len() int      { return len(q) }
func (q runQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *runQueue) Push(r any)   { *q = append(*q, r.(*runReader)) }

func (q runQueue) Less(i, j int) bool {
	return cmp.Or(predicate.Compare(q[i].value, q[j].value), q[i].order-q[j].order) < 0
}

func (q *runQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
