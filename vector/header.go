package vector

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

const (
	headerSize    = 64
	formatVersion = 1
)

// The flags of ivf-pq.
const (
	rotatedFlag  = 1 << 0
	residualFlag = 1 << 1
)

var (
	// A file starts with its type's magic number, which reads backwards.
	magics  = map[string]Type{"LFVI": Flat, "QSVI": SQ, "QPVI": PQ, "QRVI": "ivf-rq", "DANN": "diskann", "LFHI": "ivf-hnsw-flat", "QSHI": "ivf-hnsw-sq"}
	metrics = []Metric{L2, InnerProduct, Cosine}
	// The flags that version 1 requires: ids are differences, and codes are transposed.
	requiredFlags = map[Type]uint32{Flat: 0b1, SQ: 0b11, PQ: 0b1100}
)

// A header is the first bytes of a file.
type header struct {
	kind                           Type
	magic                          [4]byte
	version, metric, flags         uint32
	dimension, lists               int32
	rows                           int64
	bits                           uint32  // of an ivf-sq code
	low, high                      float32 // of all ivf-sq residuals
	subvectors, codewords, subsize int32   // of ivf-pq
}

// fields lists what the type stores, in order. Zeros fill the rest.
func (h *header) fields() []any {
	start := []any{&h.magic, &h.version, &h.dimension, &h.lists}
	switch h.kind {
	case SQ:
		return append(start, &h.metric, &h.rows, &h.bits, &h.flags, &h.low, &h.high)
	case PQ:
		return append(start, &h.subvectors, &h.codewords, &h.subsize, &h.metric, &h.rows, &h.flags)
	}
	return append(start, &h.metric, &h.rows, &h.flags)
}

func newHeader(info Info) *header {
	h := &header{
		kind: info.Type, version: formatVersion, flags: requiredFlags[info.Type],
		metric:    uint32(slices.Index(metrics, info.Metric)),
		dimension: int32(info.Dimension), lists: int32(info.Lists), rows: info.Rows,
	}
	for magic, kind := range magics {
		if kind == info.Type {
			copy(h.magic[:], magic)
		}
	}
	return h
}

// code moves the fields to or from data with binary.Encode or Decode, and returns the rest.
func (h *header) code(data []byte, move func([]byte, binary.ByteOrder, any) (int, error)) []byte {
	for _, field := range h.fields() {
		n, _ := move(data, binary.LittleEndian, field) // which fails only for lack of room
		data = data[n:]
	}
	return data
}

func (h *header) encode() []byte {
	data := make([]byte, headerSize)
	h.code(data, binary.Encode)
	return data
}

func decodeHeader(data []byte) (*header, error) {
	magic := string(data[:min(4, len(data))])
	h := &header{kind: magics[magic]}
	if h.kind == "" {
		return nil, fmt.Errorf("%w: it starts with %q", ErrFormat, magic)
	}
	if err := h.kind.Check(); err != nil {
		return nil, err
	}
	if len(data) < headerSize {
		return nil, corruptf("it ends within its header")
	}
	reserved := h.code(data, binary.Decode)
	fixedFlags := h.flags
	if h.kind == PQ {
		fixedFlags &^= rotatedFlag | residualFlag
	}
	switch {
	case h.version != formatVersion:
		return nil, unsupportedf("version %d of %s", h.version, h.kind)
	case fixedFlags != requiredFlags[h.kind] || slices.Max(reserved) != 0:
		return nil, corruptf("its header has unknown flags or fields")
	case h.metric >= uint32(len(metrics)):
		return nil, corruptf("its metric is %d", h.metric)
	case h.dimension < 1 || h.lists < 1 || h.rows < 0:
		return nil, corruptf("it has %d rows of %d dimensions in %d lists", h.rows, h.dimension, h.lists)
	case h.dimension > MaxDimension || h.rows > math.MaxInt32:
		return nil, unsupportedf("%d rows of %d dimensions; the limits are %d and %d", h.rows, h.dimension, math.MaxInt32, MaxDimension)
	case h.kind == SQ && h.bits != 8:
		return nil, corruptf("its codes have %d bits", h.bits)
	case h.kind == PQ && h.codewords != codewords:
		return nil, unsupportedf("%s with %d codewords, not %d", PQ, h.codewords, codewords)
	case h.kind == PQ && (h.subvectors < 1 || int64(h.subvectors)*int64(h.subsize) != int64(h.dimension)):
		return nil, corruptf("%d subvectors of %d do not make %d dimensions", h.subvectors, h.subsize, h.dimension)
	}
	return h, nil
}

// boundsAt returns where a list's bounds are in an ivf-sq file. They follow the overall ones.
func (h *header) boundsAt(number int) int64 {
	return headerSize + 2*4*int64(h.dimension)*(1+int64(number))
}

// parameters returns how many floats lie before the centroids, and how many after them.
func (h *header) parameters() (before, after int64) {
	d := int64(h.dimension)
	switch {
	case h.kind == SQ:
		return 2 * d * (1 + int64(h.lists)), 0
	case h.kind == PQ && h.flags&rotatedFlag != 0:
		return d * d, codewords * d
	case h.kind == PQ:
		return 0, codewords * d
	}
	return 0, 0
}

// headSize returns how many bytes come before the lists.
func (h *header) headSize() int64 {
	before, after := h.parameters()
	return headerSize + 4*(before+after) + int64(h.lists)*(4*int64(h.dimension)+entrySize)
}

// codeSize returns the bytes that a row takes, beside its id.
func (h *header) codeSize() int64 {
	switch h.kind {
	case SQ:
		return int64(h.dimension)
	case PQ:
		return int64(h.subvectors)
	}
	return 4 * int64(h.dimension)
}
