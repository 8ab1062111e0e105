package scalarindex

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"math"

	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/wire"
)

// A BTree file is its data blocks, a bitmap of the null rows with its CRC-32, perhaps a Bloom
// filter, an index block, and a little-endian footer:
//
//	Bloom filter (20 bytes) | index block (int64, int32) | nulls (int64, int32) | version | magic
//
// Both sorts of block hold entries of a counted key and a counted value. In a data block the
// value lists the key's rows. In the index block it is the place of the block that the key ends.
const (
	btreeMagic  = 0x50425449
	btreeFooter = 52
	bloomHandle = 20

	// After its entries a block has an int32 and one of these.
	evenEntries   = 0 // the int32 is the size of each
	unevenEntries = 1 // it is their number, and their int32 offsets come before it

	// Version 1 lists rows as a count and varints. Version 2 starts a list with one of these.
	singleRow  = 0
	deltaRows  = 1
	bitmapRows = 2
)

type btree struct {
	*file
	version int
	nulls   extent
	*directory
}

func openBTree(ctx context.Context, f *file) (*btree, error) {
	r, err := f.footer(ctx, btreeFooter)
	if err != nil {
		return nil, err
	}
	bloom := r.extent(binary.LittleEndian)
	r.Next(bloomHandle - 12)
	index := r.extent(binary.LittleEndian)
	t := &btree{file: f, nulls: r.extent(binary.LittleEndian), version: r.int32(binary.LittleEndian)}
	if r.int32(binary.LittleEndian) != btreeMagic {
		return nil, corruptf("it does not end as a BTree file does")
	}
	if t.version != 1 && t.version != 2 {
		return nil, unsupportedf("version %d of the BTree format", t.version)
	}
	t.directory, err = load(ctx, f, index.with(blockTrailer), t.decodeIndex)
	// The footer has no checksum, and damage there must not hide the null rows.
	if err == nil && t.nulls.size == 0 && (t.nulls.offset != 0 || len(t.blocks) == 0 && bloom.size == 0 && index.offset != 0) {
		err = corruptf("its null rows are missing")
	}
	return t, err
}

func (t *btree) decodeIndex(data []byte) (*directory, int, error) {
	b, err := openEntries(data, t.t)
	if err != nil {
		return nil, 0, err
	}
	blocks, limits := make([]extent, 0, b.count), make(predicate.Values, 0, b.count)
	for at := 0; at < len(b.data); {
		var key, place []byte
		key, place, at = b.entry(at)
		handle, limit := cursor{wire.Reader{Rest: place}}, t.t.fromKey(key)
		if blocks, limits = append(blocks, handle.handle().with(blockTrailer)), append(limits, limit); handle.Bad || !limit.Valid {
			return nil, 0, t.wrongKeys()
		}
	}
	return newDirectory(blocks, limits), len(b.data) + len(blocks)*directoryEntrySize, nil
}

func (t *btree) decodeEntries(data []byte) (*entries, int, error) {
	b, err := openEntries(data, t.t)
	if err != nil {
		return nil, 0, err
	}
	if !b.sample() {
		return nil, 0, t.wrongKeys()
	}
	return b, cap(b.data) + 8*len(b.marks), nil
}

func (t *btree) find(ctx context.Context, c *predicate.Condition, found *collector) error {
	if c.Nulls && t.nulls.size > 0 {
		if err := loadEach(ctx, t.file, []extent{t.nulls.with(crc32.Size)}, decodeNulls, found.addSet); err != nil {
			return err
		}
	}
	for run := range t.runs(c.Edges()) {
		err := loadEach(ctx, t.file, t.blocks[run.from:run.to], t.decodeEntries, func(b *entries) error {
			return t.findIn(b, run.edges, c, found)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func decodeNulls(data []byte) (rowSet, int, error) {
	end := len(data) - crc32.Size
	if crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, 0, corruptf("the checksum of its null rows is wrong")
	}
	return decodeRowSet(data[:end])
}

// findIn adds the rows of the entries between each pair of edges.
func (t *btree) findIn(b *entries, edges predicate.Values, c *predicate.Condition, found *collector) error {
	for at := 0; len(edges) > 0 && at < len(b.data); edges = edges[min(2, len(edges)):] {
		if predicate.Compare(edges[0], b.last) > 0 {
			break
		}
		at = b.seek(at, &edges[0])
		end := len(b.data)
		if len(edges) > 1 {
			end = b.seekNear(at, &edges[1])
		}
		for at < end {
			var key, rows []byte
			if key, rows, at = b.entry(at); rows == nil || c.Fits(keyText(key)) && !t.addRows(rows, found) {
				return corruptf("an entry cannot be read")
			}
		}
	}
	return nil
}

// addRows reports whether a list of rows is sound.
func (t *btree) addRows(list []byte, found *collector) bool {
	count, carried := uint64(0), uint64(0) // all ones if each row is a step from the last
	if t.version == 2 && len(list) > 0 {
		switch form := list[0]; form {
		case singleRow:
			count = 1
		case deltaRows:
			carried = math.MaxUint64
		case bitmapRows:
			set, _, err := decodeRowSet(list[1:])
			return err == nil && found.addSet(set) == nil
		default:
			return false
		}
		list = list[1:]
	}
	if count == 0 {
		var n int
		if count, n = binary.Uvarint(list); n <= 0 || count == 0 {
			return false
		}
		list = list[n:]
	}
	for row := uint64(0); count > 0; count-- {
		step, n := binary.Uvarint(list)
		if n <= 0 {
			return false
		}
		row, list = row&carried+step, list[n:]
		found.add(row)
	}
	return len(list) == 0
}
