package segment

import (
	"math"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/wire"
)

// storedBlockSize is where a block of stored rows ends, before compression. Showing
// one hit decompresses a whole block.
const storedBlockSize = 32 << 10

// A Value is one value of a row.
type Value struct {
	Name string
	Text string
	// Literal says that Text is JSON, such as a number, rather than a string.
	Literal bool
}

// appendValue encodes a value of a stored row.
func appendValue(dst []byte, column int, literal bool, text []byte) []byte {
	if column <<= 1; literal {
		column++
	}
	return wire.AppendBytes(wire.AppendInt(dst, column), text)
}

// Values decodes a stored row.
func (s *Segment) Values(fetcher *blockio.Fetcher, record []byte) (values []Value) {
	in := wire.Reader{Rest: record}
	for len(in.Rest) > 0 {
		column := in.Int(2*len(s.Stored) - 1)
		values = append(values, Value{s.Stored[column>>1], string(in.Bytes()), column&1 != 0})
	}
	if in.Bad {
		fetcher.Fail(blockio.Corruptf("a stored row is malformed"))
	}
	return values
}

// A storedDirectory lists the blocks of stored rows.
type storedDirectory struct {
	firstDocs []uint32
	offsets   []int64 // in the file, with one more for the end
}

func (s *Segment) decodeStoredDirectory(data []byte) (any, int, error) {
	d := &storedDirectory{offsets: []int64{s.sections[rowsSection].Offset}}
	in, doc := wire.Reader{Rest: data}, 0
	for len(in.Rest) > 0 {
		doc += in.Int(s.Docs - doc)
		d.firstDocs = append(d.firstDocs, uint32(doc))
		d.offsets = append(d.offsets, d.offsets[len(d.offsets)-1]+in.Int64(math.MaxInt32))
	}
	if in.Bad {
		return nil, 0, blockio.Corruptf("the directory of stored rows is malformed")
	}
	return d, 4*cap(d.firstDocs) + 8*cap(d.offsets), nil
}

// A storedBlock is some stored rows, decompressed.
type storedBlock struct {
	docs    []uint32 // counted from the block's first
	records [][]byte
}

var decompressor = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(2*MaxRowBytes))
})

func decodeStoredBlock(data []byte) (any, int, error) {
	decoder, err := decompressor()
	if err != nil {
		return nil, 0, err
	}
	// The decoder allocates whatever size the frame claims.
	const maxRatio = 128 << 10 / 4 // of Zstandard's largest block to its smallest encoding
	var frame zstd.Header
	if frame.Decode(data) != nil || frame.FrameContentSize > maxRatio*uint64(len(data)) {
		return nil, 0, blockio.Corruptf("a block of stored rows is malformed")
	}
	if data, err = decoder.DecodeAll(data, nil); err != nil {
		return nil, 0, blockio.Corruptf("a block of stored rows: %v", err)
	}
	b, in := new(storedBlock), wire.Reader{Rest: data}
	for doc := 0; len(in.Rest) > 0 && len(b.docs) <= storedBlockSize; doc++ {
		doc += in.Int(MaxRows - doc)
		b.docs, b.records = append(b.docs, uint32(doc)), append(b.records, in.Bytes())
	}
	if !in.Done() {
		return nil, 0, blockio.Corruptf("a block of stored rows is malformed")
	}
	return b, cap(data) + 28*cap(b.docs), nil
}

// WantStoredDirectory adds to the next round what reading any stored row needs.
func (s *Segment) WantStoredDirectory(fetcher *blockio.Fetcher) {
	if len(s.Stored) > 0 && blockio.Cached[storedDirectory](fetcher, s.storedDirectory.Offset) == nil {
		fetcher.Want(s.storedDirectory, s.decodeStoredDirectory)
	}
}

// storedBlockOf returns where a document's row would be, and that block's first document.
func (s *Segment) storedBlockOf(fetcher *blockio.Fetcher, doc uint32) (block blockio.Block, first uint32, ok bool) {
	d := blockio.Cached[storedDirectory](fetcher, s.storedDirectory.Offset)
	if d == nil {
		if d = blockio.Load[storedDirectory](fetcher, s.storedDirectory, s.decodeStoredDirectory); d == nil {
			return block, 0, false
		}
	}
	i, _ := slices.BinarySearch(d.firstDocs, doc+1)
	if i == 0 {
		return block, 0, false
	}
	return blockio.Block{Offset: d.offsets[i-1], Size: d.offsets[i] - d.offsets[i-1]}, d.firstDocs[i-1], true
}

// WantRow adds to the next round what Row will need.
func (s *Segment) WantRow(fetcher *blockio.Fetcher, doc uint32) {
	if len(s.Stored) == 0 {
		return
	}
	if block, _, ok := s.storedBlockOf(fetcher, doc); ok && blockio.Cached[storedBlock](fetcher, block.Offset) == nil {
		fetcher.Want(block, decodeStoredBlock)
	}
}

// Row returns the encoded stored row of a document, and whether the document exists.
func (s *Segment) Row(fetcher *blockio.Fetcher, doc uint32) (record []byte, ok bool) {
	if len(s.Stored) == 0 {
		return nil, s.Has(fetcher, doc)
	}
	block, first, ok := s.storedBlockOf(fetcher, doc)
	if !ok {
		return nil, false
	}
	b := blockio.Cached[storedBlock](fetcher, block.Offset)
	if b == nil {
		if b = blockio.Load[storedBlock](fetcher, block, decodeStoredBlock); b == nil {
			return nil, false
		}
	}
	if i, ok := slices.BinarySearch(b.docs, doc-first); ok {
		return b.records[i], true
	}
	return nil, false
}
