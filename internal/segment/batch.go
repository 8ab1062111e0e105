package segment

import (
	"cmp"
	"math"
	"slices"
)

// A batch is rows that wait to be inverted.
type batch struct {
	ids    []int64
	text   []byte
	fields [][]span // the values of each field, by row
	stored []span   // by row
	weight int64
	usual  int // how much prose fills it
}

// A span is a value in a batch's text.
type span struct {
	row        uint32
	start, end uint32
	column     uint16 // if stored
	literal    bool
}

func (b *Builder) newBatch() *batch {
	// A byte of prose weighs 3, and the last row may overshoot.
	return &batch{fields: make([][]span, len(b.Options.Fields)), usual: int(b.budget.batchWeight(math.MaxInt64) / 8 * 3)}
}

// add takes a row, and returns the size of its indexed values.
func (b *batch) add(id int64, values []Value, columns map[string]column, weight int64) (indexed int64) {
	for _, v := range values {
		c, start := columns[v.Name], len(b.text)
		if len(v.Text) > cap(b.text)-start {
			// append would copy it many times over, and slices.Grow would touch all of it.
			room := min(16*start, b.usual)
			if room < start+len(v.Text) {
				room = start + len(v.Text) + start/2
			}
			b.text = append(make([]byte, 0, room), b.text...)
		}
		b.text = append(b.text, v.Text...)
		s := span{uint32(len(b.ids)), uint32(start), uint32(len(b.text)), uint16(c.stored), v.Literal}
		if c.field >= 0 {
			b.fields[c.field], indexed = append(b.fields[c.field], s), indexed+int64(len(v.Text))
		}
		if c.stored >= 0 {
			b.stored = append(b.stored, s)
		}
	}
	b.ids, b.weight = append(b.ids, id), b.weight+weight
	return indexed
}

func (b *batch) reset() {
	for i := range b.fields {
		b.fields[i] = b.fields[i][:0]
	}
	b.ids, b.text, b.stored, b.weight = b.ids[:0], b.text[:0], b.stored[:0], 0
}

// sort puts the rows in the order of their ids.
func (b *batch) sort() {
	if slices.IsSorted(b.ids) {
		return
	}
	order := make([]uint32, len(b.ids))
	for row := range order {
		order[row] = uint32(row)
	}
	slices.SortFunc(order, func(x, y uint32) int { return cmp.Compare(b.ids[x], b.ids[y]) })
	newRow := make([]uint32, len(order))
	for row, old := range order {
		newRow[old] = uint32(row)
	}
	slices.Sort(b.ids)
	for _, spans := range append(slices.Clone(b.fields), b.stored) {
		for i := range spans {
			spans[i].row = newRow[spans[i].row]
		}
		slices.SortStableFunc(spans, func(x, y span) int { return cmp.Compare(x.row, y.row) })
	}
}
