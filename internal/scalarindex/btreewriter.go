package scalarindex

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/wire"
)

// A btreeEncoder writes version 1, which all of Paimon's readers know.
type btreeEncoder struct {
	*blockWriter
	t           *keyType
	blockSize   int
	data, index entriesBuilder
	key, list   []byte
	count       int // of the rows in list
}

func newBTreeEncoder(out *output, t *keyType, opts WriterOptions) *btreeEncoder {
	return &btreeEncoder{blockWriter: newBlockWriter(out, opts), t: t, blockSize: cmp.Or(opts.BlockSize, 64<<10)}
}

func (e *btreeEncoder) addRows(rows []uint64) {
	list := e.list
	for _, row := range rows {
		list = binary.AppendUvarint(list, row)
	}
	e.list, e.count = list, e.count+len(rows)
}

func (e *btreeEncoder) endValue(v predicate.Value) {
	var count [binary.MaxVarintLen64]byte
	e.key = e.t.appendKey(e.key[:0], v)
	e.data.add(e.key, wire.AppendInt(count[:0], e.count), e.list)
	e.list, e.count = e.list[:0], 0
	if len(e.data.data)+len(e.data.offsets) > e.blockSize {
		e.flush()
	}
}

func (e *btreeEncoder) flush() {
	if len(e.data.data) > 0 {
		e.index.add(e.key, nil, appendHandle(nil, e.writeBlock(e.data.finish())))
	}
}

func (e *btreeEncoder) finish(nulls *roaring64.Bitmap) {
	e.flush()
	var nullsAt extent
	if !nulls.IsEmpty() {
		data := encodeRows(nulls, e.output)
		nullsAt = e.write(binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))).with(-crc32.Size)
	}
	footer := appendExtent(make([]byte, bloomHandle), binary.LittleEndian, e.writeBlock(e.index.finish()))
	footer = appendExtent(footer, binary.LittleEndian, nullsAt)
	e.write(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(footer, 1), btreeMagic))
}

type entriesBuilder struct {
	data, offsets []byte
	stride        int // the size of every entry, or 0 if they differ
}

// add takes the entry's value in two parts.
func (b *entriesBuilder) add(key, head, tail []byte) {
	start := len(b.data)
	b.offsets = binary.LittleEndian.AppendUint32(b.offsets, uint32(start))
	b.data = append(append(wire.AppendInt(wire.AppendBytes(b.data, key), len(head)+len(tail)), head...), tail...)
	if size := len(b.data) - start; start == 0 {
		b.stride = size
	} else if size != b.stride {
		b.stride = 0
	}
}

// finish returns the block's content, which lasts until the next entry is added.
func (b *entriesBuilder) finish() []byte {
	var content []byte
	if b.stride > 0 {
		content = append(binary.LittleEndian.AppendUint32(b.data, uint32(b.stride)), evenEntries)
	} else {
		content = append(binary.LittleEndian.AppendUint32(append(b.data, b.offsets...), uint32(len(b.offsets)/4)), unevenEntries)
	}
	*b = entriesBuilder{data: content[:0], offsets: b.offsets[:0]}
	return content
}
