// Package parquetfile reads the columns of a Parquet file at chosen rows.
//
// The Parquet library decodes the footer and the pages. This package chooses the pages, so
// that one is never decompressed only to be passed, and checks their sizes first, since the
// library allocates whatever a page's header asks for.
package parquetfile

import (
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
)

// How far a read may run past the bytes that are wanted.
const (
	LookUp = 8 << 10 // enough for a page's header, or a small footer
	Scan   = 1 << 20
)

// A File is a Parquet file whose footer has been read. It is safe for concurrent use.
type File struct {
	footer *parquet.File
	src    io.ReaderAt
}

// Open reads the footer of a file.
func Open(src io.ReaderAt, size int64) (*File, error) {
	f := &File{src: src}
	return f, Guard(func() (err error) {
		f.footer, err = parquet.OpenFile(src, size, parquet.SkipMagicBytes(true), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true),
			parquet.OptimisticRead(true), parquet.ReadBufferSize(LookUp), parquet.FileCompressionCodecs(boundedZstd{&parquet.Zstd}, boundedSnappy{&parquet.Snappy}))
		if err != nil {
			return err
		}
		left := f.Rows()
		for _, group := range f.footer.RowGroups() {
			if group.NumRows() < 0 || group.NumRows() > left {
				left = -1
				break
			}
			left -= group.NumRows()
		}
		if left != 0 {
			return fmt.Errorf("its row groups do not add up to its %d rows", f.Rows())
		}
		return nil
	})
}

// Rows returns the number of rows.
func (f *File) Rows() int64 { return f.footer.NumRows() }

// Root returns the group that holds all the columns.
func (f *File) Root() *parquet.Column { return f.footer.Root() }

// Leaves returns the leaves under a column, in order.
func Leaves(column *parquet.Column) (leaves []*parquet.Column) {
	if column.Leaf() {
		return []*parquet.Column{column}
	}
	for _, inner := range column.Columns() {
		leaves = append(leaves, Leaves(inner)...)
	}
	return leaves
}

// Guard runs a call into the Parquet library, which panics on some damaged files.
func Guard(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = fmt.Errorf("cannot read it as Parquet: %w", err)
		}
	}()
	return call()
}
