package postings

import (
	"math/bits"
	"slices"

	"github.com/tarn/tarn/postings/internal/kernel"
)

// A kind is one of the three ways to hold a container's documents.
type kind uint8

const (
	array  kind = iota // the 16-bit numbers, in order
	split              // their low bytes, then their high bytes in unary
	bitmap             // a bit for each number
)

const (
	// maxSparse is the most documents that any container but a bitmap holds.
	maxSparse = 4096
)

// shape returns the kind and stored size of a container of n documents, the
// last of which has the high byte top. A bitmap starts at one document in 16:
// from there it is at most 60% larger than a split, and much faster to combine.
func shape(n, top int) (kind, int) {
	switch {
	case n <= kernel.ShortArray:
		return array, 2 * n
	case n <= kernel.Buckets || n < 16*(top+1):
		return split, n + (n+top+8)/8
	}
	return bitmap, 32 * (top + 1)
}

// appendContainer encodes documents that ascend and share a key.
func appendContainer(dst []byte, docs []uint32) []byte {
	kind, size := shape(len(docs), int(docs[len(docs)-1]>>8&0xff))
	dst = append(dst, make([]byte, size)...)
	out := dst[len(dst)-size:]
	switch kind {
	case array:
		for i, doc := range docs {
			le.PutUint16(out[2*i:], uint16(doc))
		}
	case split:
		lows, unary := out[:len(docs)], out[len(docs):]
		for i, doc := range docs {
			bit := uint(i) + uint(doc>>8&0xff)
			lows[i] = byte(doc)
			unary[bit/8] |= 1 << (bit % 8)
		}
	case bitmap:
		for _, doc := range docs {
			out[uint16(doc)/8] |= 1 << (doc % 8)
		}
	}
	return dst
}

// A store is the memory of some containers.
type store struct {
	// data holds splits, and bitmaps at their full size. Padding follows.
	data []byte
	// shorts holds arrays, the rank at which each bucket of a split starts, and
	// the rank at which each word of a bitmap does. Padding follows.
	shorts []uint16
}

// room returns how much of a store's data and shorts a container needs.
func room(n, top int) (data, shorts int) {
	switch kind, size := shape(n, top); kind {
	case array:
		return 0, n
	case split:
		return size, kernel.Buckets + 1
	default:
		return kernel.BitmapBytes, kernel.BitmapWords
	}
}

// A Container is the documents of a list that share a key. It is never empty.
type Container struct {
	part           *part
	key, size      int32
	rank           int32 // of its first posting in the part
	data, shorts   int32 // where it starts in the part's store
	kind           kind
	span           span
	bestSaturation float32
}

// A span says how many buckets at each end of a container are known to be empty. It lets
// a filter of a few ranges spare the work for the rest of a container.
type span struct{ below, above uint8 }

func spanOf(first, last uint16) span { return span{uint8(first >> 8), ^uint8(last >> 8)} }

func (s span) and(other span) span { return span{max(s.below, other.below), max(s.above, other.above)} }

// Clustered reports whether the documents are known to lie within half of the container.
func (c *Container) Clustered() bool { return int(c.span.below)+int(c.span.above) >= kernel.Buckets/2 }

// Ranks returns the ranks from and up to which lie all the documents that c may share
// with another container, which may be nil to mean any.
func (c *Container) Ranks(other *Container) (from, to int) {
	if other == nil || other.span == (span{}) || c.kind == array {
		return 0, int(c.size)
	}
	first, end := int(other.span.below), max(kernel.Buckets-int(other.span.above), int(other.span.below))
	switch {
	case c.kind == split:
		return int(c.starts()[first]), int(c.starts()[end])
	case end == kernel.Buckets:
		return int(c.ranks()[4*first]), int(c.size)
	}
	return int(c.ranks()[4*first]), int(c.ranks()[4*end])
}

// Key returns the high bits of the container's document numbers.
func (c *Container) Key() int { return int(c.key) }

// Len returns the number of documents, which is 0 for a nil container.
func (c *Container) Len() int {
	if c == nil {
		return 0
	}
	return int(c.size)
}

// Best bounds the saturation of every posting.
func (c *Container) Best() float32 { return c.bestSaturation }

func (c *Container) array() []uint16 { return c.part.shorts[c.shorts:][:c.size] }

func (c *Container) bitmap() *kernel.Bitmap { return (*kernel.Bitmap)(c.part.data[c.data:]) }

func (c *Container) ranks() *kernel.Ranks {
	return (*kernel.Ranks)(c.part.shorts[c.shorts:])
}

func (c *Container) starts() *kernel.Starts {
	return (*kernel.Starts)(c.part.shorts[c.shorts:])
}

// load fills the container's room from its stored bytes, and reports whether they
// hold as many documents as they should.
func (c *Container) load(stored []byte) bool {
	n := 0
	switch c.kind {
	case array:
		readShorts(c.array(), stored)
		n = int(c.size)
	case split:
		copy(c.part.data[c.data:], stored)
		n = kernel.FindStarts(stored[c.size:], c.starts())
	case bitmap:
		words, ranks := c.bitmap(), c.ranks()
		copy(words[:], stored)
		for i := range ranks {
			ranks[i] = uint16(n)
			n += bits.OnesCount64(le.Uint64(words[8*i:]))
		}
	}
	return n == int(c.size)
}

