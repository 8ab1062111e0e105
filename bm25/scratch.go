package bm25

import "github.com/tarn/tarn/postings"

// A slab lends values that are used again by later searches, with what they held.
type slab[T any] struct {
	all  []*T
	used int
}

func (s *slab[T]) take() *T {
	if s.used == len(s.all) {
		s.all = append(s.all, new(T))
	}
	s.used++
	return s.all[s.used-1]
}

// giveBack returns the value that was taken last.
func (s *slab[T]) giveBack() { s.used-- }

func (s *slab[T]) taken() []*T { return s.all[:s.used] }

func (s *search) takeSet() *postings.Set {
	if len(s.sets) == 0 {
		return postings.NewSet()
	}
	set := s.sets[len(s.sets)-1]
	s.sets = s.sets[:len(s.sets)-1]
	return set
}

func (s *search) giveBackSet(set *postings.Set) { s.sets = append(s.sets, set) }

// eachBatch visits the documents of a container, which may be nil.
func (s *search) eachBatch(c *postings.Container, visit func(*postings.Batch)) {
	if c == nil {
		return
	}
	b := s.batches.take()
	for cursor := c.Next(b, 0); b.N > 0; cursor = c.Next(b, cursor) {
		visit(b)
	}
	s.batches.giveBack()
}

// narrowBy keeps of a set what a function keeps of each batch of it.
func (s *search) narrowBy(set *postings.Set, keep func(*postings.Batch)) {
	kept := s.takeSet()
	kept.Clear(set.Key())
	s.eachBatch(set.Container(), func(b *postings.Batch) {
		if !s.fetcher.Stopped() {
			clear(b.Values())
			keep(b)
			kept.Append(b.Docs())
		}
	})
	set.Swap(kept)
	s.giveBackSet(kept)
}
