package scalarindex

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"math"
	"runtime"

	"github.com/tarn/tarn/internal/predicate"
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
	index   *entries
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
	t.index, err = load(ctx, f, index.with(blockTrailer), t.decodeIndex)
	// The footer has no checksum, and damage there must not hide the null rows.
	if err == nil && t.nulls.size == 0 && (t.nulls.offset != 0 || t.index.count == 0 && bloom.size == 0 && index.offset != 0) {
		err = corruptf("its null rows are missing")
	}
	return t, err
}

func (t *btree) decodeIndex(block []byte) (*entries, int, error) { return t.decodeEntries(block, 1) }

func (t *btree) decodeData(block []byte) (*entries, int, error) {
	const sampleStep = 8 // trades the entries that a look-up passes against the sketch's size
	return t.decodeEntries(block, sampleStep)
}

// batch is how many look-ups of an IN wait for memory together.
const batch = 24

func (t *btree) find(ctx context.Context, c *predicate.Condition, found *collector) error {
	if c.Nulls && t.nulls.size > 0 {
		if err := loadEach(ctx, t.file, []extent{t.nulls.with(crc32.Size)}, decodeNulls, found.addSet); err != nil {
			return err
		}
	}
	blocks, edges := make([]extent, 0, batch), make([]predicate.Values, 0, batch)
	for at, rest := 0, c.Edges(); len(rest) > 0 && at < len(t.index.data); {
		for blocks, edges = blocks[:0], edges[:0]; len(blocks) < batch && len(rest) > 0 && at < len(t.index.data); {
			var limit []byte
			if blocks, limit, at = t.appendBlocks(blocks, at, rest); at < 0 {
				return corruptf("its list of blocks cannot be read")
			}
			// Later ranges may start in the last block, and one of those may go on beyond it.
			first := min(2, len(rest))
			passed := first
			for passed < len(rest) && t.t.compare(limit, &rest[passed]) >= 0 {
				passed++
			}
			for len(edges) < len(blocks) {
				edges = append(edges, rest[:passed])
			}
			rest = rest[max(passed&^1, first):]
		}
		if 1 < len(blocks) && len(blocks) <= batch {
			t.prefetch(blocks, edges)
		}
		next := 0
		err := loadEach(ctx, t.file, blocks, t.decodeData, func(b *entries) error {
			next++
			return t.findIn(b, edges[next-1], c, found)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// appendBlocks appends the blocks that the first range of some edges may reach, from an entry of the
// index on. It returns the last one's limit, and the next entry's offset, which is negative after damage.
func (t *btree) appendBlocks(blocks []extent, at int, edges predicate.Values) (_ []extent, limit []byte, next int) {
	for at = t.index.seek(at, &edges[0]); at < len(t.index.data); {
		var handle cursor
		limit, handle.Rest, at = t.index.entry(at)
		if blocks = append(blocks, handle.handle().with(blockTrailer)); handle.Bad {
			return nil, nil, -1
		}
		if len(edges) > 1 && t.t.compare(limit, &edges[1]) >= 0 {
			break
		}
	}
	return blocks, limit, at
}

// prefetch reads the memory that a search of each cached block will. No step waits for the
// block before, so the processor has the misses of all in flight at once.
func (t *btree) prefetch(blocks []extent, edges []predicate.Values) {
	var cached [batch]*entries
	for i, block := range blocks {
		cached[i], _ = t.shelf.Get(block.offset).(*entries)
	}
	var guesses [batch]int
	for i, b := range cached {
		if b != nil && b.sketched.Load() {
			guesses[i] = b.guess(b.mark(&edges[i][0]))
		} else {
			cached[i] = nil
		}
	}
	var sum uint64
	for i, b := range cached {
		if b != nil {
			sum += b.marks[guesses[i]] + uint64(b.near(guesses[i]))
		}
	}
	for i, b := range cached {
		if b != nil {
			sum += uint64(b.touch(int(uint32(b.marks[max(guesses[i]-1, 0)]))))
		}
	}
	runtime.KeepAlive(sum)
}

func decodeNulls(data []byte) (rowSet, int, error) {
	end := len(data) - crc32.Size
	if crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, 0, corruptf("the checksum of its null rows is wrong")
	}
	return decodeRowSet(data[:end])
}

// findIn adds the rows of the entries between each pair of edges, and from an odd one on.
func (t *btree) findIn(b *entries, edges predicate.Values, c *predicate.Condition, found *collector) error {
	for at := 0; len(edges) > 0 && at < len(b.data); edges = edges[min(2, len(edges)):] {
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
