package postings

import (
	"cmp"
	"slices"

	"github.com/tarn/tarn/postings/internal/kernel"
)

// A Set is some documents of one container, being narrowed or widened. It refers to
// a container that it equals rather than copy it, so that container must outlive it.
type Set struct {
	view Container // of size 0 if the set is empty
	// own has room for a bitmap and for an array.
	own     *part
	state   setState
	scratch *setScratch
}

type setState uint8

const (
	counted   setState = iota
	uncounted          // view is a bitmap whose size is not known yet
	everything
)

type setScratch struct {
	docs [maxSparse + kernel.Slack]uint16
	hits [maxSparse]Hit
}

// NewSet returns an empty set.
func NewSet() *Set {
	own := &part{store: store{make([]byte, kernel.BitmapBytes), make([]uint16, maxSparse+kernel.Slack)}}
	return &Set{own: own, scratch: new(setScratch)}
}

// Clear empties s, and gives it a key.
func (s *Set) Clear(key int) { s.view, s.state = Container{key: int32(key)}, counted }

// Fill makes s stand for every document with a key. It must be narrowed by And or
// AndSet before anything else is asked of it, but for Len.
func (s *Set) Fill(key int) {
	s.view, s.state = Container{key: int32(key), size: ContainerDocs}, everything
}

// Key returns the key of the set's documents.
func (s *Set) Key() int { return s.view.Key() }

// Len returns the number of documents.
func (s *Set) Len() int {
	if s.state == uncounted {
		words := s.view.bitmap()
		s.hold(bitmap, kernel.OrBitmaps(words, words, words))
	}
	return int(s.view.size)
}

// Container returns the documents, or nil. It is valid until s changes.
func (s *Set) Container() *Container {
	if s.Len() == 0 {
		return nil
	}
	return &s.view
}

// Refer makes s equal to other, which must not change while s is in use.
func (s *Set) Refer(other *Set) {
	other.Len()
	s.view, s.state = other.view, other.state
}

func (s *Set) hold(kind kind, n int) {
	s.view, s.state = Container{part: s.own, key: s.view.key, size: int32(n), kind: kind}, counted
}

func (s *Set) words() *kernel.Bitmap { return (*kernel.Bitmap)(s.own.data) }

// list returns the documents of a container that is not a bitmap.
func (s *Set) list(c *Container) []uint16 { return s.listNear(c, nil) }

// listNear is list, but may leave out documents that another container cannot hold.
func (s *Set) listNear(c, other *Container) []uint16 {
	if c.kind == array {
		return c.array()
	}
	from, to := c.Ranks(other)
	if from < to {
		c.decode(from, to, s.scratch.docs[:])
	}
	return s.scratch.docs[:to-from]
}

// And keeps the documents that c, which may be nil, holds.
func (s *Set) And(c *Container) {
	few, many := &s.view, c
	switch {
	case c == nil || s.Len() == 0:
		s.Clear(s.Key())
		return
	case s.state == everything:
		s.view, s.state = *c, counted
		return
	case c.size == ContainerDocs:
		return
	case few.kind == bitmap && many.kind == bitmap:
		span := few.span.and(many.span)
		s.hold(bitmap, kernel.AndBitmaps(few.bitmap(), many.bitmap(), s.words(), 0))
		s.view.span = span
		return
	case few.kind == bitmap || many.kind != bitmap && many.size < few.size:
		few, many = many, few
	}
	docs, out := s.listNear(few, many), s.own.shorts
	hits := many.Find(docs, s.scratch.hits[:])
	for i, hit := range hits {
		out[i] = docs[hit>>16]
	}
	s.hold(array, len(hits))
}

// AndSet keeps the documents that other holds, and leaves other to be cleared.
func (s *Set) AndSet(other *Set) {
	if s.state == everything {
		s.Swap(other)
	} else {
		s.And(other.Container())
	}
}

// Swap exchanges the contents of two sets.
func (s *Set) Swap(other *Set) { *s, *other = *other, *s }

