package vector

import "github.com/RoaringBitmap/roaring/v2/roaring64"

// sparseShare is the share of rows below which it is faster to score every allowed row than to
// go through a sketch of them all.
const sparseShare = 1.0 / 64

// A filter says which rows a search may return.
type filter struct {
	only, deleted *roaring64.Bitmap
	// bits, unless it is empty, stands in for only. A look at it takes a tenth of the time.
	bits   []uint64
	sparse bool // implies bits
}

// reset prepares for a search that goes through about so many of an index's rows.
func (f *filter) reset(opts SearchOptions, scanned, rows float64) {
	*f = filter{only: opts.PreFilter, deleted: opts.Deleted, bits: f.bits[:0]}
	if f.only == nil {
		return
	}
	allowed, words := float64(f.only.GetCardinality()), f.only.Maximum()/64+1
	if 4*allowed+float64(words) > scanned { // Setting the bits would cost more than they save.
		return
	}
	f.bits, f.sparse = resize(f.bits, int(words)), allowed < sparseShare*rows
	clear(f.bits)
	ids, batch := f.only.ManyIterator(), make([]uint64, 256)
	for n := ids.NextMany(batch); n > 0; n = ids.NextMany(batch) {
		for _, id := range batch[:n] {
			f.bits[id/64] |= 1 << (id % 64)
		}
	}
}

func has(bits []uint64, id uint64) bool {
	return id/64 < uint64(len(bits)) && bits[id/64]>>(id%64)&1 != 0
}

func (f *filter) allows(id int64) bool {
	if len(f.bits) > 0 {
		if !has(f.bits, uint64(id)) {
			return false
		}
	} else if f.only != nil && !f.only.Contains(uint64(id)) {
		return false
	}
	return f.deleted == nil || !f.deleted.Contains(uint64(id))
}

// appendAllowed appends where the allowed ones are among some ascending ids. The filter must be sparse.
func (f *filter) appendAllowed(rows []int32, ids []int64) []int32 {
	for i := nextSet(f.bits, ids, 0); i < len(ids); i = nextSet(f.bits, ids, i+1) {
		if f.allows(ids[i]) {
			rows = append(rows, int32(i))
		}
	}
	return rows
}

// nextSet returns the first place, from i on, of an id whose bit is set, or else len(ids). Few
// are, so it tests four at a time.
func nextSet(bits []uint64, ids []int64, i int) int {
	for ; i+4 <= len(ids); i += 4 {
		four := (*[4]int64)(ids[i : i+4])
		if uint64(four[3])/64 >= uint64(len(bits)) {
			break
		}
		bit := func(id int64) uint64 { return bits[uint64(id)/64] >> (uint64(id) % 64) }
		if (bit(four[0])|bit(four[1])|bit(four[2])|bit(four[3]))&1 != 0 {
			break
		}
	}
	for i < len(ids) && !has(bits, uint64(ids[i])) {
		i++
	}
	return i
}
