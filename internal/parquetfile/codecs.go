package parquetfile

import (
	"errors"
	"sync"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/compress"
)

// Zstandard and Snappy each give a size of their own, which the library's codecs allocate.
// These keep to the room that the page's header asked for.
type (
	boundedZstd   struct{ compress.Codec }
	boundedSnappy struct{ compress.Codec }
)

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func (boundedZstd) Decode(dst, src []byte) ([]byte, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	return decoder.DecodeAll(src, dst[:0])
}

func (c boundedSnappy) Decode(dst, src []byte) ([]byte, error) {
	if size, err := snappy.DecodedLen(src); err == nil && size > cap(dst) {
		return nil, errors.New("a page is larger than its header says")
	}
	return c.Codec.Decode(dst, src)
}
