package vector

import "encoding/binary"

// transpose copies some rows of bytes so that each column is in one piece.
func transpose(dst, src []byte, rows int) {
	columns := len(src) / rows
	for i := 0; i+8 <= rows; i += 8 {
		for j := 0; j+8 <= columns; j += 8 {
			transposeSquare(dst[j*rows+i:], rows, src[i*columns+j:], columns)
		}
	}
	for i := range rows {
		first := columns &^ 7
		if i >= rows&^7 {
			first = 0
		}
		for j := first; j < columns; j++ {
			dst[j*rows+i] = src[i*columns+j]
		}
	}
}

// transposeSquare transposes 8 by 8 bytes, whose rows are so far apart. It swaps the two corners
// off the diagonal, then those of each quarter, and then those of each sixteenth.
func transposeSquare(dst []byte, dstStride int, src []byte, srcStride int) {
	get := func(i int) uint64 { return binary.LittleEndian.Uint64(src[i*srcStride:]) }
	put := func(i int, row uint64) { binary.LittleEndian.PutUint64(dst[i*dstStride:], row) }
	swap := func(upper, lower uint64, shift int, mask uint64) (uint64, uint64) {
		change := (upper>>shift ^ lower) & mask
		return upper ^ change<<shift, lower ^ change
	}
	const fours, twos, ones = 0x00000000ffffffff, 0x0000ffff0000ffff, 0x00ff00ff00ff00ff
	a, e := swap(get(0), get(4), 32, fours)
	b, f := swap(get(1), get(5), 32, fours)
	c, g := swap(get(2), get(6), 32, fours)
	d, h := swap(get(3), get(7), 32, fours)
	a, c = swap(a, c, 16, twos)
	b, d = swap(b, d, 16, twos)
	e, g = swap(e, g, 16, twos)
	f, h = swap(f, h, 16, twos)
	a, b = swap(a, b, 8, ones)
	c, d = swap(c, d, 8, ones)
	e, f = swap(e, f, 8, ones)
	g, h = swap(g, h, 8, ones)
	put(0, a)
	put(1, b)
	put(2, c)
	put(3, d)
	put(4, e)
	put(5, f)
	put(6, g)
	put(7, h)
}
