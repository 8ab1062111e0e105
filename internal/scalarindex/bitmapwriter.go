package scalarindex

import (
	"cmp"
	"encoding/binary"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/wire"
)

type bitmapEncoder struct {
	*blockWriter
	t            *keyType
	blockSize    int
	rows, others *roaring64.Bitmap
	block, index dictionaryBuilder
	firstKey     []byte // of block
	values       int
}

type dictionaryBuilder struct {
	data  []byte
	count int
}

func (d *dictionaryBuilder) add(key []byte, place extent) {
	d.data, d.count = appendHandle(wire.AppendBytes(d.data, key), place), d.count+1
}

func (d *dictionaryBuilder) finish() []byte {
	content := append(wire.AppendInt(nil, d.count), d.data...)
	d.data, d.count = d.data[:0], 0
	return content
}

// newBitmapEncoder takes the rows that are not null.
func newBitmapEncoder(out *output, t *keyType, opts WriterOptions, others *roaring64.Bitmap) *bitmapEncoder {
	return &bitmapEncoder{
		blockWriter: newBlockWriter(out, opts), t: t, blockSize: cmp.Or(opts.BlockSize, 16<<10),
		rows: roaring64.New(), others: others,
	}
}

func (e *bitmapEncoder) addRows(rows []uint64) { e.rows.AddMany(rows) }

func (e *bitmapEncoder) endValue(v predicate.Value) {
	key := e.t.appendKey(nil, v)
	if e.block.count == 0 {
		e.firstKey = key
	}
	e.block.add(key, e.write(encodeRows(e.rows, e.output)))
	e.rows.Clear()
	if e.values++; e.t.Class != predicate.ClassText || len(e.block.data) >= e.blockSize {
		e.flush()
	}
}

func (e *bitmapEncoder) flush() {
	if e.block.count > 0 {
		e.index.add(e.firstKey, e.writeBlock(e.block.finish()))
	}
}

func (e *bitmapEncoder) finish(nulls *roaring64.Bitmap) {
	e.flush()
	footer := appendExtent(nil, binary.BigEndian, e.write(encodeRows(nulls, e.output)))
	footer = appendExtent(footer, binary.BigEndian, e.write(encodeRows(e.others, e.output)))
	footer = appendExtent(footer, binary.BigEndian, e.writeBlock(e.index.finish()))
	e.write(appendInts(footer, e.values, bitmapVersion, bitmapMagic))
}

// appendInts appends big-endian int32s.
func appendInts(dst []byte, values ...int) []byte {
	for _, n := range values {
		dst = binary.BigEndian.AppendUint32(dst, uint32(n))
	}
	return dst
}
