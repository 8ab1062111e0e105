package scalar

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/tarn/tarn/internal/spill"
)

// A groupSink takes values in order: the rising rows of each, in parts, and then the value.
type groupSink interface {
	addRows(rows []uint64)
	endValue(v Value)
}

// A sorter groups rows by value. What its memory does not hold waits on disk, in sorted runs.
type sorter struct {
	t       Type
	memory  int64
	tempDir string

	pages [][]item // full but for the last; a single slice would be copied as it grew
	used  int64
	wides []wideItem // for a type of no fixed size

	lowest, highest Value // of the batches sorted so far

	pool *spill.Pool
	runs []*spill.Buffer
}

// An item is a value's high word, and its row or else its place in wides.
type item struct{ high, ref uint64 }

type wideItem struct {
	value Value
	row   uint64
}

const (
	pageItems = 1 << 12
	itemCost  = 2 * int64(unsafe.Sizeof(item{}))     // sorting takes a copy
	wideCost  = 2 * int64(unsafe.Sizeof(wideItem{})) // so does growing
	rowsBatch = 1 << 10
)

// add reports whether the memory is full.
func (s *sorter) add(v Value, row uint64) bool {
	it := item{v.high, row}
	if s.t.size == 0 {
		it.ref = uint64(len(s.wides))
		s.wides = append(s.wides, wideItem{v, row})
		s.used += wideCost + int64(len(v.text))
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
func (s *sorter) sortBatch(ctx context.Context, sink groupSink) error {
	items := sortPages(s.pages)
	rows := make([]uint64, 0, rowsBatch)
	for groups := 0; len(items) > 0; groups++ {
		if groups%pageItems == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		n := 1
		for n < len(items) && items[n].high == items[0].high {
			n++
		}
		first, last := groups == 0, n == len(items)
		tied := items[:n]
		if items = items[n:]; s.wides != nil {
			slices.SortFunc(tied, func(a, b item) int {
				return cmp.Or(compare(s.wides[a.ref].value, s.wides[b.ref].value), cmp.Compare(a.ref, b.ref))
			})
		}
		if v := s.value(tied[0]); first && (!s.lowest.valid || compare(v, s.lowest) < 0) {
			s.lowest = v
		}
		if v := s.value(tied[n-1]); last && compare(v, s.highest) >= 0 {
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

func (s *sorter) value(it item) Value {
	if s.wides != nil {
		return s.wides[it.ref].value
	}
	return Value{high: it.high, valid: true}
}

// digitBits trades the passes of the radix sort against the cache that its counters take.
const digitBits = 11

// sortPages sorts stably by the high word. One pass deals the items out by their top digit,
// into parts that mostly fit the processor's cache, and each of those is then sorted there.
func sortPages(pages [][]item) []item {
	if len(pages) == 0 {
		return nil
	}
	lowest, highest, count := pages[0][0].high, uint64(0), 0
	for _, page := range pages {
		for _, it := range page {
			lowest, highest = min(lowest, it.high), max(highest, it.high)
		}
		count += len(page)
	}
	shift := max(bits.Len64(highest-lowest)-digitBits, 0)
	sorted := make([]item, count)
	ends := deal(sorted, lowest, shift, pages...)

	var spare []item
	start := 0
	for _, end := range ends {
		part := sorted[start:end]
		if start = end; shift == 0 || len(part) < 2 {
			continue
		}
		if len(part) < 128 {
			slices.SortStableFunc(part, func(a, b item) int { return cmp.Compare(a.high, b.high) })
			continue
		}
		var differing uint64
		for _, it := range part {
			differing |= (it.high - lowest) ^ (part[0].high - lowest)
		}
		spare = slices.Grow(spare[:0], len(part))[:len(part)]
		for low := bits.TrailingZeros64(differing); low < bits.Len64(differing); low += digitBits {
			deal(spare, lowest, low, part)
			copy(part, spare)
		}
	}
	return sorted
}

// deal copies items in the order of one digit, and returns where each digit's items end.
func deal(dst []item, lowest uint64, shift int, pages ...[]item) (ends [1 << digitBits]int) {
	const mask = 1<<digitBits - 1
	shift &= 63
	for _, page := range pages {
		for _, it := range page {
			ends[(it.high-lowest)>>shift&mask]++
		}
	}
	start := 0
	for digit, count := range &ends {
		ends[digit], start = start, start+count
	}
	for _, page := range pages {
		for _, it := range page {
			at := &ends[(it.high-lowest)>>shift&mask]
			dst[*at] = it
			*at++
		}
	}
	return ends
}
