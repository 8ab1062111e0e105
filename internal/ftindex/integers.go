package ftindex

import (
	"encoding/binary"
	"slices"
)

var le = binary.LittleEndian

// A reader takes values from either end of untrusted bytes. After the first value that is
// missing it is bad, and yields only zeros.
type reader struct {
	rest []byte
	bad  bool
}

func (r *reader) fail() { r.rest, r.bad = nil, true }

// done reports whether all bytes were read without fault.
func (r *reader) done() bool { return !r.bad && len(r.rest) == 0 }

// next takes the first n bytes, and last the last n. They return nil if there are fewer.
func (r *reader) next(n uint64) (data []byte) {
	if n > uint64(len(r.rest)) {
		r.fail()
		return nil
	}
	data, r.rest = r.rest[:n], r.rest[n:]
	return data
}

func (r *reader) last(n uint64) (data []byte) {
	if n > uint64(len(r.rest)) {
		r.fail()
		return nil
	}
	at := len(r.rest) - int(n)
	r.rest, data = r.rest[:at], r.rest[at:]
	return data
}

// fixed and lastFixed are next and last for a small n, and always return n bytes.
func (r *reader) fixed(n int) []byte     { return orZeros(r.next(uint64(n)), n) }
func (r *reader) lastFixed(n int) []byte { return orZeros(r.last(uint64(n)), n) }

func orZeros(data []byte, n int) []byte {
	if data == nil {
		return make([]byte, n)
	}
	return data
}

// varint reads seven bits from each byte, low ones first. Unlike in Go's varints, the high
// bit marks the last byte.
func (r *reader) varint() (value uint64) {
	for i, b := range r.rest {
		value |= uint64(b&0x7f) << (7 * i & 63)
		if b >= 0x80 {
			r.rest = r.rest[i+1:]
			return value
		}
	}
	r.fail()
	return 0
}

// varints appends n varints to dst.
func (r *reader) varints(dst []uint32, n int) []uint32 {
	for range n {
		dst = append(dst, uint32(r.varint()))
	}
	return dst
}

// blockSize is how many documents, frequencies or positions are packed together.
const blockSize = 128

// block appends a block of values that have so many bits each. They are dealt in turn to
// four lanes, and the lanes take turns to fill a word of 32 bits.
func (r *reader) block(dst []uint32, width byte) []uint32 {
	const lanes, maxWidth = 4, 32
	dst = slices.Grow(dst, blockSize)[:len(dst)+blockSize]
	out := (*[blockSize]uint32)(dst[len(dst)-blockSize:])
	data := r.next(blockSize / 8 * uint64(width))
	if width > maxWidth {
		r.fail()
	}
	if width == 0 || r.bad {
		clear(out[:])
		return dst
	}
	mask := uint32(uint64(1)<<width - 1)
	for i, bit := 0, uint(0); i < blockSize; i, bit = i+lanes, bit+uint(width) {
		// A value that fits its word needs nothing of the next, which may not exist.
		low, high := (*[16]byte)(data[bit/32*16:]), (*[16]byte)(data[(bit+uint(width)-1)/32*16:])
		lane := func(at int) uint32 {
			return uint32((uint64(le.Uint32(low[at:]))|uint64(le.Uint32(high[at:]))<<32)>>(bit%32)) & mask
		}
		out[i], out[i+1], out[i+2], out[i+3] = lane(0), lane(4), lane(8), lane(12)
	}
	return dst
}

// bitsAt returns a field of a run of bits, low bits first, and whether data holds it. A
// field of over 56 bits starts at a whole byte.
func bitsAt(data []byte, bit, width uint64) (uint64, bool) {
	if bit+width > 8*uint64(len(data)) || bit%8+width > 64 {
		return 0, false
	}
	var word [8]byte
	copy(word[:], data[bit/8:])
	return le.Uint64(word[:]) >> (bit % 8) & (1<<width - 1), true
}
