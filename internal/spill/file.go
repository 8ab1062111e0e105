package spill

import (
	"cmp"
	"errors"
	"io"
	"os"

	"github.com/tarn/tarn/internal/unnamed"
)

// A File is a temporary file that is gone once it is closed.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	// OSFile returns the file to map into memory.
	OSFile() *os.File
}

// A Folder makes files.
type Folder func() (File, error)

// In returns the folder at a path. An empty one means the system's folder for temporary files.
func In(dir string) Folder {
	return func() (File, error) {
		if file, ok := unnamed.Create(cmp.Or(dir, os.TempDir()), 0o600); ok {
			return &tempFile{File: file, removed: true}, nil
		}
		file, err := os.CreateTemp(dir, "tarn-spill-")
		if err != nil {
			return nil, err
		}
		// Where an open file can be removed, it has a name only for an instant.
		return &tempFile{File: file, removed: os.Remove(file.Name()) == nil}, nil
	}
}

type tempFile struct {
	*os.File
	removed bool
}

func (f *tempFile) OSFile() *os.File { return f.File }

func (f *tempFile) Close() error {
	err := f.File.Close()
	if !f.removed {
		err = errors.Join(err, os.Remove(f.Name()))
	}
	return err
}
