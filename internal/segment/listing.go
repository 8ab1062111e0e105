package segment

import (
	"math/bits"
	"slices"

	"github.com/tarn/tarn/fst"
	"github.com/tarn/tarn/internal/blockio"
)

const (
	// sweepsToList is how often a partition is swept before it is listed. Listing costs a few
	// whole sweeps and much memory, so a search that is cold, or whose cache cannot keep the
	// partitions for long, should not pay for it.
	sweepsToList = 8
	// maxListing bounds the memory of a listing's keys, and that of its documents.
	maxListing = 16 << 20
)

// A listing is a partition decoded for prefixes and wildcards, as the cache keeps it.
type listing struct {
	keys   *fst.Listing
	docs   []uint32 // of the inline lists, in the order of their keys
	before []uint32 // for each key and for the end: how many of docs belong to earlier keys
}

// listing returns the listing of a partition if it would serve a and is due, or else nil.
func (d *Dictionary) listing(fetcher *blockio.Fetcher, a *fst.Automaton, p *partition, block blockio.Block) *listing {
	if !a.Sweeps() {
		return nil
	}
	key := block.Offset + 1 // no block or record starts there
	if l := blockio.Cached[listing](fetcher, key); l != nil {
		return l
	}
	// A listing that was evicted waits twice as long each time, lest it be made in vain.
	if n := p.sweeps.Add(1); n < sweepsToList || bits.OnesCount32(n) != 1 {
		return nil
	}
	l := d.list(p)
	if l != nil {
		fetcher.Keep(key, l, l.keys.Memory()+4*(len(l.docs)+len(l.before)))
	}
	return l
}

// list returns nil if the listing would be too large, or if the partition is damaged. It
// leaves the damage to be reported by a walk that meets it.
func (d *Dictionary) list(p *partition) *listing {
	keys := p.keys.List(maxListing)
	if keys == nil {
		return nil
	}
	l := &listing{keys: keys, before: make([]uint32, keys.Len()+1)}
	if len(p.records) == 0 { // written words
		return l
	}
	for i := range keys.Len() {
		record, err := d.entry(p, l, i).record()
		if err == nil {
			l.docs, err = d.field.AppendInlineDocs(l.docs, &record)
		}
		if err != nil || 4*len(l.docs) > maxListing {
			return nil
		}
		l.before[i+1] = uint32(len(l.docs))
	}
	l.docs = slices.Clone(l.docs) // with no spare capacity
	return l
}

func (d *Dictionary) entry(p *partition, l *listing, i int) Entry {
	return Entry{Key: l.keys.Key(i), value: l.keys.Value(i), partition: p, field: d.field}
}
