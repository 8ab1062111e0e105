package scalar

import (
	"encoding/binary"
	"slices"
	"sort"
)

// entries is a block. Its entries are decoded only when a search comes to them.
type entries struct {
	data, offsets []byte
	count, stride int
	// samples has the high word of every sampleStep-th key. Searching those misses the
	// processor's cache far less often than searching the entries.
	samples []uint64
}

const sampleStep = 16

func (t *btree) decodeEntries(block []byte) (*entries, int, error) {
	data, err := openBlock(block)
	if err != nil {
		return nil, 0, err
	}
	var b *entries
	if end := len(data) - 5; end >= 0 {
		switch n := newCursor(data[end:]).int32(binary.LittleEndian); {
		case data[end+4] == evenEntries && n > 0:
			b = &entries{data: data[:end], count: end / n, stride: n}
		case data[end+4] == unevenEntries && n <= end/4:
			b = &entries{data: data[:end-4*n], offsets: data[end-4*n : end], count: n}
		}
	}
	if b == nil {
		return nil, 0, corruptf("a block does not say where its entries are")
	}
	keys := blockKeys{entries: b, t: &t.t}
	b.samples = make([]uint64, (b.count+sampleStep-1)/sampleStep)
	for i := range b.samples {
		b.samples[i] = keys.value(i * sampleStep).high
	}
	return b, cap(data) + 8*len(b.samples), nil
}

// at returns the bytes from an entry on.
func (b *entries) at(i int) (r cursor) {
	offset := uint32(i * b.stride)
	if b.stride == 0 {
		offset = binary.LittleEndian.Uint32(b.offsets[4*i:])
	}
	r.Rest = b.data[min(offset, uint32(len(b.data))):]
	return r
}

// blockKeys searches a block.
type blockKeys struct {
	*entries
	t   *Type
	bad bool
}

func (k *blockKeys) len() int { return k.count }

func (k *blockKeys) value(i int) Value {
	r := k.at(i)
	v := k.t.fromKey(r.Bytes())
	k.bad = k.bad || r.Bad || !v.valid
	return v
}

func (k *blockKeys) seek(from int, v Value) int {
	for near := from + 2; from > 0 && from < near; from++ { // a look-up ends where it starts, or one on
		if from == k.count || compare(k.value(from), v) >= 0 {
			return from
		}
	}
	below, _ := slices.BinarySearch(k.samples, v.high)
	above := below
	if above < len(k.samples) && k.samples[above] == v.high {
		above += sort.Search(len(k.samples)-below, func(i int) bool { return k.samples[below+i] > v.high })
	}
	from = max(from, (below-1)*sampleStep)
	return from + sort.Search(min(above*sampleStep, k.count)-from, func(i int) bool { return compare(k.value(from+i), v) >= 0 })
}
