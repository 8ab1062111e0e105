package paimon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/tarn/tarn/internal/parquettext"
	"github.com/tarn/tarn/storage"
)

// How far a read may run past the page that is wanted.
const (
	lookUpBuffer = 8 << 10 // a page's header, or a small footer
	scanBuffer   = 1 << 20
)

// An openFile is a data file whose footer has been read.
type openFile struct {
	*dataFile
	io.Closer
	parquet *parquet.File
}

func (f *dataFile) checkFormat() error {
	if format := strings.TrimPrefix(path.Ext(f.Name), "."); format != "parquet" {
		return unsupportedf("%s is in the format %s, and Tarn reads only Parquet; leave out its columns, or set file.format = parquet and rewrite the table", f.Name, format)
	}
	return nil
}

func (f *dataFile) open(ctx context.Context, buffer int) (*openFile, error) {
	if err := f.checkFormat(); err != nil {
		return nil, err
	}
	object, err := storage.Open(ctx, f.location)
	if err != nil {
		return nil, err
	}
	file := &openFile{dataFile: f, Closer: object}
	err = parquettext.Guard(func() (err error) {
		file.parquet, err = parquet.OpenFile(object, f.Size, parquet.SkipMagicBytes(true), parquet.OptimisticRead(true),
			parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(buffer))
		return err
	})
	if err == nil && file.parquet.NumRows() != f.Rows {
		err = fmt.Errorf("it has %d rows, but its manifest says %d", file.parquet.NumRows(), f.Rows)
	}
	if err != nil {
		object.Close()
		return nil, fmt.Errorf("%s: %w", storage.Redact(f.location), err)
	}
	return file, nil
}

// A cursor reads one column of one file, at rising ids. It reads only the pages that hold
// them, if the file has a page index.
type cursor struct {
	file  *openFile
	name  string
	shape *shape

	groups []parquet.RowGroup // Parquet's own, from the next one on
	group  span               // the ids of the one being read
	rows   parquet.RowReadSeekCloser
	chunks []parquet.ColumnChunk
	next   int64 // the id that rows will give next
	row    [1]parquet.Row
}

func (f *openFile) cursor(column *field) (*cursor, error) {
	written := fieldWithID(f.fields, column.ID)
	shape, err := newShape(&column.Type, &written.Type, f.parquet.Root().Column(written.Name))
	c := &cursor{file: f, name: column.Name, shape: shape, groups: f.parquet.RowGroups(), group: span{f.first, f.first - 1}}
	return c, c.blame(err)
}

func (c *cursor) blame(err error) error {
	if err != nil {
		return fmt.Errorf("%s, column %q: %w", storage.Redact(c.file.location), c.name, err)
	}
	return nil
}

func (c *cursor) close() {
	if c != nil && c.rows != nil {
		c.rows.Close()
	}
}

func (c *cursor) read(id int64) (value cell, err error) {
	err = parquettext.Guard(func() error {
		if err := c.seek(id); err != nil {
			return err
		}
		for ; c.next <= id; c.next++ {
			if n, err := c.rows.ReadRows(c.row[:]); n == 0 {
				return errors.Join(io.ErrUnexpectedEOF, err)
			}
		}
		value, err = c.shape.decode(c.row[0])
		return err
	})
	return value, c.blame(err)
}

// seek moves to an id, or to a row before it from which reading on is the quickest way.
func (c *cursor) seek(id int64) error {
	if id > c.group.last {
		for ; id > c.group.last; c.groups = c.groups[1:] {
			c.group = span{c.group.last + 1, c.group.last + c.groups[0].NumRows()}
			c.chunks = c.groups[0].ColumnChunks()[c.shape.firstLeaf : c.shape.lastLeaf+1]
		}
		c.close()
		c.rows, c.next = parquet.NewColumnChunkRowReader(c.chunks), c.group.first
	}
	if id == c.next {
		return nil
	}
	for _, chunk := range c.chunks {
		switch _, err := chunk.OffsetIndex(); {
		case err == nil:
		case !errors.Is(err, parquet.ErrMissingOffsetIndex):
			return err
		case c.next > c.group.first: // a seek would start again from the first page
			return nil
		}
	}
	c.next = id
	return c.rows.SeekToRow(id - c.group.first)
}
