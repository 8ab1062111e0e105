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
		n = s.countAbove(root, *r.MinScore)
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

func (s *search) countAbove(root node, minimum float32) (n int64) {
	s.eachAbove(root, minimum, func(b *postings.Batch) { n += int64(b.N) })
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
	ids := roaring64.New()
	switch root := s.prepareUnranked(r); {
	case root == nil:
	case r.MinScore != nil:
		var found postings.Bitmap // since they come in any order
		found.Reset(s.keys)
		s.eachAbove(root, *r.MinScore, func(b *postings.Batch) {
			for _, doc := range b.Docs() {
				found.Add(firstDoc(b.Key) | uint32(doc))
			}
		})
		for key := 0; key < s.keys && !s.fetcher.Stopped(); key++ {
			s.addIDs(ids, found.At(key))
		}
	default:
		s.openLists()
		set := s.takeSet()
		for key := 0; key < s.keys && !s.fetcher.Stopped(); key++ {
			s.matches(root, key, set)
			s.addIDs(ids, set.Container())
		}
		s.giveBackSet(set)
	}
	if err := s.end(r); err != nil {
		return nil, err
	}
	return ids, nil
}

// addIDs adds the row ids of a container's documents. It may be nil.
func (s *search) addIDs(ids *roaring64.Bitmap, c *postings.Container) {
	const few = 32 // so many are quicker to add one by one
	if base, direct := s.Base(); direct && c.Len() > few {
		s.fetcher.Fail(c.AddTo(ids, uint64(base)))
		return
	}
	some := make([]uint64, 0, min(c.Len(), postings.Chunk))
	s.eachBatch(c, func(b *postings.Batch) {
		for _, doc := range b.Docs() {
			s.WantID(&s.fetcher, firstDoc(b.Key)|uint32(doc))
		}
		for _, doc := range b.Docs() {
			some = append(some, uint64(s.ID(&s.fetcher, firstDoc(b.Key)|uint32(doc))))
		}
		ids.AddMany(some)
		some = some[:0]
	})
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
