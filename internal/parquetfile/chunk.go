package parquetfile

import (
	"errors"
	"fmt"
	"io"
	"sort"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A page is believed if its column chunk has room for it, and if it is either small enough
// to do no harm or no denser than a codec or an encoding can make it.
const (
	harmlessSize   = 16 << 20
	harmlessValues = 16 << 20
	densestCodec   = 1 << 15 // Zstandard writes 128 KiB of one byte in 4
	densestValues  = 8       // to a byte
	longestHeader  = 16 << 20
)

// A chunk is the pages of one leaf in one row group.
type chunk struct {
	extent
	leaf     *parquet.Column
	column   *parquet.FileColumnChunk
	meta     *format.ColumnMetaData
	repeated bool
	firstRow int64
	endRow   int64

	at  int64 // where the next page starts
	row int64 // the first row that starts there or later

	feed          feed
	decoder       *parquet.FilePages
	hasDictionary bool         // the decoder has been given it
	dictionary    *plainValues // for sparse pages
}

// A header describes a page, whose extent includes it.
type header struct {
	extent
	format.PageHeader
	values   int64
	rows     int64 // that start in it, or -1 if only its repetition levels tell
	encoding format.Encoding
}

func (h *header) indexed() bool {
	return h.encoding == format.RLEDictionary || h.encoding == format.PlainDictionary //nolint:staticcheck // older files have it
}

func (f *File) chunk(group int, leaf *parquet.Column, firstRow, readAhead int64) (*chunk, error) {
	rows := f.footer.RowGroups()[group]
	c := &chunk{
		leaf: leaf, column: rows.ColumnChunks()[leaf.Index()].(*parquet.FileColumnChunk), meta: &f.footer.Metadata().RowGroups[group].Columns[leaf.Index()].MetaData,
		repeated: leaf.MaxRepetitionLevel() > 0, firstRow: firstRow, endRow: firstRow + rows.NumRows(), row: firstRow,
	}
	if c.start = c.meta.DataPageOffset; 0 < c.meta.DictionaryPageOffset && c.meta.DictionaryPageOffset < c.start {
		c.start = c.meta.DictionaryPageOffset
	}
	if c.start < 0 || c.meta.TotalCompressedSize < 0 || c.meta.TotalCompressedSize > f.footer.Size()-c.start {
		return nil, errors.New("a column chunk lies outside the file")
	}
	c.at, c.end = c.start, c.start+c.meta.TotalCompressedSize
	c.feed.window = window{src: f.src, limit: c.end, ahead: readAhead}
	return c, nil
}

func (c *chunk) close() {
	if c.decoder != nil {
		c.decoder.Close()
	}
	if c.dictionary != nil {
		c.dictionary.body.close()
	}
	c.decoder, c.dictionary = nil, nil
}

// decodePage moves past the next page, and returns all of it.
func (c *chunk) decodePage(h *header) (parquet.Page, error) {
	if c.decoder == nil {
		c.decoder = c.column.PagesFrom(&c.feed)
	}
	if h.indexed() && !c.hasDictionary {
		dictionary, err := c.dictionaryHeader()
		if err != nil {
			return nil, err
		}
		c.feed.pages, c.hasDictionary = append(c.feed.pages, dictionary.extent), true
	}
	c.feed.pages = append(c.feed.pages, h.extent)
	page, err := c.decoder.ReadPage()
	if err != nil {
		return nil, err
	}
	if data := page.Data(); data.Kind() == encoding.ByteArray { // the library accepts too few of those
		if _, offsets := data.ByteArray(); int64(max(len(offsets)-1, 0)) < h.values-page.NumNulls() {
			parquet.Release(page)
			return nil, errShortPage
		}
	}
	c.at, c.row = h.end, c.row+page.NumRows()
	return page, nil
}

func (c *chunk) dictionaryHeader() (*header, error) {
	h, err := c.header(c.start)
	if err == nil && h.Type != format.DictionaryPage {
		return nil, errors.New("a column chunk lacks its dictionary")
	}
	return h, err
}

// findPage passes the pages that are known to end before a row, and describes the next.
func (c *chunk) findPage(row int64) (*header, error) {
	if err := c.jump(row); err != nil {
		return nil, err
	}
	for {
		h, err := c.header(c.at)
		if err != nil || h.rows < 0 || row < c.row+h.rows {
			return h, err
		}
		c.at, c.row = h.end, c.row+h.rows
	}
}

// jump moves to the page of a row by the offset index, if there is one.
func (c *chunk) jump(row int64) error {
	if row == c.row {
		return nil
	}
	index, err := c.column.OffsetIndex()
	if errors.Is(err, parquet.ErrMissingOffsetIndex) {
		return nil
	} else if err != nil {
		return err
	}
	i := sort.Search(index.NumPages(), func(i int) bool { return index.FirstRowIndex(i) > row-c.firstRow }) - 1
	if i < 0 || index.Offset(i) < c.at || c.firstRow+index.FirstRowIndex(i) < c.row {
		return errors.New("an offset index does not fit its pages")
	}
	c.at, c.row = index.Offset(i), c.firstRow+index.FirstRowIndex(i)
	return nil
}

func (c *chunk) header(offset int64) (*header, error) {
	if offset >= c.end {
		return nil, errors.New("a column chunk ends before its last row")
	}
	for size := int64(256); ; { // statistics can make a header long
		bytes, err := c.feed.peek(offset, size)
		if err != nil {
			return nil, err
		}
		h, r := new(header), new(thrift.CompactProtocol).NewReaderFromBytes(bytes)
		if err = thrift.NewDecoder(r).Decode(&h.PageHeader); err == nil {
			h.extent = extent{offset, offset + int64(r.BytesRead()) + int64(h.CompressedPageSize)}
			return h, c.check(h)
		}
		if size = int64(len(bytes)); offset+size == c.end || size >= longestHeader {
			if errors.Is(err, io.EOF) {
				err = io.ErrUnexpectedEOF
			}
			return nil, fmt.Errorf("the header of the page at byte %d: %w", offset, err)
		}
		size *= 8
	}
}

// check completes a header, and refuses one whose sizes cannot be true.
func (c *chunk) check(h *header) error {
	size, most := int64(h.UncompressedPageSize), c.meta.NumValues
	if !c.repeated {
		most = c.endRow - c.firstRow
	}
	switch h.Type {
	case format.DataPage:
		h.values, h.rows, h.encoding = int64(h.DataPageHeader.V.NumValues), -1, h.DataPageHeader.V.Encoding
	case format.DataPageV2:
		h.values, h.rows, h.encoding = int64(h.DataPageHeaderV2.V.NumValues), int64(h.DataPageHeaderV2.V.NumRows), h.DataPageHeaderV2.V.Encoding
	case format.DictionaryPage:
		h.values, most = int64(h.DictionaryPageHeader.V.NumValues), densestValues*size
	}
	if !c.repeated && h.Type != format.DictionaryPage {
		h.rows = h.values
	}
	switch {
	case h.CompressedPageSize < 0, h.end > c.end,
		size < 0, size > max(harmlessSize, min(c.meta.TotalUncompressedSize, densestCodec*h.size())),
		h.values < 0, h.values > min(most, max(harmlessValues, densestValues*size)):
		return fmt.Errorf("the page at byte %d cannot have %d values in %d bytes, compressed to %d", h.start, h.values, size, h.CompressedPageSize)
	}
	return nil
}
