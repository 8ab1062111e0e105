package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tarn/tarn/internal/parquettext"
	"github.com/tarn/tarn/internal/spill"
	"github.com/tarn/tarn/storage"
)

// A parquetColumn is a leaf of the schema. Inner fields are "outer.inner",
// and each element of a list is a value.
type parquetColumn struct {
	*column
	render parquettext.Renderer
}

func (s *scan) readParquetFile(ctx context.Context, f *file) error {
	source, err := storage.Open(ctx, f.location)
	if err != nil {
		return err
	}
	defer source.Close()
	return s.readParquet(ctx, f, source, f.size, true)
}

// A spool is a temporary copy of a stream, since Parquet is read from its end.
type spool struct {
	*spill.Buffer
	pool *spill.Pool
}

func (s *scan) readParquetStream(ctx context.Context, f *file, stream io.Reader) error {
	if f.spool == nil {
		pool := spill.NewPool(0, s.opts.TempDir)
		f.spool = &spool{pool.NewBuffer(), pool}
		if f.pipe != nil {
			f.pipe.spooled = true
		} else {
			defer f.removeSpool()
		}
		if _, err := io.Copy(f.spool, stream); err != nil {
			return err
		}
	}
	return s.readParquet(ctx, f, f.spool, f.spool.Size(), false)
}

func (f *file) removeSpool() {
	if f.spool != nil {
		f.spool.pool.Close()
		f.spool = nil
	}
}

// readParquet reads only the wanted columns' pages. If the bytes have not
// been counted as progress on their way here, it counts them by the row.
func (s *scan) readParquet(ctx context.Context, f *file, source io.ReaderAt, size int64, count bool) error {
	var file *parquet.File
	var names []string
	var leaves []*parquet.Column
	err := parquettext.Guard(func() (err error) {
		file, err = parquet.OpenFile(source, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(1<<20))
		if err == nil {
			walkLeaves(file.Root(), "", 0, func(name string, leaf *parquet.Column) {
				names, leaves = append(names, name), append(leaves, leaf)
			})
		}
		return err
	})
	if err != nil {
		return err
	}
	columns, err := s.declare(names...)
	if err != nil {
		return err
	}
	wanted := map[int]parquetColumn{}
	for i, c := range columns {
		if parquettext.HoldsText(leaves[i].Type()) {
			if err := s.sawText(c); err != nil {
				return err
			}
		}
		// The rows of a file with nothing wanted are still counted, by its last column.
		if c.wanted() || len(wanted) == 0 && i == len(columns)-1 {
			wanted[leaves[i].Index()] = parquetColumn{c, parquettext.RendererOf(leaves[i].Type())}
		}
	}
	if s.surveying {
		s.rows += file.NumRows()
		return nil
	}
	p := parquetRows{scan: s, columns: wanted}
	if count {
		p.bytesPerRow = float64(size) / float64(max(file.NumRows(), 1))
	}
	s.place = func() string { return fmt.Sprintf("%s, row %d", f.name, p.number+1) }
	for _, group := range file.RowGroups() {
		if err := p.readGroup(ctx, group); err != nil {
			return err
		}
	}
	return nil
}

// walkLeaves names the leaves under a group. The groups that a list or map
// wraps around its elements, the next wrappers levels, add nothing to a name.
func walkLeaves(group *parquet.Column, name string, wrappers int, visit func(string, *parquet.Column)) {
	for _, c := range group.Columns() {
		inner, innerWrappers := name, 0
		switch {
		case wrappers == 0:
			inner = strings.TrimPrefix(name+"."+c.Name(), ".")
		case wrappers == 2 && len(c.Columns()) == 1:
			innerWrappers = 1
		}
		if c.Leaf() {
			visit(inner, c)
			continue
		}
		switch parquettext.LogicalType(c.Type()).(type) {
		case *format.ListType:
			innerWrappers = 2
		case *format.MapType:
			innerWrappers = 1
		}
		walkLeaves(c, inner, innerWrappers, visit)
	}
}

type parquetRows struct {
	*scan
	columns     map[int]parquetColumn
	number      int64
	bytesPerRow float64
}

func (p *parquetRows) readGroup(ctx context.Context, group parquet.RowGroup) error {
	var chunks []parquet.ColumnChunk
	for i, chunk := range group.ColumnChunks() {
		if _, ok := p.columns[i]; ok {
			chunks = append(chunks, chunk)
		}
	}
	var reader parquet.RowReadSeekCloser
	if err := parquettext.Guard(func() error { reader = parquet.NewColumnChunkRowReader(chunks); return nil }); err != nil {
		return err
	}
	defer reader.Close()

	batch := make([]parquet.Row, 32) // few, because each row pins its pages
	for left := group.NumRows(); left > 0 && ctx.Err() == nil; {
		var n int
		err := parquettext.Guard(func() (err error) {
			n, err = reader.ReadRows(batch[:min(left, int64(len(batch)))])
			switch {
			case n > 0 && errors.Is(err, io.EOF):
				return nil
			case n == 0 && err == nil:
				return io.ErrUnexpectedEOF
			}
			return err
		})
		if err != nil {
			return err
		}
		for _, row := range batch[:n] {
			if err := p.readRow(row); err != nil {
				return err
			}
			p.number++
		}
		left -= int64(n)
		p.consumed.Add(int64(float64(n) * p.bytesPerRow))
	}
	return ctx.Err()
}

func (p *parquetRows) readRow(row parquet.Row) error {
	size := 0
	for _, value := range row {
		if value.IsNull() {
			continue
		}
		c := p.columns[value.Column()]
		text, literal := c.render(value)
		size += len(text)
		if err := p.add(c.column, text, literal); err != nil {
			return err
		}
	}
	return p.endRow(size)
}
