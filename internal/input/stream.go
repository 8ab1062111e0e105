package input

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tarn/tarn/internal/parallel"
	"github.com/tarn/tarn/storage"
)

const (
	// chunkBytes is what the decompressor hands to the parser at a time: enough
	// that they seldom wait on each other, little enough to stay in the CPU's cache.
	chunkBytes = 256 << 10
	// headBytes is how much of a file tells its format, separator and header.
	headBytes = 64 << 10
	// maxZstdWindow is the most memory that a frame may ask for, as in the zstd command.
	maxZstdWindow = 128 << 20
)

// textDecoder drops a byte-order mark, and decodes the UTF-16 that one announces.
func textDecoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// openText returns a file's text from its start, and a function to call when done with it.
func (s *scan) openText(ctx context.Context, f *file) (*bufio.Reader, func(), error) {
	if f.pipe != nil {
		return bufio.NewReaderSize(f.pipe.rewind(ctx, &s.consumed, s.surveying), chunkBytes), func() {}, nil
	}
	raw, err := storage.Stream(ctx, f.location)
	if err != nil {
		return nil, nil, err
	}
	text := readAhead(ctx, s.counted(raw))
	return bufio.NewReaderSize(text, chunkBytes), func() { text.Close(); raw.Close() }, nil
}

// counted makes what is read from r count as progress.
func (s *scan) counted(r io.Reader) io.Reader {
	if s.surveying {
		return r
	}
	return countingReader{r, &s.consumed}
}

func peek(text *bufio.Reader) ([]byte, error) {
	head, err := text.Peek(headBytes)
	return head, ignoreEOF(err)
}

// readAhead decompresses and decodes raw on a goroutine of its own. Reads of
// the result end with ctx, even while raw blocks.
func readAhead(ctx context.Context, raw io.Reader) io.ReadCloser {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		w.CloseWithError(parallel.Guard(func() error { return decode(w, raw) }))
	}()
	return r
}

func decode(w io.Writer, raw io.Reader) error {
	buffered := bufio.NewReaderSize(raw, chunkBytes)
	magic, err := buffered.Peek(4)
	if err = ignoreEOF(err); err != nil {
		return err
	}
	var plain io.Reader = buffered
	action := "reading"
	switch {
	case bytes.HasPrefix(magic, []byte{0x1f, 0x8b}):
		action = "decompressing gzip"
		plain, err = gzip.NewReader(buffered)
	case isZstd(magic):
		action = "decompressing zstd"
		var z *zstd.Decoder
		if z, err = zstd.NewReader(buffered, zstd.WithDecoderMaxWindow(maxZstdWindow)); err == nil {
			defer z.Close()
		}
		plain = z
	}
	if err == nil {
		chunks := bufio.NewWriterSize(w, chunkBytes)
		_, err = io.Copy(chunks, transform.NewReader(plain, textDecoder()))
		if err == nil {
			err = chunks.Flush()
		}
	}
	switch {
	case errors.Is(err, zstd.ErrWindowSizeExceeded):
		return fmt.Errorf(`%s: %w; if the file is sound, pipe it through "zstd -dc --long=31"`, action, err)
	case errors.Is(err, io.EOF): // in a header, where it must not pass for the end of the text
		return fmt.Errorf("%s: %w", action, io.ErrUnexpectedEOF)
	case err != nil:
		return fmt.Errorf("%s: %w", action, err)
	}
	return nil
}

// isZstd knows a frame's magic number, and those of the skippable frames
// with which parallel compressors begin.
func isZstd(magic []byte) bool {
	return len(magic) == 4 && (string(magic) == "\x28\xb5\x2f\xfd" || magic[0]>>4 == 5 && string(magic[1:]) == "\x2a\x4d\x18")
}

// A pipe is a file that can be read only once. What the survey takes from it
// is kept, and served again.
type pipe struct {
	raw     io.ReadCloser
	text    io.ReadCloser
	taken   [][]byte
	spooled bool // it carries Parquet, which is kept on disk instead
}

func (p *pipe) rewind(ctx context.Context, consumed *atomic.Int64, keep bool) io.Reader {
	if p.text == nil {
		p.text = readAhead(ctx, countingReader{p.raw, consumed})
	}
	var taken []io.Reader
	for _, piece := range p.taken {
		taken = append(taken, bytes.NewReader(piece))
	}
	if keep {
		return io.MultiReader(append(taken, io.TeeReader(p.text, p))...)
	}
	p.taken = nil
	return io.MultiReader(append(taken, p.text)...)
}

// Write keeps what the survey has read.
func (p *pipe) Write(text []byte) (int, error) {
	if !p.spooled {
		p.taken = append(p.taken, bytes.Clone(text))
	}
	return len(text), nil
}

func (p *pipe) close() {
	p.raw.Close()
	if p.text != nil {
		p.text.Close()
	}
}

type countingReader struct {
	r     io.Reader
	count *atomic.Int64
}

func (c countingReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.count.Add(int64(n))
	return n, err
}
