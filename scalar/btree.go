package scalar

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"math"
	"unsafe"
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

// A directory lists sorted blocks, with the limits that Condition.blocks takes.
type directory struct {
	blocks []extent
	limits []Value
}

const directoryEntrySize = int(unsafe.Sizeof(extent{}) + unsafe.Sizeof(Value{}))

func openBTree(ctx context.Context, f *file) (*btree, error) {
	r, err := f.footer(ctx, btreeFooter)
	if err != nil {
		return nil, err
	}
	r.Next(bloomHandle)
	index := r.extent(binary.LittleEndian)
	t := &btree{file: f, nulls: r.extent(binary.LittleEndian), version: r.int32(binary.LittleEndian)}
	if r.int32(binary.LittleEndian) != btreeMagic {
		return nil, corruptf("it does not end as a BTree file does")
	}
	if t.version != 1 && t.version != 2 {
		return nil, unsupportedf("version %d of the BTree format", t.version)
	}
	t.directory, err = load(ctx, f, index.with(blockTrailer), t.decodeIndex)
	return t, err
}

func (t *btree) decodeIndex(data []byte) (*directory, int, error) {
	b, size, err := t.decodeEntries(data)
	if err != nil {
		return nil, 0, err
	}
	d := &directory{make([]extent, b.count), make([]Value, b.count)}
	for i := range b.count {
		r := b.at(i)
		d.limits[i] = t.t.fromKey(r.Bytes())
		handle := newCursor(r.Bytes())
		if d.blocks[i] = handle.handle().with(blockTrailer); handle.Bad || !d.limits[i].valid {
			return nil, 0, corruptf("its keys are not of the type %s", t.t)
		}
	}
	return d, size + b.count*directoryEntrySize, nil
}

func (t *btree) find(ctx context.Context, c *Condition, found *collector) error {
	if c.nulls && t.nulls.size > 0 {
		if err := loadEach(ctx, t.file, []extent{t.nulls.with(crc32.Size)}, decodeNulls, found.addSet); err != nil {
			return err
		}
	}
	for from, to := range c.blocks(len(t.blocks), t.limits) {
		next := from
		err := loadEach(ctx, t.file, t.blocks[from:to], t.decodeEntries, func(b *entries) error {
			var floor Value
			if next > 0 {
				floor = t.limits[next-1]
			}
			next++
			return t.findIn(b, floor, c, found)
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

func (t *btree) findIn(b *entries, floor Value, c *Condition, found *collector) error {
	keys := &blockKeys{entries: b, t: &t.t}
	c.runs(keys, floor, func(from, to int) {
		r := b.at(from)
		for ; from < to && !keys.bad; from++ {
			r.Bytes()
			keys.bad = !t.addRows(r.Bytes(), found)
		}
	})
	if keys.bad {
		return corruptf("an entry cannot be read")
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
		if count, n = binary.Uvarint(list); n <= 0 {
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
