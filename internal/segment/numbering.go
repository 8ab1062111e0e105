package segment

import (
	"math"
	"math/bits"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/idset"
	"github.com/tarn/tarn/internal/wire"
	"github.com/tarn/tarn/postings"
)

const (
	// maxSpread is how many ids there may be to a row before they are listed. Each
	// unused document number costs a byte in every field.
	maxSpread = 4
	// idsPerPage is how many listed ids make a block.
	idsPerPage = 1024
)

// A Numbering ties row ids to documents. If the ids are close together a document is
// its id less a multiple of 65,536, so that a filter's containers are the archive's
// too. Otherwise documents count from 0, and pages list their ids.
type Numbering struct {
	Rows        int
	First, Last int64 // ids; 0 and -1 if there are no rows
	Docs        int   // every document is below this

	listed bool
	base   int64
	pages  int64 // where they start in the file
}

func newNumbering(rows int, first, last int64) Numbering {
	if rows == 0 {
		return Numbering{Last: -1}
	}
	n := Numbering{Rows: rows, First: first, Last: last, base: first &^ (postings.ContainerDocs - 1)}
	if n.listed = (last-first)/maxSpread >= int64(rows) || last-n.base >= MaxRows; n.listed {
		n.Docs = rows
	} else {
		n.Docs = int(last-n.base) + 1
	}
	return n
}

func (n *Numbering) append(dst []byte) []byte {
	return wire.AppendInt(wire.AppendInt(wire.AppendInt(dst, n.Rows), n.First), max(n.Last-n.First, 0))
}

func (n *Numbering) readNumbering(in *wire.Reader, pages int64) {
	rows, first := in.Int(MaxRows), in.Int64(math.MaxInt64)
	*n = newNumbering(rows, first, first+in.Int64(math.MaxInt64-first))
	n.pages = pages
}

func (n *Numbering) firstDoc() int {
	if n.listed {
		return 0
	}
	return int(n.First - n.base)
}

// idSize is how many bytes a listed id takes, once the first has been subtracted.
func (n *Numbering) idSize() int { return (bits.Len64(uint64(n.Last-n.First)) + 7) / 8 }

func (n *Numbering) pageCount() int { return (n.Rows-1)/idsPerPage + 1 }

// appendPage encodes a block of ids.
func (n *Numbering) appendPage(dst []byte, ids []int64) []byte {
	start := len(dst)
	for _, id := range ids {
		dst = le.AppendUint64(dst, uint64(id-n.First))[:len(dst)+n.idSize()]
	}
	return blockio.Seal(dst, start)
}

// block returns where page i is. After the last comes one that has the first id of each.
func (n *Numbering) block(i int) blockio.Block {
	before, count := min(i*idsPerPage, n.Rows), min(idsPerPage, n.Rows-i*idsPerPage)
	if i == n.pageCount() {
		count = i
	}
	return blockio.Block{
		Offset: n.pages + int64(before)*int64(n.idSize()) + int64(i)*blockio.ChecksumSize,
		Size:   int64(count*n.idSize()) + blockio.ChecksumSize,
	}
}

type idPage []int64

func (n *Numbering) decodePage(data []byte) (any, int, error) {
	size := max(n.idSize(), 1)
	page := make(idPage, len(data)/size)
	for i := range page {
		var id [8]byte
		copy(id[:], data[i*size:][:size])
		if page[i] = n.First + int64(le.Uint64(id[:])); page[i] < n.First || page[i] > n.Last || i > 0 && page[i] <= page[i-1] {
			return nil, 0, blockio.Corruptf("row ids are out of order")
		}
	}
	return &page, 8 * len(page), nil
}

// page returns the ids of page i, or nil after a failure.
func (n *Numbering) page(fetcher *blockio.Fetcher, i int) idPage {
	block := n.block(i)
	page := blockio.Cached[idPage](fetcher, block.Offset)
	if page == nil {
		if page = blockio.Load[idPage](fetcher, block, n.decodePage); page == nil {
			return nil
		}
	}
	return *page
}

func (n *Numbering) wantPage(fetcher *blockio.Fetcher, i int) {
	if block := n.block(i); blockio.Cached[idPage](fetcher, block.Offset) == nil {
		fetcher.Want(block, n.decodePage)
	}
}

