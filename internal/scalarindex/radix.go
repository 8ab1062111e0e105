package scalarindex

import (
	"cmp"
	"math/bits"
	"slices"
)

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

// sortRows returns the rows in order, and the slice that is spare now.
func sortRows(rows, spare []uint32) (sorted, _ []uint32) {
	if len(rows) < 48 {
		slices.Sort(rows)
		return rows, spare
	}
	spare = slices.Grow(spare[:0], len(rows))[:len(rows)]
	for shift, width := 0, bits.Len32(slices.Max(rows)); shift < width; shift += 8 {
		var starts [256]uint32
		for _, row := range rows {
			starts[byte(row>>shift)]++
		}
		var start uint32
		for digit, count := range &starts {
			starts[digit], start = start, start+count
		}
		for _, row := range rows {
			at := &starts[byte(row>>shift)]
			spare[*at] = row
			*at++
		}
		rows, spare = spare, rows
	}
	return rows, spare
}
