package bm25

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/segment"
	"github.com/tarn/tarn/postings"
)

// Count returns the number of matches.
func Count(ctx context.Context, seg *segment.Segment, r *Request) (int64, error) {
	s := begin(ctx, seg, r)
	var n int64
	switch root := s.prepareUnranked(r); {
	case root == nil:
	case r.MinScore != nil:
		s.eachAbove(root, *r.MinScore, func(b *postings.Batch) { n += int64(b.N) })
	default:
		n = s.count(root)
	}
	if err := s.end(r); err != nil {
		return 0, err
	}
	return n, nil
}

func (s *search) prepareUnranked(r *Request) node {
	s.matchesOnly = r.MinScore == nil && r.Statistics == nil
	return s.prepare(r, r.MinScore != nil)
}

func (s *search) count(root node) (n int64) {
	if t, ok := root.(*term); ok && !s.filter.active() {
		return int64(t.record.Docs)
	}
	b, _ := root.(*boolean)
	if b != nil && b.isUnion() && !s.filter.active() && slices.ContainsFunc(b.clauses, s.inEveryRow) {
		return int64(s.Rows)
	}
	s.openLists()
	set := s.takeSet()
	defer s.giveBackSet(set)
	for key := 0; key < s.keys && !s.fetcher.Stopped(); key++ {
		if b != nil && b.isUnion() && !s.filter.active() {
			n += int64(b.countUnion(key, set))
		} else {
			s.matches(root, key, set)
			n += int64(set.Len())
		}
	}
	return n
}

func (s *search) inEveryRow(c clause) bool {
	t, ok := c.node.(*term)
	return ok && t.record.Docs == s.Rows
}

// matches makes set the allowed matches with a key. The filter goes first if it is the
// smaller, and else last.
func (s *search) matches(root node, key int, set *postings.Set) {
	set.Fill(key)
	leader := s.filter.leader(key)
	first := s.filter.excludes(key) || leader != nil && (leader.Clustered() || int64(leader.Len())*int64(s.keys) <= 4*root.cost())
	if first {
		set.And(leader)
	}
	if set.Len() > 0 {
		root.narrow(set)
	}
	s.filter.narrow(set, !first)
}

// Matches returns the ids of all matches.
func Matches(ctx context.Context, seg *segment.Segment, r *Request) (*roaring64.Bitmap, error) {
	s := begin(ctx, seg, r)
	matches, ids := roaring64.New(), make([]uint64, 0, postings.Chunk)
	add := func(b *postings.Batch) {
		ids = ids[:0]
		for _, doc := range b.Docs() {
			s.WantID(&s.fetcher, firstDoc(b.Key)|uint32(doc))
		}
		for _, doc := range b.Docs() {
			ids = append(ids, uint64(s.ID(&s.fetcher, firstDoc(b.Key)|uint32(doc))))
		}
		matches.AddMany(ids)
	}
	switch root := s.prepareUnranked(r); {
	case root == nil:
	case r.MinScore != nil:
		s.eachAbove(root, *r.MinScore, add)
	default:
		s.openLists()
		set := s.takeSet()
		for key := 0; key < s.keys && !s.fetcher.Stopped(); key++ {
			s.matches(root, key, set)
			s.eachBatch(set.Container(), add)
		}
		s.giveBackSet(set)
	}
	if err := s.end(r); err != nil {
		return nil, err
	}
	return matches, nil
}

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

// eachAbove visits the allowed matches that score above a minimum.
func (s *search) eachAbove(root node, minimum float32, visit func(*postings.Batch)) {
	s.openLists()
	root.lead(0, s.keys, &cutoff{&s.filter, above(minimum), visit})
}

// A cutoff is a sink with a fixed need.
type cutoff struct {
	filter *filter
	least  float32
	visit  func(*postings.Batch)
}

func (c *cutoff) need(uint32) float32  { return c.least }
func (c *cutoff) sift(*postings.Batch) {}

func (c *cutoff) take(b *postings.Batch) {
	b.AtLeast(c.least)
	c.filter.apply(b)
	c.visit(b)
}