// readShorts fills values from their stored bytes.
func readShorts(values []uint16, stored []byte) {
	for ; len(values) >= 4 && len(stored) >= 8; values, stored = values[4:], stored[8:] {
		four := le.Uint64(stored)
		values[0], values[1], values[2], values[3] = uint16(four), uint16(four>>16), uint16(four>>32), uint16(four>>48)
	}
	for i := range values {
		values[i] = le.Uint16(stored[2*i:])
	}
}

// within reports whether all the documents are below a multiple of 256.
func (c *Container) within(end int) bool {
	if c.kind == array {
		return int(slices.Max(c.array())) < end
	}
	if end == ContainerDocs {
		return true
	}
	_, to := c.Ranks(&Container{span: spanOf(0, uint16(end-1))})
	return to == int(c.size)
}

// decode writes the documents of ranks from up to to at the start of out.
func (c *Container) decode(from, to int, out []uint16) {
	out = out[:to-from+kernel.Slack][:to-from]
	switch c.kind {
	case array:
		copy(out, c.array()[from:])
	case split:
		// Posting i is the one at bit i + its high byte.
		high := c.place(from)
		data, bit := c.part.data[c.data:], from+high
		kernel.DecodeSplit(data[int(c.size)+bit/8:], bit%8, high, data[from:], out)
	case bitmap:
		word := c.place(from)
		first := le.Uint64(c.bitmap()[8*word:])
		for range from - int(c.ranks()[word]) {
			first &= first - 1
		}
		kernel.DecodeBitmap(c.bitmap(), word, first, out)
	}
}

// place returns the bucket of a split, or the word of a bitmap, from which to decode a rank.
func (c *Container) place(rank int) int {
	if rank == 0 {
		return 0
	}
	if inPart := int(c.rank) + rank; inPart%BlockSize == 0 {
		return int(c.part.places[inPart/BlockSize])
	}
	return c.findPlace(rank)
}

// notePlaces fills in the places of the blocks that start inside the container. It may write
// the place of the next block too, so the containers must take their turns in order.
func (c *Container) notePlaces() {
	places := c.part.places
	switch c.kind {
	case split:
		for rank := c.rank&^(BlockSize-1) + BlockSize; rank < c.rank+c.size; rank += BlockSize {
			places[rank/BlockSize] = uint16(c.findPlace(int(rank - c.rank)))
		}
	case bitmap:
		// Each word claims the next block to start. None is longer than a block, so none is missed.
		first := uint(c.rank) + BlockSize - 1
		for word, rank := range c.ranks() {
			places[(first+uint(rank))/BlockSize] = uint16(word)
		}
	}
}

func (c *Container) findPlace(rank int) int {
	if c.kind == split {
		return lastAtMost(c.starts()[:kernel.Buckets], rank)
	}
	return lastAtMost(c.ranks()[:], rank)
}

// lastAtMost returns the last index of ascending values whose value is at most x.
// The first value is 0, and their number is a power of two.
func lastAtMost(values []uint16, x int) int {
	at := 0
	for step := len(values) / 2; step > 0; step /= 2 {
		at += step & -kernel.Less(int(values[at+step]), x+1)
	}
	return at
}

// A Hit is a document that a probe found: its index among those asked for in the
// high 16 bits, and its rank in the container in the low 16.
type Hit = kernel.Hit

// Find returns a hit, in order and with no meaningful rank, for each of the
// ascending docs that the container holds. hits needs room for them all.
func (c *Container) Find(docs []uint16, hits []Hit) []Hit {
	hits = hits[:len(docs)]
	switch {
	case c.kind == bitmap:
		return hits[:kernel.ProbeBitmap(c.bitmap(), docs, hits)]
	case c.kind == split:
		return hits[:kernel.ProbeSplit(c.part.data[c.data:], c.starts(), docs, hits)]
	case c.size <= kernel.ShortArray:
		return hits[:kernel.ProbeShortArray(c.array(), docs, hits)]
	}
	return hits[:kernel.ProbeArray(c.array(), docs, hits)]
}

// Probe is Find with ranks. Only the containers of a List have them.
func (c *Container) Probe(docs []uint16, hits []Hit) []Hit {
	hits = c.Find(docs, hits)
	if c.kind == bitmap {
		kernel.RankBitmap(c.bitmap(), c.ranks(), hits)
	}
	return hits
}

// Contains reports whether the container holds the low 16 bits of a document.
func (c *Container) Contains(doc uint16) bool {
	if c.kind == bitmap {
		return c.bitmap()[doc/8]>>(doc%8)&1 != 0
	}
	if c.kind == array {
		_, found := slices.BinarySearch(c.array(), doc)
		return found
	}
	starts := c.starts()
	return slices.Contains(c.part.data[c.data:][starts[doc>>8]:starts[doc>>8+1]], byte(doc))
}

// Next fills b with the documents from a cursor on, and returns the next cursor.
// The first cursor is 0, and b is empty once all have been given.
func (c *Container) Next(b *Batch, cursor int) int {
	b.Key = int(c.key)
	if c.kind != bitmap {
		if b.N = min(Chunk, int(c.size)-cursor); b.N > 0 {
			c.decode(cursor, cursor+b.N, b.docs[:])
		}
		return cursor + b.N
	}
	cursor = max(cursor, 4*int(c.span.below))
	words, end, n := c.bitmap(), cursor, 0
	for last := kernel.BitmapWords - 4*int(c.span.above); end < last && n <= Chunk-64; end++ {
		n += bits.OnesCount64(le.Uint64(words[8*end:]))
	}
	if b.N = n; n > 0 {
		kernel.DecodeBitmap(words, cursor, le.Uint64(words[8*cursor:]), b.Docs())
	}
	return end
}
