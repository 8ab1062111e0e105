package paimon

import (
	"context"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/tarn/tarn/internal/parquetfile"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/storage"
)

// An openFile is a data file whose footer has been read.
type openFile struct {
	*dataFile
	io.Closer
	location string
	parquet  *parquetfile.File
}

func (f *dataFile) checkFormat() error {
	if format := strings.TrimPrefix(path.Ext(f.Name), "."); format != "parquet" {
		return tablefile.Unsupportedf("%s is in the format %s, and Tarn reads only Parquet; leave out its columns, or set file.format = parquet and rewrite the table", f.Name, format)
	}
	return nil
}

func (t *Table) openData(ctx context.Context, f *dataFile) (*openFile, error) {
	if err := f.checkFormat(); err != nil {
		return nil, err
	}
	location := t.dataLocation(f)
	object, err := storage.Open(ctx, location)
	if err != nil {
		return nil, err
	}
	file, err := parquetfile.Open(object, f.Size)
	if err == nil && file.Rows() != f.Rows {
		err = fmt.Errorf("it has %d rows, but its manifest says %d", file.Rows(), f.Rows)
	}
	if err != nil {
		object.Close()
		return nil, blameFile(location, err)
	}
	return &openFile{f, object, location, file}, nil
}

func (f *openFile) cursor(column *tablefile.Field, readAhead int64) (*tablefile.Cursor, error) {
	c, err := tablefile.NewCursor(f.parquet, f.written(column), &column.Type, readAhead)
	if err != nil {
		return nil, fmt.Errorf("%s, column %q: %w", storage.Redact(f.location), column.Name, err)
	}
	return c, nil
}

func (f *openFile) blame(column *tablefile.Field, id int64, err error) error {
	return fmt.Errorf("%s, column %q, row %d: %w", storage.Redact(f.location), column.Name, id, err)
}
