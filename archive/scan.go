package archive

import (
	"context"
	"io"
	"slices"
	"sort"
	"sync"
)

// scanCacheSize holds the lengths of some tens of millions of rows, which a scan returns to.
const scanCacheSize = 64 << 20

// ForScan reads the head again and returns a reader for going through each section from
// front to back while ctx lasts. It reads ahead, and has a cache of its own, so that it
// neither trusts nor evicts what searches have read.
func (r *Reader) ForScan(ctx context.Context) (*Reader, error) {
	// A scan sizes its memory by the head, which so must not claim more than the file has.
	if err := r.readFull(ctx, make([]byte, 1), r.Size()-1); err != nil {
		return nil, err
	}
	src := &readAhead{ctx: ctx, reader: r, windows: make([]window, len(r.sections))}
	scan, err := Open(ctx, src, Options{Cache: NewCache(scanCacheSize), ExactReads: true})
	if err == nil && scan.id != r.id {
		return nil, Corruptf("the file has changed since it was opened")
	}
	return scan, err
}

// readAhead is a source that serves small reads from a window on each section.
type readAhead struct {
	ctx     context.Context
	reader  *Reader
	mu      sync.Mutex
	windows []window
}

type window struct {
	offset int64
	data   []byte
}

func (a *readAhead) ReadAt(p []byte, offset int64) (int, error) {
	sections, end := a.reader.sections, offset+int64(len(p))
	i := sort.Search(len(sections), func(i int) bool { return sections[i].Offset+sections[i].Size >= end })
	if i == len(sections) {
		return 0, io.EOF
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	w := &a.windows[i]
	if len(p) > maxRead {
		return a.reader.readAt(a.ctx, p, offset)
	}
	if offset < w.offset || end > w.offset+int64(len(w.data)) {
		size := int(min(maxRead, sections[i].Offset+sections[i].Size-offset))
		w.offset, w.data = offset, slices.Grow(w.data[:0], size)[:size]
		n, err := a.reader.readAt(a.ctx, w.data, offset)
		if w.data = w.data[:n]; n < len(p) {
			return 0, err
		}
	}
	return copy(p, w.data[offset-w.offset:]), nil
}
