package parquetfile

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// widestWindow is the most that is allocated for a stream's history on the word of its header.
const widestWindow = 8 << 20

// A prefix decompresses the Zstandard body of a page as far as it is read.
type prefix struct {
	stored  []byte
	decoder *zstd.Decoder
	known   []byte // has room for all, so what was lent never moves
	size    int
}

var prefixes = sync.Pool{New: func() any { return new(prefix) }}

func (p *prefix) start(compressed []byte, size int) (err error) {
	p.known, p.size = slices.Grow(p.known[:0], size), size
	var frame zstd.Header
	if size == 0 {
		return nil
	}
	if frame.Decode(compressed) != nil || max(frame.WindowSize, frame.FrameContentSize) > widestWindow {
		p.known, err = boundedZstd{}.Decode(p.known, compressed)
		p.size = len(p.known)
		return err
	}
	if p.decoder == nil { // with no goroutines, so it needs no closing
		if p.decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(widestWindow)); err != nil {
			return err
		}
	}
	return p.decoder.Reset(bytes.NewReader(compressed))
}

func (p *prefix) close() { prefixes.Put(p) }

func (p *prefix) bytes(offset, size int) ([]byte, error) {
	end := offset + size
	if end > p.size || size < 0 {
		return nil, errShortPage
	}
	if have := len(p.known); end > have {
		const step = 8 << 10 // far less than a block, and far more than a usual value
		p.known = p.known[:min(end+step, p.size)]
		if _, err := io.ReadFull(p.decoder, p.known[have:]); err != nil {
			return nil, err
		}
	}
	return p.known[offset:end], nil
}

// byteArray returns the bytes that follow their size.
func (p *prefix) byteArray(offset int) ([]byte, error) {
	size, err := p.bytes(offset, 4)
	if err != nil {
		return nil, err
	}
	return p.bytes(offset+4, int(int32(binary.LittleEndian.Uint32(size))))
}
