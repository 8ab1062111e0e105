package input

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tarn/tarn/internal/parquetfile"
	"github.com/tarn/tarn/internal/parquettext"
	"github.com/tarn/tarn/internal/spill"
	"github.com/tarn/tarn/storage"
)

// A parquetColumn is a leaf of the schema. Inner fields are "outer.inner",
// and each element of a list is a value.
type parquetColumn struct {
	*column
	leaf   *parquetfile.Leaf
	render parquettext.Renderer
}

func (s *scan) readParquetFile(ctx context.Context, f *file) error {
	source, err := storage.Open(ctx, f.location)
	if err != nil {
		return err
	}
	defer source.Close()
	size, err := source.Size()
	if err != nil {
		return err
	}
	return s.readParquet(ctx, f, source, size, f.size)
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
	return s.readParquet(ctx, f, f.spool, f.spool.Size(), 0)
}

func (f *file) removeSpool() {
	if f.spool != nil {
		f.spool.pool.Close()
		f.spool = nil
	}
}

// readParquet reads only the wanted columns' pages. It counts so many bytes as
// progress, row by row: none if they were counted on their way here.
func (s *scan) readParquet(ctx context.Context, f *file, source io.ReaderAt, size, progress int64) error {
	file, err := parquetfile.Open(source, size)
	if err != nil {
		return err
	}
	var names []string
	var leaves []*parquet.Column
	walkLeaves(file.Root(), "", 0, func(name string, leaf *parquet.Column) {
		names, leaves = append(names, name), append(leaves, leaf)
	})
	columns, err := s.declare(names...)
	if err != nil {
		return err
	}
	var wanted []parquetColumn
	for i, c := range columns {
		if parquettext.HoldsText(leaves[i].Type()) {
			if err := s.sawText(c); err != nil {
				return err
			}
		}
		// With nothing wanted, the last column still shows that the rows exist.
		if c.wanted() || len(wanted) == 0 && i == len(columns)-1 {
			leaf := file.Leaf(leaves[i], parquetfile.Scan)
			defer leaf.Close()
			wanted = append(wanted, parquetColumn{c, leaf, parquettext.RendererOf(leaves[i].Type())})
		}
	}
	if s.surveying || len(wanted) == 0 {
		s.rows += file.Rows()
		return nil
	}

	var row int64
	s.place = func() string { return fmt.Sprintf("%s, row %d", f.name, row+1) }
	for counted := int64(0); row < file.Rows() && err == nil; row++ {
		if err := s.readParquetRow(wanted, row); err != nil {
			return err
		}
		if row%1024 == 0 || row == file.Rows()-1 {
			share := int64(float64(progress) * float64(row+1) / float64(file.Rows()))
			s.consumed.Add(share - counted)
			counted, err = share, ctx.Err()
		}
	}
	return err
}

func (s *scan) readParquetRow(columns []parquetColumn, row int64) error {
	size := 0
	for _, c := range columns {
		values, err := c.leaf.Row(row)
		if err != nil {
			return err
		}
		for _, value := range values {
			if value.IsNull() {
				continue
			}
			text, literal := c.render(value)
			if size += len(text); size > s.maxRow { // a dictionary can repeat a long value at no cost
				return errRowTooLong(s.maxRow)
			}
			if err := s.add(c.column, text, literal); err != nil {
				return err
			}
		}
	}
	return s.endRow(size)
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
