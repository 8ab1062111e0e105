package scalarindex

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/spill"
)

// A groupSink takes values in order: the rising rows of each, in parts, and then the value.
type groupSink interface {
	addRows(rows []uint64)
	endValue(v predicate.Value)
}

// A sorter groups rows by value. What its memory does not hold waits on disk, in sorted runs.
type sorter struct {
	t       *keyType
	memory  int64
	tempDir string
	stopped func() error // says why the work must end, if it must

	pages [][]item // full but for the last; a single slice would be copied as it grew
	used  int64
	wides []wideItem // for a type of no fixed size

	lowest, highest predicate.Value // of the batches sorted so far

	pool *spill.Pool
	runs []*spill.Buffer
}

// An item is a value's high word, and its row or else its place in wides.
type item struct{ high, ref uint64 }

type wideItem struct {
	value predicate.Value
	row   uint64
}

const (
	pageItems = 1 << 12
	itemCost  = 2 * int64(unsafe.Sizeof(item{}))     // sorting takes a copy
	wideCost  = 2 * int64(unsafe.Sizeof(wideItem{})) // so does growing
	rowsBatch = 1 << 10
)

// add reports whether the memory is full.
func (s *sorter) add(v predicate.Value, row uint64) bool {
	it := item{v.High, row}
	if s.t.Size == 0 {
		it.ref = uint64(len(s.wides))
		s.wides = append(s.wides, wideItem{v, row})
		s.used += wideCost + int64(len(v.Text))
	}
	if n := len(s.pages); n == 0 || len(s.pages[n-1]) == pageItems {
		s.pages = append(s.pages, make([]item, 0, pageItems))
	}
	page := &s.pages[len(s.pages)-1]
	*page = append(*page, it)
	s.used += itemCost
	return s.used >= s.memory
}

// sortBatch empties the memory into a sink.
func (s *sorter) sortBatch(sink groupSink) error {
	items := sortPages(s.pages)
	rows := make([]uint64, 0, rowsBatch)
	for groups := 0; len(items) > 0; groups++ {
		if groups%pageItems == 0 && s.stopped() != nil {
			return s.stopped()
		}
		n := tiedCount(items)
		first, last := groups == 0, n == len(items)
		tied := items[:n]
		if items = items[n:]; s.wides != nil {
			s.sortTied(tied)
		}
		if v := s.value(tied[0]); first && (!s.lowest.Valid || predicate.Compare(v, s.lowest) < 0) {
			s.lowest = v
		}
		if v := s.value(tied[n-1]); last && predicate.Compare(v, s.highest) >= 0 {
			s.highest = v
		}
		for i, it := range tied {
			row, ends := it.ref, i == n-1
			if s.wides != nil {
				row, ends = s.wides[it.ref].row, ends || s.value(tied[i+1]) != s.value(it)
			}
			if rows = append(rows, row); ends || len(rows) == rowsBatch {
				sink.addRows(rows)
				rows = rows[:0]
			}
			if ends {
				sink.endValue(s.value(it))
			}
		}
	}
	s.pages, s.wides, s.used = nil, nil, 0
	return nil
}

// sortTied stably sorts items of wides whose high words are equal. It gives each the first word
// in which they differ, since comparing whole values would follow two pointers each time.
func (s *sorter) sortTied(tied []item) {
	const fewItems = 256 // which do not repay a radix sort's counters
	if len(tied) < 2 {
		return
	}
	first := s.value(tied[0])
	shared, differ := first.Text, false
	for _, it := range tied[1:] {
		v := s.value(it)
		shared, differ = sharedPrefix(shared, v.Text), differ || v != first
	}
	if !differ {
		return
	}
	parted := false
	for i, it := range tied {
		v := s.value(it)
		tied[i].high = v.Low | predicate.FirstWord(v.Text[len(shared):]) // a type has one or the other
		parted = parted || tied[i].high != tied[0].high
	}
	if len(tied) < fewItems || !parted { // zero bytes look like a string's end
		slices.SortFunc(tied, func(a, b item) int {
			if a.high != b.high {
				return cmp.Compare(a.high, b.high)
			}
			return cmp.Or(predicate.Compare(s.value(a), s.value(b)), cmp.Compare(a.ref, b.ref))
		})
		return
	}
	for copy(tied, sortPages([][]item{tied})); len(tied) > 0; {
		n := tiedCount(tied)
		s.sortTied(tied[:n])
		tied = tied[n:]
	}
}

// tiedCount returns how many items at the start have the same high word.
func tiedCount(items []item) int {
	n := 1
	for n < len(items) && items[n].high == items[0].high {
		n++
	}
	return n
}

func (s *sorter) value(it item) predicate.Value {
	if s.wides != nil {
		return s.wides[it.ref].value
	}
	return predicate.Value{High: it.high, Valid: true}
}