// Base returns what to add to a document to get its id, if that is how they relate.
func (n *Numbering) Base() (base int64, ok bool) { return n.base, !n.listed }

// WantID adds to the next round what ID will need.
func (n *Numbering) WantID(fetcher *blockio.Fetcher, doc uint32) {
	if n.listed && int(doc) < n.Docs {
		n.wantPage(fetcher, int(doc/idsPerPage))
	}
}

// ID returns the row id of a document.
func (n *Numbering) ID(fetcher *blockio.Fetcher, doc uint32) int64 {
	if int(doc) < n.Docs {
		if !n.listed {
			return n.base + int64(doc)
		}
		if page := n.page(fetcher, int(doc/idsPerPage)); int(doc%idsPerPage) < len(page) {
			return page[doc%idsPerPage]
		}
	}
	fetcher.Fail(blockio.Corruptf("document %d has no row id", doc))
	return 0
}

// WantDocs adds to the next round what Doc and Filter need first.
func (n *Numbering) WantDocs(fetcher *blockio.Fetcher) {
	if n.listed {
		n.wantPage(fetcher, n.pageCount())
	}
}

// WantDoc adds to the next round what Doc will need for an id.
func (n *Numbering) WantDoc(fetcher *blockio.Fetcher, id int64) {
	if n.listed {
		if i, equal := slices.BinarySearch(n.page(fetcher, n.pageCount()), id); !equal && i > 0 {
			n.wantPage(fetcher, i-1)
		}
	}
}

// Doc returns the first document number whose id would be at least the given one, and
// whether its id would be that one. The document need not exist: see Segment.Has.
func (n *Numbering) Doc(fetcher *blockio.Fetcher, id int64) (doc uint32, equal bool) {
	switch {
	case id < n.First:
		return 0, false
	case id > n.Last:
		return uint32(n.Docs), false
	case !n.listed:
		return uint32(id - n.base), true
	}
	i, equal := slices.BinarySearch(n.page(fetcher, n.pageCount()), id)
	if equal || i == 0 {
		return uint32(i * idsPerPage), equal
	}
	at, equal := slices.BinarySearch(n.page(fetcher, i-1), id)
	return uint32((i-1)*idsPerPage + at), equal
}

// Filter makes dst hold the document numbers of some ids.
func (n *Numbering) Filter(fetcher *blockio.Fetcher, dst *postings.Bitmap, ids *roaring64.Bitmap) {
	keys := postings.Keys(n.Docs)
	if !n.listed {
		if ids.GetSizeInBytes() > uint64(keys+8)*postings.ContainerDocs/4 { // mostly other archives' ids
			ids = idset.Clip(ids, n.First, n.Last)
		}
		fetcher.Fail(dst.Load(ids, uint64(n.base), keys))
		return
	}

	dst.Reset(keys)
	var touched []int
	firsts, it := n.page(fetcher, n.pageCount()), ids.Iterator()
	for i, first := range firsts[:min(len(firsts), n.pageCount())] {
		if it.AdvanceIfNeeded(uint64(first)); it.HasNext() && (i+1 == len(firsts) || it.PeekNext() < uint64(firsts[i+1])) {
			touched = append(touched, i)
			n.wantPage(fetcher, i)
		}
	}
	it = ids.Iterator()
	for _, i := range touched {
		page := n.page(fetcher, i)
		for at, id := range page[:min(len(page), n.Docs-i*idsPerPage)] {
			if it.AdvanceIfNeeded(uint64(id)); it.HasNext() && it.PeekNext() == uint64(id) {
				dst.Add(uint32(i*idsPerPage + at))
			}
		}
	}
}

// Has reports whether a document exists.
func (s *Segment) Has(fetcher *blockio.Fetcher, doc uint32) bool {
	if s.Docs-s.firstDoc() == s.Rows {
		return int(doc) >= s.firstDoc() && int(doc) < s.Docs
	}
	var list postings.List
	list.Open(fetcher, &s.AllDocs, &s.Present)
	c := list.At(int(doc >> 16))
	return c != nil && c.Contains(uint16(doc))
}
