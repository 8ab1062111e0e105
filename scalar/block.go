package scalar

import (
	"encoding/binary"
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/tarn/tarn/internal/wire"
)

// A block is its content, a byte for its compression, and the IEEE CRC-32 of both,
// little-endian. Compressed content starts with its plain size, as a varint. For LZ4 the two
// sizes follow again, as little-endian int32s.
const blockTrailer = 5

const (
	plainBlock = iota
	zstdBlock
	lz4Block

	lz4Header = 8
)

var compressions = map[string]byte{"": plainBlock, "none": plainBlock, "zstd": zstdBlock, "lz4": lz4Block}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// openBlock checks a block and returns its plain content.
func openBlock(block []byte) ([]byte, error) {
	end := len(block) - blockTrailer
	if end < 0 || crc32.ChecksumIEEE(block[:end+1]) != binary.LittleEndian.Uint32(block[end+1:]) {
		return nil, corruptf("a block's checksum is wrong")
	}
	compression := block[end]
	if compression == plainBlock {
		return block[:end], nil
	}
	if compression != zstdBlock && compression != lz4Block {
		return nil, unsupportedf("block compression %d (3 is LZO); build the index with zstd, lz4 or none", compression)
	}

	const bestRatio = 1 << 15 // that zstd can reach
	r := newCursor(block[:end])
	size := r.Int64(min(int64(end)*bestRatio, 1<<31-1))
	plain := make([]byte, size)
	decoder, err := zstdDecoder()
	if compression == lz4Block {
		r.Next(lz4Header)
		var n int
		n, err = lz4.UncompressBlock(r.Rest, plain)
		plain = plain[:max(n, 0)]
	} else if err == nil {
		plain, err = decoder.DecodeAll(r.Rest, plain[:0])
	}
	if r.Bad || err != nil || int64(len(plain)) != size {
		return nil, corruptf("a block cannot be decompressed")
	}
	return plain, nil
}

// A blockWriter writes blocks, compressed if that saves an eighth.
type blockWriter struct {
	*output
	compression byte
	zstd        *zstd.Encoder
	lz4         *lz4.Compressor
	packed      []byte
}

func newBlockWriter(out *output, opts WriterOptions) *blockWriter {
	w := &blockWriter{output: out, compression: compressions[opts.Compression]}
	switch w.compression {
	case zstdBlock:
		w.zstd, out.err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false),
			zstd.WithEncoderLevel(zstd.EncoderLevelFromZstd(opts.CompressionLevel)))
	case lz4Block:
		w.lz4 = new(lz4.Compressor)
	}
	return w
}

// writeBlock may append to content. The extent leaves out the trailer, as the formats do.
func (w *blockWriter) writeBlock(content []byte) extent {
	compression := byte(plainBlock)
	if w.compression != plainBlock && w.err == nil {
		if w.compress(content); len(w.packed) < len(content)-len(content)/8 {
			content, compression = w.packed, w.compression
		}
	}
	content = append(content, compression)
	return w.write(binary.LittleEndian.AppendUint32(content, crc32.ChecksumIEEE(content))).with(-blockTrailer)
}

func (w *blockWriter) compress(content []byte) {
	w.packed = wire.AppendInt(w.packed[:0], len(content))
	if w.compression == zstdBlock {
		w.packed = w.zstd.EncodeAll(content, w.packed)
		return
	}
	header := len(w.packed)
	w.packed = append(w.packed, make([]byte, lz4Header+lz4.CompressBlockBound(len(content)))...)
	var n int
	n, w.err = w.lz4.CompressBlock(content, w.packed[header+lz4Header:])
	binary.LittleEndian.PutUint32(w.packed[header:], uint32(n))
	binary.LittleEndian.PutUint32(w.packed[header+4:], uint32(len(content)))
	w.packed = w.packed[:header+lz4Header+n]
}
