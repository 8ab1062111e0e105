package blockio

import (
	"context"
	"io"
	"slices"
	"sort"
	"sync"

	"github.com/tarn/tarn/archive"
)

// ForScan reads the head again and returns a reader for going through each section from
// front to back while ctx lasts. It reads ahead, and has a cache of its own, so that it
// neither trusts nor evicts what searches have read. It holds a few times that cache's size.
func (r *Reader) ForScan(ctx context.Context, cacheSize int64) (*Reader, error) {
	// A scan sizes its memory by the head, which so must not claim more than the file has.
	if err := r.source.reaches(ctx, r.Size()); err != nil {
		return nil, err
	}
	src := &readAhead{ctx: ctx, reader: r, size: min(maxRead, cacheSize/4), windows: make([]window, len(r.Sections))}
	scan, err := Open(ctx, src, Options{Cache: archive.NewCache(cacheSize), ExactReads: true})
	if err != nil {
		return nil, err
	}
	if scan.id != r.id {
		return nil, ErrReplaced
	}
	scan.round = src.size // it reads ahead by itself, so larger rounds would only take memory
	return scan, nil
}

// readAhead is a source that serves small reads from a window on each section.
type readAhead struct {
	ctx     context.Context
	reader  *Reader
	size    int64 // of a window
	mu      sync.Mutex
	windows []window
}

type window struct {
	offset int64
	data   []byte
}

func (a *readAhead) ReadAt(p []byte, offset int64) (int, error) {
	sections, end := a.reader.Sections, offset+int64(len(p))
	i := sort.Search(len(sections), func(i int) bool { return sections[i].Offset+sections[i].Size >= end })
	if i == len(sections) {
		return 0, io.EOF
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	w := &a.windows[i]
	if int64(len(p)) > a.size {
		return a.reader.source.ReadAtContext(a.ctx, p, offset)
	}
	if offset < w.offset || end > w.offset+int64(len(w.data)) {
		size := int(min(a.size, sections[i].Offset+sections[i].Size-offset))
		w.offset, w.data = offset, slices.Grow(w.data[:0], size)[:size]
		n, err := a.reader.source.ReadAtContext(a.ctx, w.data, offset)
		if w.data = w.data[:n]; n < len(p) {
			return 0, err
		}
	}
	return copy(p, w.data[offset-w.offset:]), nil
}
