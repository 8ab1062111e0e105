package parquetfile

import (
	"io"
	"slices"
)

// An extent is the bytes of a file from start up to end.
type extent struct{ start, end int64 }

func (e extent) size() int64 { return e.end - e.start }

// A window reads a part of a file, and keeps the bytes that it read last.
type window struct {
	src   io.ReaderAt
	limit int64 // where the part ends
	ahead int64 // the least that a read asks for
	start int64
	bytes []byte
}

// held returns the bytes from an offset on that need no read.
func (w *window) held(offset int64) []byte {
	if offset < w.start || offset > w.start+int64(len(w.bytes)) {
		return nil
	}
	return w.bytes[offset-w.start:]
}

// peek lends at least size bytes from an offset, or all up to the limit.
func (w *window) peek(offset, size int64) ([]byte, error) {
	if held := w.held(offset); int64(len(held)) >= min(size, w.limit-offset) {
		return held, nil
	}
	size = min(max(size, w.ahead), w.limit-offset)
	w.start, w.bytes = offset, slices.Grow(w.bytes[:0], int(size))[:size]
	return w.bytes, w.readFull(w.bytes, offset)
}

// read gives the first bytes of p, or all of them.
func (w *window) read(p []byte, offset int64) (int, error) {
	if len(w.held(offset)) == 0 && int64(len(p)) >= w.ahead {
		return len(p), w.readFull(p, offset)
	}
	held, err := w.peek(offset, 1)
	return copy(p, held), err
}

// readAll fills p with what is held, and with one read of the rest.
func (w *window) readAll(p []byte, offset int64) error {
	if n := copy(p, w.held(offset)); n < len(p) {
		return w.readFull(p[n:], offset+int64(n))
	}
	return nil
}

func (w *window) readFull(p []byte, offset int64) error {
	switch n, err := w.src.ReadAt(p, offset); {
	case n == len(p):
		return nil
	case err == nil || err == io.EOF: //nolint:errorlint // ReadAt gives it bare
		return io.ErrUnexpectedEOF
	default:
		return err
	}
}

// A feed gives the library the pages that were chosen for it, as if they followed each other.
type feed struct {
	window
	pages []extent
}

// ReadAt is called for one stretch after another, by a reader that accepts a short read.
func (f *feed) ReadAt(p []byte, _ int64) (int, error) {
	if len(f.pages) == 0 {
		return 0, io.EOF
	}
	page := &f.pages[0]
	n, err := f.read(p[:min(int64(len(p)), page.size())], page.start)
	if err != nil {
		return 0, err
	}
	if page.start += int64(n); page.size() == 0 {
		f.pages = f.pages[1:]
	}
	return n, nil
}
