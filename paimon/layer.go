package paimon

import (
	"sort"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/idset"
)

// A layer is some archives whose rows do not interleave, so that the engine can search them
// as one. No row can be found in two layers.
type layer struct {
	*engine.Shards
	ids    idMap
	hidden *roaring64.Bitmap // rows that the archives may hold, but must not answer for
}

// An idMap numbers some rising spans of a table's ids from 0. The nil map changes no id.
type idMap []mappedSpan

type mappedSpan struct {
	span
	start int64 // the number of its first id
}

func (m idMap) add(s span) idMap {
	if len(m) == 0 {
		return idMap{{s, 0}}
	}
	last := m[len(m)-1]
	return append(m, mappedSpan{s, last.start + last.rows()})
}

func (m idMap) tableID(number int64) int64 {
	if m == nil {
		return number
	}
	s := m[sort.Search(len(m), func(i int) bool { return m[i].start > number })-1]
	return s.first + number - s.start
}

// number returns an id's number or, if the map lacks it, that of the last id below it.
func (m idMap) number(id int64) (number int64, found bool) {
	if m == nil {
		return id, true
	}
	at := sort.Search(len(m), func(i int) bool { return m[i].first > id }) - 1
	if at < 0 {
		return -1, false
	}
	return m[at].start + min(id, m[at].last) - m[at].first, id <= m[at].last
}

func (m idMap) numbers(ids *roaring64.Bitmap) *roaring64.Bitmap {
	if m == nil || ids == nil {
		return ids
	}
	numbers := roaring64.New()
	for _, s := range m {
		numbers.Or(idset.Shift(s.of(ids), s.start-s.first))
	}
	return numbers
}

// own restates some options in the layer's ids.
func (l *layer) own(opts engine.SearchOptions) engine.SearchOptions {
	opts.PreFilter, opts.Deleted = l.ids.numbers(opts.PreFilter), l.ids.numbers(opts.Deleted)
	switch {
	case l.hidden == nil || l.hidden.IsEmpty():
	case opts.Deleted == nil:
		opts.Deleted = l.hidden
	default:
		opts.Deleted = roaring64.Or(opts.Deleted, l.hidden)
	}
	if opts.After != nil {
		number, _ := l.ids.number(opts.After.RowID)
		opts.After = &engine.Hit{RowID: number, Score: opts.After.Score}
	}
	// The layers' hits are still to be merged. Only a page after a hit that has lost its score
	// keeps the option, for the engine to refuse.
	opts.OmitScores, opts.PrefetchRows = opts.OmitScores && opts.After != nil && opts.After.Score == 0, false
	return opts
}
