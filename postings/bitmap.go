package postings

import (
	"slices"

	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/postings/internal/kernel"
)

// A Bitmap is a set of documents in any number of containers, with no frequencies:
// a filter, or the union of many lists. Its memory is reused after Reset.
type Bitmap struct {
	part    part
	slots   []slot // by key
	scratch [maxSparse + kernel.Slack]uint16
}

// A slot holds the documents of one key in either form, or in both.
type slot struct {
	sparse, dense Container // unused if they have no part
	uncounted     bool      // dense has changed since it was counted
}

// Reset empties b, for documents with keys below the given number.
func (b *Bitmap) Reset(keys int) {
	b.part.data, b.part.shorts = b.part.data[:0], b.part.shorts[:0]
	b.slots = slices.Grow(b.slots[:0], keys)[:keys]
	clear(b.slots)
}

// Memory returns about how many bytes b uses.
func (b *Bitmap) Memory() int { return len(b.part.data) + 2*len(b.part.shorts) + 96*len(b.slots) }

// At returns the documents with a key, or nil, in the form that is quickest to list.
func (b *Bitmap) At(key int) *Container {
	if s := &b.slots[key]; s.sparse.part != nil {
		return &s.sparse
	}
	return b.Dense(key)
}

// Dense returns the documents with a key, or nil, in the form that is quickest to probe.
func (b *Bitmap) Dense(key int) *Container {
	s := &b.slots[key]
	switch {
	case s.uncounted:
		words := s.dense.bitmap()
		s.dense.size, s.uncounted = int32(kernel.OrBitmaps(words, words, words)), false
	case s.dense.part != nil || s.sparse.part == nil:
	case s.sparse.size <= kernel.ShortArray:
		return &s.sparse
	default:
		kernel.SetBits(b.words(key), s.sparse.array())
		s.dense.size, s.dense.span = s.sparse.size, s.sparse.span
	}
	if s.dense.size == 0 {
		return nil
	}
	return &s.dense
}

// words returns the dense form of a key, which starts empty.
func (b *Bitmap) words(key int) *kernel.Bitmap {
	c := &b.slots[key].dense
	if c.part == nil {
		*c = Container{part: &b.part, key: int32(key), data: int32(len(b.part.data)), kind: bitmap}
		b.part.data = append(b.part.data, make([]byte, kernel.BitmapBytes)...)
	}
	return c.bitmap()
}

// Add adds documents to a bitmap that was not loaded from the library's.
func (b *Bitmap) Add(docs ...uint32) {
	for _, doc := range docs {
		s := &b.slots[doc>>16]
		if !s.uncounted {
			b.words(int(doc >> 16))
			s.uncounted = true
		}
		b.part.data[int(s.dense.data)+int(uint16(doc)/8)] |= 1 << (doc % 8)
	}
}

// Or adds the documents of containers that share a key, as Add does. Any may be nil.
func (b *Bitmap) Or(containers ...*Container) {
	// The documents of small containers are gathered, for one long loop to set their bits.
	var words *kernel.Bitmap
	n := 0
	for _, c := range containers {
		if c == nil {
			continue
		}
		if words == nil {
			words, b.slots[c.key].uncounted = b.words(c.Key()), true
		}
		if c.kind == bitmap {
			kernel.OrBitmaps(words, c.bitmap(), words)
			continue
		}
		if n+c.Len() > maxSparse {
			kernel.SetBits(words, b.scratch[:n])
			n = 0
		}
		docs := b.scratch[n:][:c.size]
		if n += len(docs); c.kind == array {
			copy(docs, c.array())
		} else {
			data := c.part.data[c.data:]
			kernel.DecodeSplit(data[c.size:], 0, 0, data, docs)
		}
	}
	kernel.SetBits(words, b.scratch[:n])
}

// AddInline adds the documents of a list that lives in its record, as Add does, and
// reports whether it does live there.
func (b *Bitmap) AddInline(fetcher *blockio.Fetcher, field *Field, r *Record) bool {
	if r.inline {
		fetcher.Fail(field.eachInline(r, func(doc, _ uint32) { b.Add(doc) }))
	}
	return r.inline
}
