package scalarindex

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
	"sort"

	"github.com/tarn/tarn/internal/predicate"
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
	*directory
}

// A dictionary is a block of either sort, in the order of its values.
type dictionary struct {
	values  predicate.Values
	places  []extent
	byBytes bool // the file may have had them in PyPaimon's order
}

func (d *dictionary) Len() int           { return len(d.values) }
func (d *dictionary) Less(i, j int) bool { return predicate.Compare(d.values[i], d.values[j]) < 0 }

func (d *dictionary) Swap(i, j int) {
	d.values[i], d.values[j] = d.values[j], d.values[i]
	d.places[i], d.places[j] = d.places[j], d.places[i]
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
	b.directory, err = load(ctx, f, index.with(blockTrailer), func(block []byte) (*directory, int, error) {
		d, size, err := b.decodeDictionary(block)
		if err != nil {
			return nil, 0, err
		}
		if len(d.values) == 0 || d.byBytes && len(d.values) != values { // with a block for each value, any order will do
			return &directory{blocks: d.places}, size, nil
		}
		return &directory{d.places, d.values[1:]}, size, nil
	})
	return b, err
}

func (b *bitmapIndex) decodeDictionary(block []byte) (*dictionary, int, error) {
	data, err := openBlock(block)
	if err != nil {
		return nil, 0, err
	}
	r := newCursor(data)
	n := r.Int(len(data) / 3) // an entry has three lengths
	d := &dictionary{make(predicate.Values, n), make([]extent, n), b.t.Class != predicate.ClassText}
	var last []byte
	for i := range n {
		key := r.Bytes()
		if d.values[i], d.places[i] = b.t.fromKey(key), r.handle(); !d.values[i].Valid {
			r.Fail()
		}
		d.byBytes, last = d.byBytes && bytes.Compare(last, key) <= 0, key
	}
	if !r.Done() {
		return nil, 0, b.wrongKeys()
	}
	if !slices.IsSortedFunc(d.values, predicate.Compare) {
		sort.Sort(d)
	}
	return d, len(data) + n*directoryEntrySize, nil
}

func (b *bitmapIndex) find(ctx context.Context, c *predicate.Condition, found *collector) error {
	var bitmaps []extent
	if c.Nulls {
		bitmaps = append(bitmaps, b.nulls)
	}
	if c.TakesAllValues() {
		return loadEach(ctx, b.file, append(bitmaps, b.others), decodeRowSet, found.addSet)
	}
	for i := range b.within(c.Edges()) {
		d, err := load(ctx, b.file, b.blocks[i].with(blockTrailer), b.decodeDictionary)
		if err != nil {
			return err
		}
		if len(d.values) > 0 {
			c.Runs(d.values, func(from, to int) { bitmaps = append(bitmaps, d.places[from:to]...) })
		}
	}
	return loadEach(ctx, b.file, bitmaps, decodeRowSet, found.addSet)
}
