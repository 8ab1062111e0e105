package parquetfile

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// The library decompresses and decodes a page whole, and most of the time that a search spends
// on its rows would go to the values after them. So for the usual pages of a look-up, those in
// Zstandard that are plain or index a dictionary, this file stops at the value that is wanted.

// A sparsePage gives the values of some rising rows of a page, one to a row.
type sparsePage struct {
	column  *parquet.Column
	row     int64 // the first that is not passed yet
	levels  hybrid
	passed  int64   // values that are not null
	indexes *hybrid // if the values are a dictionary's
	values  *plainValues
	body    *prefix
}

// plainSizes has the kinds that a sparsePage reads. A byte array starts with its own size.
var plainSizes = map[parquet.Kind]int{parquet.Int32: 4, parquet.Float: 4, parquet.Int64: 8, parquet.Double: 8, parquet.ByteArray: 0}

func (c *chunk) readsSparsely(h *header) bool {
	_, plain := plainSizes[c.leaf.Type().Kind()]
	v1, v2 := h.DataPageHeader.V, h.DataPageHeaderV2.V
	return plain && !c.repeated && c.meta.Codec == format.Zstd && (h.encoding == format.Plain || h.indexed()) &&
		(h.Type == format.DataPage && v1.DefinitionLevelEncoding == format.RLE ||
			h.Type == format.DataPageV2 && v2.RepetitionLevelsByteLength == 0 && (!v2.IsCompressed.Valid || v2.IsCompressed.V))
}

// sparsePage moves past the next page, which readsSparsely. The caller closes its body.
func (c *chunk) sparsePage(h *header) (p *sparsePage, err error) {
	p = &sparsePage{column: c.leaf, row: c.row, levels: hybrid{width: int64(bits.Len(uint(c.leaf.MaxDefinitionLevel())))}}
	c.at, c.row = h.end, c.row+h.rows
	if p.body, p.levels.rest, err = c.openBody(h); err != nil {
		return nil, err
	}
	start := 0
	if h.Type == format.DataPage && p.levels.width > 0 {
		if p.levels.rest, err = p.body.byteArray(0); err != nil {
			return nil, err
		}
		start, p.levels.rest = 4+len(p.levels.rest), slices.Clone(p.levels.rest)
	}
	if !h.indexed() {
		p.values = newPlainValues(p.body, start)
		return p, nil
	}
	p.indexes = new(hybrid)
	if start < p.body.size { // which it may not be if all are null
		indexes, err := p.body.bytes(start, p.body.size-start)
		if err != nil || indexes[0] > 32 {
			return nil, cmp.Or(err, errors.New("a page's indexes have over 32 bits"))
		}
		p.indexes.width, p.indexes.rest = int64(indexes[0]), indexes[1:]
	}
	p.values, err = c.sparseDictionary()
	return p, err
}

func (c *chunk) sparseDictionary() (*plainValues, error) {
	if c.dictionary == nil {
		h, err := c.dictionaryHeader()
		if err != nil {
			return nil, err
		}
		body, _, err := c.openBody(h)
		if err != nil {
			return nil, err
		}
		c.dictionary = newPlainValues(body, 0)
	}
	return c.dictionary, nil
}

// openBody reads what follows a header. In version 2, that starts with uncompressed levels.
func (c *chunk) openBody(h *header) (body *prefix, levels []byte, err error) {
	body = newPrefix(int(h.CompressedPageSize))
	if err := c.feed.readAll(body.stored, h.end-int64(h.CompressedPageSize)); err != nil {
		return nil, nil, err
	}
	if h.CRC != 0 && crc32.ChecksumIEEE(body.stored) != uint32(h.CRC) {
		return nil, nil, fmt.Errorf("the checksum of the page at byte %d is wrong", h.start)
	}
	var n int32
	if h.Type == format.DataPageV2 {
		n = h.DataPageHeaderV2.V.DefinitionLevelsByteLength
	}
	if n < 0 || n > min(h.CompressedPageSize, h.UncompressedPageSize) {
		return nil, nil, errShortPage
	}
	return body, body.stored[:n], body.start(body.stored[n:], int(h.UncompressedPageSize-n))
}

func (p *sparsePage) value(row int64) (v parquet.Value, err error) {
	before := p.passed
	level, err := p.passLevels(row + 1 - p.row)
	if p.row = row + 1; err != nil {
		return v, err
	}
	at := p.passed - 1
	if p.indexes != nil && p.passed > before {
		if at, err = p.passIndexes(p.passed - before); err != nil {
			return v, err
		}
	}
	if level == p.column.MaxDefinitionLevel() {
		v, err = p.values.at(int(at), p.column.Type().Kind())
	}
	return v.Level(0, level, p.column.Index()), err
}

// passLevels counts the values of some rows, and returns the last row's level.
func (p *sparsePage) passLevels(rows int64) (level int, err error) {
	if p.levels.width == 0 {
		p.passed += rows
		return 0, nil
	}
	for rows > 0 {
		first, taken, err := p.levels.take(rows, false)
		if err != nil {
			return 0, err
		}
		if level, rows = int(first), rows-taken; level == p.column.MaxDefinitionLevel() {
			p.passed += taken
		}
	}
	return level, nil
}

// passIndexes returns the last of some indexes.
func (p *sparsePage) passIndexes(n int64) (int64, error) {
	for n > 1 {
		_, taken, err := p.indexes.take(n-1, true)
		if n -= taken; err != nil {
			return 0, err
		}
	}
	last, _, err := p.indexes.take(1, true)
	return int64(last), err
}

// plainValues are values that stand one after another.
type plainValues struct {
	body  *prefix
	marks []int // the offsets of the first value, and of every markStep-th byte array reached

	last, offset int // the byte array that was read last, and where it starts
}

// markStep trades the walk to an earlier byte array for memory, of which an offset for every
// value of a page would take megabytes.
const markStep = 32

func newPlainValues(body *prefix, start int) *plainValues {
	return &plainValues{body: body, marks: []int{start}, offset: start}
}

func (p *plainValues) at(i int, kind parquet.Kind) (v parquet.Value, err error) {
	var bytes []byte
	if size := plainSizes[kind]; size > 0 {
		bytes, err = p.body.bytes(p.marks[0]+i*size, size)
	} else {
		bytes, err = p.byteArray(i)
	}
	if err != nil {
		return v, err
	}
	return kind.Value(bytes), nil
}

func (p *plainValues) byteArray(i int) ([]byte, error) {
	if mark := min(i/markStep, len(p.marks)-1); i < p.last || mark*markStep > p.last {
		p.last, p.offset = mark*markStep, p.marks[mark]
	}
	for {
		value, err := p.body.byteArray(p.offset)
		if err != nil || p.last == i {
			return value, err
		}
		if p.last, p.offset = p.last+1, p.offset+4+len(value); p.last == len(p.marks)*markStep {
			p.marks = append(p.marks, p.offset)
		}
	}
}
