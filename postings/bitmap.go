package postings

import (
	"slices"

	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/postings/internal/kernel"
)

// A Bitmap is a set of documents in any number of containers, with no frequencies:
// a filter, or the union of many lists. Its memory is reused after Reset.
type Bitmap struct {
	loaded part    // the library's bitmap, as Load found it
	slots  []slot  // by key
	own    []*part // each holds one dense form, and those from used on are free
	used   int

	docs        []uint16 // scratch
	occurrences []Occurrence
}

// A slot holds the documents of one key in either form, or in both.
type slot struct {
	sparse, dense Container      // unused if they have no part
	words         *kernel.Bitmap // of dense, if it is the Bitmap's own
	uncounted     bool           // dense has changed since it was counted
}

// Reset empties b, for documents with keys below the given number.
func (b *Bitmap) Reset(keys int) {
	b.loaded.data, b.loaded.shorts, b.used = b.loaded.data[:0], b.loaded.shorts[:0], 0
	b.slots = slices.Grow(b.slots[:0], keys)[:keys]
	clear(b.slots)
}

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
		s.dense.size, s.uncounted = int32(kernel.OrBitmaps(s.words, s.words, s.words)), false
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
	s := &b.slots[key]
	if s.words == nil {
		if b.used == len(b.own) {
			b.own = append(b.own, &part{store: store{data: make([]byte, kernel.BitmapBytes)}})
		}
		s.dense = Container{part: b.own[b.used], key: int32(key), kind: bitmap}
		s.words, b.used = s.dense.bitmap(), b.used+1
		clear(s.words[:])
	}
	return s.words
}

// change returns the dense form of a key, for the caller to add to.
func (b *Bitmap) change(key int) *kernel.Bitmap {
	b.slots[key].uncounted = true
	return b.words(key)
}

// Add adds documents to a bitmap that was not loaded from the library's.
func (b *Bitmap) Add(docs ...uint32) {
	for _, doc := range docs {
		b.add(doc)
	}
}

func (b *Bitmap) add(doc uint32) {
	if !b.slots[doc>>16].uncounted {
		b.change(int(doc >> 16))
	}
	b.slots[doc>>16].words.Set(uint16(doc))
}

// Or adds the documents of containers that share a key, as Add does. Any may be nil.
func (b *Bitmap) Or(containers ...*Container) {
	// The documents of small containers are gathered, for one long loop to set their bits.
	var words *kernel.Bitmap
	docs := b.docs[:0]
	for _, c := range containers {
		if c == nil {
			continue
		}
		if words == nil {
			words = b.change(c.Key())
		}
		if c.kind == bitmap {
			kernel.OrBitmaps(words, c.bitmap(), words)
			continue
		}
		if len(docs) >= maxSparse {
			kernel.SetBits(words, docs)
			docs = docs[:0]
		}
		docs = slices.Grow(docs, c.Len()+kernel.Slack)
		c.decode(0, c.Len(), docs[len(docs):])
		docs = docs[:len(docs)+c.Len()]
	}
	if b.docs = docs; len(docs) > 0 {
		kernel.SetBits(words, docs)
	}
}

// AddInline adds the documents of a list that lives in its record, as Add does, and
// reports whether it does live there.
func (b *Bitmap) AddInline(fetcher *blockio.Fetcher, field *Field, r *Record) bool {
	if !r.inline {
		return false
	}
	var err error
	b.occurrences, err = field.readInline(b.occurrences[:0], r)
	fetcher.Fail(err)
	for _, o := range b.occurrences {
		b.add(uint32(o >> 32))
	}
	return true
}
