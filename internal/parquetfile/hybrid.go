package parquetfile

import (
	"encoding/binary"
	"errors"
)

var errShortPage = errors.New("a page ends before its last value")

// A hybrid reads Parquet's encoding of levels and dictionary indexes: runs that either repeat
// one number or pack groups of eight. Unlike the library's decoder, it can skip.
type hybrid struct {
	rest  []byte
	width int64 // in bits, up to 32

	left     int64 // of the present run
	run      []byte
	bit      int64
	repeated bool
}

func (h *hybrid) nextRun() error {
	header, n := binary.Uvarint(h.rest)
	if n <= 0 || header >= 1<<32 {
		return errShortPage
	}
	h.rest, h.left, h.bit, h.repeated = h.rest[n:], int64(header>>1), 0, header&1 == 0
	size := (h.width + 7) / 8
	if !h.repeated { // some writers cut the last group short
		size = min(h.left*h.width, int64(len(h.rest)))
		if h.left *= 8; h.width > 0 {
			h.left = min(h.left, 8*size/h.width)
		}
	}
	if size > int64(len(h.rest)) {
		return errShortPage
	}
	h.run, h.rest = h.rest[:size], h.rest[size:]
	return nil
}

// take passes up to n numbers, and returns the first and how many it passed. Those are all
// the same unless blind is set.
func (h *hybrid) take(n int64, blind bool) (first uint32, taken int64, err error) {
	for h.left == 0 {
		if err := h.nextRun(); err != nil {
			return 0, 0, err
		}
	}
	var word [8]byte
	copy(word[:], h.run[h.bit/8:])
	first, taken = uint32(binary.LittleEndian.Uint64(word[:])>>(h.bit%8)&(1<<h.width-1)), min(n, h.left)
	if !h.repeated {
		if !blind {
			taken = 1
		}
		h.bit += taken * h.width
	}
	h.left -= taken
	return first, taken, nil
}
