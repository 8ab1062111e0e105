package scalarindex

import (
	"cmp"
	"encoding/binary"
	"math/bits"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/predicate"
)

type rangeBitmapEncoder struct {
	*output
	t         *keyType
	chunkSize int
	present   *roaring64.Bitmap
	codes     []uint32 // of each row
	values    int
	lowest    predicate.Value
	highest   predicate.Value

	offsets, heads, bodies []byte // of the finished chunks

	first        predicate.Value // of the chunk being filled
	more         int
	places, body []byte
}

func newRangeBitmapEncoder(out *output, t *keyType, opts WriterOptions, present *roaring64.Bitmap, rows int64) *rangeBitmapEncoder {
	return &rangeBitmapEncoder{output: out, t: t, chunkSize: cmp.Or(opts.BlockSize, 16<<10), present: present, codes: make([]uint32, rows)}
}

func (t *keyType) appendRangeValue(dst []byte, v predicate.Value) []byte {
	if t.Class == predicate.ClassText {
		return append(appendInts(dst, len(v.Text)), v.Text...)
	}
	n, size := t.bits(v), t.rangeSize()
	if t.Size == 0 {
		n = n*1000 + v.Low/1000
	}
	return binary.BigEndian.AppendUint64(dst, n<<(64-8*size))[:len(dst)+size]
}

func (e *rangeBitmapEncoder) addRows(rows []uint64) {
	for _, row := range rows {
		e.codes[row] = uint32(e.values)
	}
}

func (e *rangeBitmapEncoder) endValue(v predicate.Value) {
	if e.values == 0 {
		e.lowest = v
	}
	if e.first.Valid {
		if e.t.Class == predicate.ClassText {
			e.places = appendInts(e.places, len(e.body))
		}
		e.body, e.more = e.t.appendRangeValue(e.body, v), e.more+1
	} else {
		e.first = v
	}
	if e.highest, e.values = v, e.values+1; len(e.body) >= e.chunkSize {
		e.endChunk()
	}
}

func (e *rangeBitmapEncoder) endChunk() {
	if !e.first.Valid {
		return
	}
	e.offsets = appendInts(e.offsets, len(e.heads))
	e.heads = appendInts(e.t.appendRangeValue(append(e.heads, rangeBitmapVersion), e.first), e.values-e.more-1, len(e.bodies), e.more)
	if e.t.Class == predicate.ClassText {
		e.heads = appendInts(e.heads, len(e.places), len(e.body))
	} else {
		e.heads = appendInts(e.heads, len(e.body), e.t.rangeSize())
	}
	e.bodies = append(append(e.bodies, e.places...), e.body...)
	e.first, e.more, e.places, e.body = predicate.Value{}, 0, e.places[:0], e.body[:0]
}

func rangeHeader(content []byte) []byte {
	return append(append(appendInts(nil, 1+len(content)), rangeBitmapVersion), content...)
}

func (e *rangeBitmapEncoder) finish(*roaring64.Bitmap) {
	e.endChunk()
	dictionary := rangeHeader(appendInts(nil, len(e.offsets)/4, len(e.offsets), len(e.heads)))
	dictionary = append(append(append(dictionary, e.offsets...), e.heads...), e.bodies...)
	head := appendInts(nil, len(e.codes), e.values)
	if e.values > 0 {
		head = e.t.appendRangeValue(e.t.appendRangeValue(head, e.lowest), e.highest)
	}
	e.write(rangeHeader(appendInts(head, len(dictionary))))
	e.write(dictionary)

	const bucketHeader = 12 // what a 64-bit bitmap has before its only 32-bit one
	present := e.encode(roaring.New())
	if !e.present.IsEmpty() {
		present = encodeRows(e.present, e.output)[bucketHeader:]
	}
	slices := e.slices()
	head = appendInts([]byte{byte(len(slices))}, len(present), 8*len(slices))
	offset := 0
	for _, slice := range slices {
		head, offset = appendInts(head, offset, len(slice)), offset+len(slice)
	}
	e.write(rangeHeader(head))
	e.write(present)
	for _, slice := range slices {
		e.write(slice)
	}
}

func (e *rangeBitmapEncoder) encode(rows *roaring.Bitmap) []byte {
	rows.RunOptimize()
	data, err := rows.ToBytes()
	e.fail(err)
	return data
}

func (e *rangeBitmapEncoder) slices() (encoded [][]byte) {
	dense := make([][]uint64, bits.Len(uint(max(e.values-1, 1))))
	for bit := range dense {
		dense[bit] = make([]uint64, (len(e.codes)+63)/64)
	}
	for word := range dense[0] {
		var square [32]uint64 // two squares of 32 rows by 32 bits, side by side
		for i, code := range e.codes[64*word : min(64*word+64, len(e.codes))] {
			square[i&31] |= uint64(code) << (i & 32)
		}
		transpose(&square)
		for bit := range dense {
			dense[bit][word] = square[bit]
		}
	}
	for _, words := range dense {
		encoded = append(encoded, e.encode(roaring.FromDense(words, false)))
	}
	return encoded
}

// transpose mirrors both squares in their diagonals, by swapping ever smaller quarters.
func transpose(square *[32]uint64) {
	mask := uint64(0x0000ffff0000ffff)
	for step := 16; step > 0; step, mask = step/2, mask^mask<<(step/2) {
		for i := 0; i < 32; i = (i + step + 1) &^ step {
			swapped := (square[i]>>step ^ square[(i+step)&31]) & mask
			square[i] ^= swapped << step
			square[(i+step)&31] ^= swapped
		}
	}
}
