package scalarindex

import (
	"encoding/binary"
	"slices"
	"sort"
)

type (
	page [pageRows / 64]uint64
	// A strip is the part of a page that is searched at once. A shorter one runs out of rows
	// after fewer slices, and a longer one takes fewer calls.
	strip      [32]uint64
	stripBytes [8 * len(strip{})]byte
)

var everyRow = strip(slices.Repeat([]uint64{^uint64(0)}, len(strip{})))

func (p *pageBytes) strip(word int) *stripBytes { return (*stripBytes)(p[8*word:]) }

func (s *stripBytes) word(i int) uint64 { return binary.LittleEndian.Uint64(s[8*i:]) }

// A decision tells the wanted codes from the others, by one bit after another from the top.
// The nil decision wants none.
type decision struct {
	all       bool
	bit       int
	zero, one *decision
}

// decide returns the decision for the codes that start as code does, and have so many more bits.
func decide(points []int, code, bits int) *decision {
	switch passed := sort.SearchInts(points, code+1); {
	case passed < len(points) && points[passed]-code < 1<<bits:
		bits--
		return &decision{bit: bits, zero: decide(points, code, bits), one: decide(points, code+1<<bits, bits)}
	case passed%2 == 1:
		return &decision{all: true}
	}
	return nil
}

// A descent applies a decision to one page.
type descent struct {
	pages  [31]*pageBytes
	at     int // the strip's first word
	ones   [31]strip
	rows   strip
	result *page
}

// The kernels, which assembly may replace.
var divert, narrow = divertGo, narrowGo

// search sets the result to those of some rows that are wanted.
func (d *descent) search(root *decision, rows *pageBytes) {
	for d.at = 0; d.at < len(d.result); d.at += len(d.rows) {
		if narrow(&d.rows, &everyRow, rows.strip(d.at), 0) {
			d.run(root, &d.rows)
		}
	}
}

// run adds those of some rows that are wanted. It changes the rows.
func (d *descent) run(node *decision, rows *strip) {
	const flipped = ^uint64(0)
	result := (*strip)(d.result[d.at:])
	for left := true; left && node != nil; {
		if node.all {
			divert(result, rows, emptyPage.strip(0), flipped)
			return
		}
		switch bits, ones := d.pages[node.bit].strip(d.at), &d.ones[node.bit]; {
		case node.one == nil:
			left, node = narrow(rows, rows, bits, flipped), node.zero
		case node.zero == nil:
			left, node = narrow(rows, rows, bits, 0), node.one
		case node.one.all:
			left, node = divert(result, rows, bits, 0), node.zero
		case node.zero.all:
			left, node = divert(result, rows, bits, flipped), node.one
		default:
			if narrow(ones, rows, bits, 0) {
				d.run(node.one, ones)
			}
			left, node = narrow(rows, rows, bits, flipped), node.zero
		}
	}
}

// divertGo moves the rows whose bit differs from flip's to dst, and reports whether any are left.
func divertGo(dst, rows *strip, bits *stripBytes, flip uint64) bool {
	var left uint64
	for i := 0; i < len(dst); i += 2 {
		x, y := rows[i], rows[i+1]
		movedX, movedY := x&(bits.word(i)^flip), y&(bits.word(i+1)^flip)
		dst[i], dst[i+1] = dst[i]|movedX, dst[i+1]|movedY
		rows[i], rows[i+1] = x^movedX, y^movedY
		left |= (x ^ movedX) | (y ^ movedY)
	}
	return left != 0
}

// narrowGo keeps the rows whose bit differs from flip's, and reports whether there are any.
func narrowGo(dst, rows *strip, bits *stripBytes, flip uint64) bool {
	var left uint64
	for i := 0; i < len(dst); i += 4 {
		w, x, y, z := rows[i]&(bits.word(i)^flip), rows[i+1]&(bits.word(i+1)^flip), rows[i+2]&(bits.word(i+2)^flip), rows[i+3]&(bits.word(i+3)^flip)
		dst[i], dst[i+1], dst[i+2], dst[i+3] = w, x, y, z
		left |= w | x | y | z
	}
	return left != 0
}
