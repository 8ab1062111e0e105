package parquetfile

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
)

// valuesAtOnce is how many values are taken from a page at a time.
const valuesAtOnce = 512

// A Leaf reads the values of one leaf of the schema, at rising rows. It serves one goroutine,
// and only Close may follow an error.
type Leaf struct {
	file      *File
	column    *parquet.Column
	repeated  bool
	readAhead int64

	nextGroup int
	chunk     *chunk
	page      parquet.Page
	reader    parquet.ValueReader // of the page
	sparse    *sparsePage         // or in their place
	buffer    []parquet.Value
	values    []parquet.Value // the buffer's unread ones
	next      int64           // the row that they start with
	row       []parquet.Value
}

// Leaf starts to read a leaf under Root. The reading ahead is LookUp or Scan.
func (f *File) Leaf(column *parquet.Column, readAhead int64) *Leaf {
	return &Leaf{file: f, column: column, repeated: column.MaxRepetitionLevel() > 0, readAhead: readAhead}
}

// Row lends the values of a row until the next call. There is at least one, which may be
// null, and no more unless the leaf is inside a list or a map.
func (l *Leaf) Row(row int64) ([]parquet.Value, error) {
	if l.repeated {
		err := Guard(func() error { return l.gather(row) })
		return l.row, err
	}
	if uint64(row-l.next) >= uint64(len(l.values)) {
		if err := Guard(func() error { return l.reach(row) }); err != nil {
			return nil, err
		}
	}
	return l.values[row-l.next:][:1], nil
}

// Close returns the buffers to the library.
func (l *Leaf) Close() {
	l.setPage(nil)
	if l.chunk != nil {
		l.chunk.close()
	}
}

// reach fills the buffer until it has the one value of a row.
func (l *Leaf) reach(row int64) error {
	err := l.openPage(row)
	if err == nil && l.sparse != nil {
		value, err := l.sparse.value(row)
		l.buffer = append(l.buffer[:0], value)
		l.values, l.next = l.buffer, row
		return noEOF(err)
	}
	for err == nil && row-l.next >= int64(len(l.values)) {
		l.next += int64(len(l.values))
		err = l.fill()
	}
	return noEOF(err)
}

// gather leaves the values of a row in l.row.
func (l *Leaf) gather(row int64) error {
	err := l.openPage(row)
	for ; err == nil && l.next <= row; l.next++ {
		err = l.takeRow()
	}
	return noEOF(err)
}

func (l *Leaf) takeRow() error {
	l.row = l.row[:0]
	for {
		if len(l.values) > 0 {
			n := 0
			for n < len(l.values) && (l.values[n].RepetitionLevel() > 0 || n+len(l.row) == 0) {
				n++
			}
			if l.row, l.values = append(l.row, l.values[:n]...), l.values[n:]; len(l.values) > 0 {
				return nil
			}
		}
		switch err := l.fill(); {
		case err == nil:
		case !errors.Is(err, io.EOF) || len(l.row) == 0:
			return err
		case l.chunk.at == l.chunk.end:
			return nil
		default: // the row may go on in the next page
			l.row = parquet.Row(l.row).Clone()
			if _, err := l.nextPage(l.chunk.row); err != nil {
				return err
			}
		}
	}
}

// openPage makes sure that a row starts in the present page.
func (l *Leaf) openPage(row int64) error {
	if row < l.next || row >= l.file.Rows() {
		return fmt.Errorf("row %d is not among those from %d to %d", row, l.next, l.file.Rows()-1)
	}
	for l.chunk == nil || row >= l.chunk.endRow {
		var first int64
		if l.Close(); l.chunk != nil {
			first = l.chunk.endRow
		}
		next, err := l.file.chunk(l.nextGroup, l.column, first, l.readAhead)
		if l.chunk, l.nextGroup = next, l.nextGroup+1; err != nil {
			return err
		}
	}
	for row >= l.chunk.row {
		first, err := l.nextPage(row)
		if err != nil {
			return err
		}
		if l.page != nil && row < l.chunk.row {
			l.setPage(l.page.Slice(row-first, l.page.NumRows()))
			l.next = row
		}
	}
	return nil
}

// nextPage opens the next page that may hold the start of a row, and returns the first row that
// does start in it.
func (l *Leaf) nextPage(row int64) (first int64, err error) {
	l.setPage(nil)
	h, err := l.chunk.findPage(row)
	if err != nil {
		return 0, err
	}
	if first = l.chunk.row; l.readAhead < Scan && l.chunk.readsSparsely(h) {
		l.sparse, err = l.chunk.sparsePage(h)
		return first, err
	}
	page, err := l.chunk.decodePage(h)
	if err == nil {
		l.setPage(page)
	}
	return first, err
}

func (l *Leaf) setPage(page parquet.Page) {
	if l.sparse != nil {
		l.sparse.body.close()
		l.sparse = nil
	}
	parquet.Release(l.page)
	if l.page, l.values = page, nil; page != nil {
		l.reader = page.Values()
	}
}

// fill replaces the buffer's values with the page's next, or returns io.EOF.
func (l *Leaf) fill() error {
	size := int(min(valuesAtOnce, l.page.NumValues()))
	l.buffer = slices.Grow(l.buffer[:0], size)
	n, err := l.reader.ReadValues(l.buffer[:size])
	switch l.values = l.buffer[:n]; {
	case n == 0 && err == nil:
		return io.EOF
	case n > 0 && errors.Is(err, io.EOF):
		return nil
	}
	return err
}

func noEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return errShortPage
	}
	return err
}
