package scalarindex

import (
	"encoding/binary"
	"hash/crc32"
	"math"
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

	r := newCursor(block[:end])
	size := r.Int(math.MaxInt32)
	decompress := decompressZstd
	if compression == lz4Block {
		decompress = decompressLZ4
	}
	if plain := decompress(r.Rest, size); plain != nil && len(plain) == size {
		return plain, nil
	}
	return nil, corruptf("a block cannot be decompressed")
}

// decompressLZ4 returns nil for bad data, and allocates no more than the data could fill.
func decompressLZ4(packed []byte, size int) []byte {
	const bestRatio = 255
	if len(packed) < lz4Header || size/bestRatio > len(packed) {
		return nil
	}
	plain := make([]byte, size)
	n, err := lz4.UncompressBlock(packed[lz4Header:], plain)
	if err != nil {
		return nil
	}
	return plain[:n]
}

// decompressZstd is like decompressLZ4. No ratio is a useful bound here, but each of a frame's
// blocks gives at most 128 KiB. Their 3-byte headers are: last (1 bit), type (2 bits), size.
func decompressZstd(packed []byte, size int) []byte {
	const largestBlock, repeatedByte = 128 << 10, 1
	var frame zstd.Header
	rest, err := frame.DecodeAndStrip(packed)
	r := newCursor(rest)
	for left := size - largestBlock; left > 0 && !r.Bad; left -= largestBlock {
		if header := int(r.Byte()) | int(r.Byte())<<8 | int(r.Byte())<<16; header&1 == 1 {
			r.Fail()
		} else if header>>1&3 == repeatedByte {
			r.Next(1)
		} else {
			r.Next(header >> 3)
		}
	}
	decoder, setupErr := zstdDecoder()
	if r.Bad || err != nil || setupErr != nil {
		return nil
	}
	plain, err := decoder.DecodeAll(packed, make([]byte, 0, size))
	if err != nil {
		return nil
	}
	return plain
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
