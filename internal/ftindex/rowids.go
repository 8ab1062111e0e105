package ftindex

import (
	"math"
	"math/bits"
)

const (
	columnarEnd = "\x02\x00\x00\x00\x02qwB" // the version and a magic number
	// The codecs that Tantivy chooses between.
	packedCodec = 0
	linesCodec  = 2
	linePoints  = 512
)

// rowIDs returns the id of each of a segment's documents. They are the only column of its
// .fast file, so the dictionary of columns is skipped.
func rowIDs(f file, docs int) ([]int64, error) {
	in := reader{rest: f.data}
	end, rows := in.lastFixed(len(columnarEnd)), le.Uint32(in.lastFixed(4))
	in.last(le.Uint64(in.lastFixed(8)))
	// One zero byte, in place of an index, says that every document has a value.
	indexSize, index, codec := le.Uint32(in.lastFixed(4)), in.fixed(1)[0], in.fixed(1)[0]
	least, step, steps, count := in.varint(), in.varint(), in.varint(), in.varint()
	ok := !in.bad && string(end) == columnarEnd && indexSize == 1 && index == 0 && rows == uint32(docs) && count == uint64(docs)

	values := make([]uint64, docs)
	switch codec {
	case packedCodec:
		width := uint64(bits.Len64(steps))
		if width > 56 {
			width = 64
		}
		ok = ok && unpack(values, in.rest, width)
	case linesCodec:
		ok = ok && unpackLines(values, in)
	default:
		ok = false
	}
	ids := make([]int64, docs)
	for doc, value := range values {
		id := least + step*value
		ids[doc], ok = int64(id), ok && id <= math.MaxInt64
	}
	if !ok {
		return nil, f.malformed("column of row ids")
	}
	return ids, nil
}

// unpack fills values with fields of one width, and reports whether data held them.
func unpack(values []uint64, data []byte, width uint64) (ok bool) {
	for i := range values {
		if values[i], ok = bitsAt(data, uint64(i)*width, width); !ok {
			return false
		}
	}
	return true
}

// unpackLines is unpack for values that are stored as their heights above straight lines.
// Each line is a slope, with 32 bits after the point, an intercept and the heights' width.
func unpackLines(values []uint64, heights reader) bool {
	lines := reader{rest: heights.last(uint64(le.Uint32(heights.lastFixed(4))))}
	for at := 0; at < len(values); at += linePoints {
		points := values[at:min(at+linePoints, len(values))]
		slope, intercept, width := lines.varint(), lines.varint(), uint64(lines.fixed(1)[0])
		if !unpack(points, heights.next((uint64(len(points))*width+7)/8), width) {
			return false
		}
		for x := range points {
			points[x] += intercept + uint64(int32(uint64(x)*slope>>32))
		}
	}
	return lines.done()
}
