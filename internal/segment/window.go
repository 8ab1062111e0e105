package segment

import (
	"io"
	"slices"

	"github.com/tarn/tarn/internal/spill"
	"github.com/tarn/tarn/internal/wire"
)

// An extent is a range of a spill buffer.
type extent struct {
	buffer     *spill.Buffer
	start, end int64
}

// A window reads an extent from front to back.
type window struct {
	extent
	size   int // how much to read at a time
	buf    []byte
	unread []byte
}

// peek returns at least the next n bytes, or else all that are left.
func (w *window) peek(n int) ([]byte, error) {
	if len(w.unread) >= n || w.start == w.end {
		return w.unread, nil
	}
	kept, more := len(w.unread), int(min(int64(max(n, w.size)), w.end-w.start))
	w.buf = slices.Grow(append(w.buf[:0], w.unread...), more)[:kept+more]
	_, err := w.buffer.ReadAt(w.buf[kept:], w.start)
	w.unread, w.start = w.buf, w.start+int64(more)
	return w.unread, err
}

// counted returns the next bytes that follow their size, and the number after them if
// there is one. They are valid until the next call.
func (w *window) counted(numbered bool) (data []byte, number int64, err error) {
	const maxVarint = 10
	for need := maxVarint; ; {
		in := wire.Reader{}
		if in.Rest, err = w.peek(need); err != nil {
			return nil, 0, err
		}
		size := in.Int(1<<31 - 1 - 2*maxVarint)
		if need = size + 2*maxVarint; len(w.unread) < need && w.start < w.end {
			continue
		}
		if data = in.Next(size); numbered {
			number = in.Int64(1<<63 - 1)
		}
		if w.unread = in.Rest; in.Bad {
			return nil, 0, io.ErrUnexpectedEOF
		}
		return data, number, nil
	}
}

func (w *window) done() bool { return len(w.unread) == 0 && w.start == w.end }
