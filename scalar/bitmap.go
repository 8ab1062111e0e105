package scalar

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/wire"
)

// A bitmap file is a 64-bit Roaring bitmap for each value, among the blocks of a dictionary;
// the bitmaps of the null rows and of the others; an index block; and a big-endian footer:
//
//	nulls | others | index block (each int64, int32) | number of values | version | magic
//
// Both sorts of block hold a count, then keys with places: of a value's bitmap in the
// dictionary, and of the block that a key starts in the index block.
//
// Java sorts the dictionary by value and PyPaimon by the keys' bytes, which is the same only
// for strings. This package reads both orders. It gives every key of another type its own
// block, since both readers find that.
const (
	bitmapMagic   = 0x42474958
	bitmapVersion = 1
	bitmapFooter  = 48
)

type bitmapIndex struct {
	*file
	nulls, others extent
	index         *dictionary
}

// A dictionary is a block of either sort, in the order of its values.
type dictionary struct {
	values  []Value
	places  []extent
	byBytes bool // the file may have had them in PyPaimon's order
}

func openBitmap(ctx context.Context, f *file) (*bitmapIndex, error) {
	r, err := f.footer(ctx, bitmapFooter)
	if err != nil {
		return nil, err
	}
	b := &bitmapIndex{file: f, nulls: r.extent(binary.BigEndian), others: r.extent(binary.BigEndian)}
	index, values, version := r.extent(binary.BigEndian), r.int32(binary.BigEndian), r.int32(binary.BigEndian)
	if r.int32(binary.BigEndian) != bitmapMagic {
		return nil, corruptf("it does not end as a bitmap file does")
	}
	if version != bitmapVersion {
		return nil, unsupportedf("version %d of the bitmap format", version)
	}
	b.index, err = load(ctx, f, index.with(blockTrailer), func(block []byte) (*dictionary, int, error) {
		d, size, err := b.decodeDictionary(block)
		if err == nil && len(d.values) == values { // with a block for each value, any order will do
			d.byBytes = false
		}
		return d, size, err
	})
	return b, err
}

func (b *bitmapIndex) decodeDictionary(block []byte) (*dictionary, int, error) {
	data, err := openBlock(block)
	if err != nil {
		return nil, 0, err
	}
	type entry struct {
		key   []byte
		value Value
		place extent
	}
	var all []entry
	r := newCursor(data)
	for n := r.Count(); len(all) < n && !r.Bad; {
		key := r.Bytes()
		if all = append(all, entry{key, b.t.fromKey(key), r.handle()}); !all[len(all)-1].value.valid {
			r.Fail()
		}
	}
	if !r.Done() {
		return nil, 0, corruptf("its keys are not of the type %s", b.t)
	}
	d := &dictionary{byBytes: b.t.class != text && slices.IsSortedFunc(all, func(x, y entry) int { return bytes.Compare(x.key, y.key) })}
	slices.SortFunc(all, func(x, y entry) int { return compare(x.value, y.value) })
	for _, e := range all {
		d.values, d.places = append(d.values, e.value), append(d.places, e.place)
	}
	return d, len(data) + len(all)*directoryEntrySize, nil
}

func (b *bitmapIndex) find(ctx context.Context, c *Condition, found *collector) error {
	var bitmaps []extent
	if c.nulls {
		bitmaps = append(bitmaps, b.nulls)
	}
	blocks := b.index.places
	switch {
	case len(c.edges) == 0 || len(blocks) == 0:
		blocks = nil
	case c.pattern == nil && len(c.edges.complement()) == 0:
		blocks, bitmaps = nil, append(bitmaps, b.others)
	case !b.index.byBytes:
		blocks = nil
		for from, to := range c.blocks(len(b.index.places), b.index.values[1:]) {
			blocks = append(blocks, b.index.places[from:to]...)
		}
	}
	for _, block := range blocks {
		d, err := load(ctx, b.file, block.with(blockTrailer), b.decodeDictionary)
		if err != nil {
			return err
		}
		if len(d.values) == 0 {
			continue
		}
		c.runs(valueList(d.values), d.values[0], func(from, to int) {
			bitmaps = append(bitmaps, d.places[from:to]...)
		})
	}
	return loadEach(ctx, b.file, bitmaps, decodeRowSet, found.addSet)
}

type bitmapEncoder struct {
	*blockWriter
	t            Type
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
func newBitmapEncoder(out *output, t Type, opts WriterOptions, others *roaring64.Bitmap) *bitmapEncoder {
	return &bitmapEncoder{
		blockWriter: newBlockWriter(out, opts), t: t, blockSize: cmp.Or(opts.BlockSize, 16<<10),
		rows: roaring64.New(), others: others,
	}
}

func (e *bitmapEncoder) addRows(rows []uint64) { e.rows.AddMany(rows) }

func (e *bitmapEncoder) endValue(v Value) {
	key := e.t.appendKey(nil, v)
	if e.block.count == 0 {
		e.firstKey = key
	}
	e.block.add(key, e.write(encodeRows(e.rows, e.output)))
	e.rows.Clear()
	if e.values++; e.t.class != text || len(e.block.data) >= e.blockSize {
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
