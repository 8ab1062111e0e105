package segment

import (
	"github.com/tarn/tarn/fst"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/postings"
)

// WantWalk adds to the next round what Walk or WalkLists will need.
func (d *Dictionary) WantWalk(fetcher *blockio.Fetcher, a *fst.Automaton) {
	d.want(fetcher, d.directory.Candidates(nil, a)...)
}

// Walk calls yield, in order and until it returns false, with each key that a accepts.
func (d *Dictionary) Walk(fetcher *blockio.Fetcher, a *fst.Automaton, yield func(Entry) bool) {
	d.walk(fetcher, a, yield, func(p *partition, l *listing, from, to int) bool {
		for i := from; i < to; i++ {
			if !yield(d.entry(p, l, i)) || fetcher.Err() != nil {
				return false
			}
		}
		return true
	})
}

// WalkLists gives out the posting list of each term that a accepts: either as a record, or
// among docs, which holds the documents of any number of lists and must not be changed.
func (d *Dictionary) WalkLists(fetcher *blockio.Fetcher, a *fst.Automaton, record func(postings.Record), docs func([]uint32)) {
	one := func(e Entry) bool {
		record(e.Record(fetcher))
		return true
	}
	d.walk(fetcher, a, one, func(p *partition, l *listing, from, to int) bool {
		docs(l.docs[l.before[from]:l.before[to]])
		for i := from; i < to; i++ {
			if l.before[i] == l.before[i+1] {
				one(d.entry(p, l, i))
			}
		}
		return true
	})
}

// walk gives the keys that a accepts to one or, where they are listed, in runs to many.
// It ends when either returns false.
func (d *Dictionary) walk(fetcher *blockio.Fetcher, a *fst.Automaton, one func(Entry) bool, many func(p *partition, l *listing, from, to int) bool) {
	more, wanted := true, 0
	candidates := d.directory.Candidates(make([]int, 0, 128), a)
	for n := 0; n < len(candidates) && more && !fetcher.Stopped(); n++ {
		block := d.block(candidates[n])
		p := blockio.Cached[partition](fetcher, block.Offset)
		if p == nil {
			if n >= wanted {
				wanted = n + d.want(fetcher, candidates[n:]...)
			}
			if p = d.load(fetcher, candidates[n]); p == nil {
				return
			}
		}
		if l := d.listing(fetcher, a, p, block); l != nil {
			l.keys.Sweep(a, func(from, to int) bool {
				more = many(p, l, from, to)
				return more
			})
			continue
		}
		err := p.keys.Walk(a, func(key []byte, value uint64, edits int) bool {
			more = one(Entry{key, edits, value, p, d.field}) && fetcher.Err() == nil
			return more
		})
		if err != nil {
			fetcher.Fail(blockio.Corruptf("%v (block at byte %d)", err, block.Offset))
		}
	}
}
