package parquetfile

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	// widestWindow is the most that is allocated for a stream's history on the word of its header.
	widestWindow = 8 << 20
	// prefixStep is how much is taken from a stream at a time.
	prefixStep = 16 << 10
)

// A prefix decompresses the Zstandard body of a page as far as it is read. To a new process,
// fresh memory costs as much as decompressing does, so a prefix forgets what lies behind until
// it is first asked to go back.
type prefix struct {
	stored     []byte // the body as the file has it
	compressed []byte // its part that is in Zstandard
	size       int    // of that, decompressed

	stream *zstd.Decoder // nil once all has been taken
	known  []byte
	base   int // the offset of known
	keeps  bool
}

var (
	prefixes = sync.Pool{New: func() any { return new(prefix) }}
	streams  sync.Pool
)

// newPrefix has room for a body, in stored.
func newPrefix(size int) *prefix {
	p := prefixes.Get().(*prefix)
	if size > cap(p.stored) {
		p.stored = make([]byte, size, 2*size) // only what is used is touched
	}
	p.stored = p.stored[:size]
	return p
}

func (p *prefix) close() {
	p.endStream()
	prefixes.Put(p)
}

func (p *prefix) start(compressed []byte, size int) (err error) {
	p.compressed, p.size, p.known, p.base, p.keeps = compressed, size, p.known[:0], 0, false
	var frame zstd.Header
	if size > 0 && (frame.Decode(compressed) != nil || max(frame.WindowSize, frame.FrameContentSize) > widestWindow) {
		p.known, err = boundedZstd{}.Decode(slices.Grow(p.known, size), compressed)
		p.size = len(p.known)
	}
	return err
}

func (p *prefix) startStream() (err error) {
	if p.stream, _ = streams.Get().(*zstd.Decoder); p.stream == nil { // with no goroutines, so it needs no closing
		if p.stream, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(widestWindow)); err != nil {
			return err
		}
	}
	return p.stream.Reset(bytes.NewReader(p.compressed))
}

func (p *prefix) endStream() {
	if p.stream != nil {
		streams.Put(p.stream)
		p.stream = nil
	}
}

// bytes lends some bytes until the next call.
func (p *prefix) bytes(offset, size int) ([]byte, error) {
	if size < 0 || offset+size > p.size {
		return nil, errShortPage
	}
	if offset < p.base {
		p.endStream()
		p.known, p.base, p.keeps = p.known[:0], 0, true
	}
	for offset+size > p.base+len(p.known) {
		if err := p.step(offset); err != nil {
			return nil, err
		}
	}
	return p.known[offset-p.base:][:size], nil
}

// step takes more from the stream, and may forget what lies before an offset.
func (p *prefix) step(offset int) error {
	if p.stream == nil {
		if err := p.startStream(); err != nil {
			return err
		}
	}
	if passed := min(offset-p.base, len(p.known)); passed > 0 && !p.keeps {
		p.known, p.base = p.known[:copy(p.known, p.known[passed:])], p.base+passed
	}
	have := len(p.known)
	more := min(prefixStep, p.size-p.base-have)
	if have+more > cap(p.known) { // in few steps, since each leaves used memory behind
		p.known = append(make([]byte, 0, min(p.size, max(4*prefixStep, 64*have))), p.known...)
	}
	p.known = p.known[:have+more]
	_, err := io.ReadFull(p.stream, p.known[have:])
	if p.base+len(p.known) == p.size {
		p.endStream()
	}
	return err
}

// byteArray lends the bytes that follow their size.
func (p *prefix) byteArray(offset int) ([]byte, error) {
	header, err := p.bytes(offset, 4)
	if err != nil {
		return nil, err
	}
	size := int(int32(binary.LittleEndian.Uint32(header)))
	if size < 0 {
		return nil, errShortPage
	}
	whole, err := p.bytes(offset, 4+size)
	if err != nil {
		return nil, err
	}
	return whole[4:], nil
}