// AndNot removes the documents that c, which may be nil, holds.
func (s *Set) AndNot(c *Container) {
	switch {
	case c == nil || s.Len() == 0:
	case s.view.kind != bitmap:
		docs := s.list(&s.view)
		s.hold(array, len(without(s.own.shorts, docs, c.Find(docs, s.scratch.hits[:]))))
	case c.kind == bitmap:
		s.hold(bitmap, kernel.AndBitmaps(s.view.bitmap(), c.bitmap(), s.words(), ^uint64(0)))
	default:
		words := s.toBitmap()
		for _, doc := range s.list(c) {
			words.Clear(doc)
		}
	}
}

// without writes to out, which may be docs, the docs that are not hits.
func without(out, docs []uint16, hits []Hit) []uint16 {
	n, from := 0, 0
	for _, hit := range hits {
		n += copy(out[n:], docs[from:hit>>16])
		from = int(hit>>16) + 1
	}
	return out[:n+copy(out[n:], docs[from:])]
}

// toBitmap moves the documents into the set's own bitmap, for the caller to change.
func (s *Set) toBitmap() *kernel.Bitmap {
	words := s.words()
	if s.view.kind != bitmap {
		clear(words[:])
		if s.view.size > 0 {
			kernel.SetBits(words, s.list(&s.view))
		}
	} else if s.view.part != s.own {
		*words = *s.view.bitmap()
	}
	s.hold(bitmap, 0)
	s.state = uncounted
	return words
}

// Or adds the documents of c, which may be nil, and keeps no reference to it. Unless near
// is nil, it may leave out documents that near does not hold.
func (s *Set) Or(c *Container, near *Set) {
	switch {
	case c == nil:
	case c.kind != bitmap && near != nil:
		kernel.SetBits(s.toBitmap(), s.listNear(c, &near.view))
	case c.kind != bitmap:
		kernel.SetBits(s.toBitmap(), s.list(c))
	case s.view.kind == bitmap:
		s.hold(bitmap, kernel.OrBitmaps(s.view.bitmap(), c.bitmap(), s.words()))
	default:
		s.hold(bitmap, kernel.OrBitmaps(s.toBitmap(), c.bitmap(), s.words()))
	}
}

// Add adds documents in any order.
func (s *Set) Add(docs []uint16) { kernel.SetBits(s.toBitmap(), docs) }

// Append adds ascending documents that are above all that s holds. s must have been
// filled by Append alone.
func (s *Set) Append(docs []uint16) {
	if n := int(s.view.size); s.view.kind == array && n+len(docs) <= maxSparse {
		s.hold(array, n+copy(s.own.shorts[n:], docs))
	} else {
		s.Add(docs)
	}
}

// CountUnion returns how many documents any of some containers holds. It reorders
// them, and leaves s to be cleared.
func (s *Set) CountUnion(containers []*Container) int {
	// Bitmaps come first, then the others from the largest.
	slices.SortFunc(containers, func(a, b *Container) int {
		return cmp.Or(int(b.kind/bitmap)-int(a.kind/bitmap), int(b.size-a.size))
	})
	s.view, s.state = *containers[0], counted
	sparse := containers[1:]
	for ; len(sparse) > 0 && sparse[0].kind == bitmap; sparse = sparse[1:] {
		s.Or(sparse[0], nil)
	}

	// Either each of the others sets its bits, or it counts what none before it holds.
	const bitmapCost = 400 // clearing and counting one, in probes
	probes, bits := 0, bitmapCost
	if s.view.kind != bitmap {
		bits += s.Len()
	}
	for i, c := range sparse {
		probes, bits = probes+(i+1)*c.Len(), bits+c.Len()
	}
	if bits < probes {
		for _, c := range sparse {
			s.Or(c, nil)
		}
		return s.Len()
	}
	n := s.Len()
	for i, c := range sparse {
		docs := s.list(c)
		for _, larger := range sparse[:i] {
			docs = without(s.scratch.docs[:], docs, larger.Find(docs, s.scratch.hits[:]))
		}
		n += len(docs) - len(s.view.Find(docs, s.scratch.hits[:]))
	}
	return n
}
