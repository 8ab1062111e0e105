package scalarindex

import (
	"bytes"
	"encoding/binary"
)

// A slice is a bitmap as plain bits, in pages. A page is a Roaring container's worth of rows, and
// most are the very bytes of the file. The library would copy each, and keep it private.
type (
	slice     []*pageBytes
	pageBytes [pageRows / 8]byte
)

const pageRows = 1 << 16

var (
	emptyPage pageBytes
	fullPage  = pageBytes(bytes.Repeat([]byte{0xff}, len(emptyPage)))
)

// Roaring's portable format is little-endian:
//
//	noRunsCookie (4 bytes) and the number of containers (4), or else
//	runsCookie (2), that number less 1 (2), and a bit for each container that is of runs
//	each container's key (2) and number of rows less 1 (2)
//	each one's offset (4), unless there are runs and under fewestOffsets containers
//	the containers: a count (2) and pairs of a start and a length less 1; or rows (2); or bits
const (
	noRunsCookie  = 12346
	runsCookie    = 12347
	fewestOffsets = 4
	largestArray  = 4096
)

// decodeSlice keeps the data, and returns the size that it takes beside them.
func decodeSlice(data []byte, rows int) (s slice, size int, err error) {
	r := newCursor(data)
	var count int
	var ofRuns []byte
	switch cookie, more := r.uint16(), r.uint16(); {
	case cookie == runsCookie:
		count = more + 1
		ofRuns = r.Next((count + 7) / 8)
	case cookie == noRunsCookie && more == 0:
		count = min(r.int32(binary.LittleEndian), len(data))
	default:
		r.Fail()
	}
	heads := newCursor(r.Next(4 * count))
	if ofRuns == nil || count >= fewestOffsets {
		r.Next(4 * count)
	}
	for i := 0; i < count && !r.Bad; i++ {
		key, members := heads.uint16(), heads.uint16()+1
		if key < len(s) || int64(key)*pageRows >= int64(rows) {
			r.Fail()
			break
		}
		for len(s) <= key {
			s = append(s, &emptyPage)
		}
		switch runs := ofRuns != nil && ofRuns[i/8]>>(i%8)&1 == 1; {
		case runs:
			if s[key] = pageOfRuns(r); s[key] != &fullPage {
				size += len(emptyPage)
			}
		case members <= largestArray:
			s[key], size = pageOfArray(r, members), size+len(emptyPage)
		default:
			if bits := r.Next(len(emptyPage)); bits != nil {
				s[key] = (*pageBytes)(bits)
			}
		}
	}
	if !r.Done() {
		return nil, 0, corruptf("a bitmap cannot be read")
	}
	return s, size + 8*cap(s), nil
}

func pageOfArray(r *cursor, members int) *pageBytes {
	p := new(pageBytes)
	for range members {
		row := r.uint16()
		p[row/8] |= 1 << (row % 8)
	}
	return p
}

func pageOfRuns(r *cursor) *pageBytes {
	runs := r.uint16()
	if runs == 1 && bytes.HasPrefix(r.Rest, []byte{0, 0, 0xff, 0xff}) {
		r.Next(4)
		return &fullPage
	}
	p := new(pageBytes)
	for last := -1; runs > 0; runs-- {
		first, more := r.uint16(), r.uint16()
		if first <= last || first+more >= pageRows {
			r.Fail()
			break
		}
		last = first + more
		head, tail := byte(0xff)<<(first%8), byte(0xff)>>(7-last%8)
		if first/8 == last/8 {
			p[first/8] |= head & tail
		} else {
			p[first/8], p[last/8] = p[first/8]|head, tail
			copy(p[first/8+1:last/8], fullPage[:])
		}
	}
	return p
}
