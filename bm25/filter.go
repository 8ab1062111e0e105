package bm25

import (
	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/postings"
)

// selectiveShare is the share of rows below which a filter is applied before scoring.
// Above it, only the few rows that would enter the top K are looked up.
const selectiveShare = 0.6

// A filter says which documents a search may return.
type filter struct {
	s                *search
	allowed, deleted idSet
	share            float64 // an estimate, above 0
	selective        bool
	// lookUps is how many more documents to look up by id. Converting the ids to
	// documents pays only beyond that.
	lookUps int
}

// An idSet is some row ids, and their documents once they were needed.
type idSet struct {
	ids    *roaring64.Bitmap // nil if there is no such set
	docs   postings.Bitmap
	loaded bool
}

// reset readies f for a search, and reports whether it may allow any row.
func (f *filter) reset(s *search, allowed, deleted *roaring64.Bitmap) bool {
	if deleted != nil && deleted.IsEmpty() {
		deleted = nil
	}
	f.allowed.ids, f.allowed.loaded, f.deleted.ids, f.deleted.loaded = allowed, false, deleted, false
	f.s, f.share, f.selective, f.lookUps = s, 1, false, 0
	if !f.active() {
		return true
	}
	rows := float64(max(s.Rows, 1))
	if allowed != nil {
		if f.share = min(float64(allowed.GetCardinality())/rows, 1); f.share == 0 {
			return false
		}
	}
	if deleted != nil {
		f.share *= max(1-float64(deleted.GetCardinality())/rows, 1/rows)
	}
	f.selective = f.share < selectiveShare
	if _, direct := s.Base(); direct && !f.selective {
		f.lookUps = 16 * s.keys
	}
	return true
}

func (f *filter) active() bool { return f.allowed.ids != nil || f.deleted.ids != nil }

func (f *filter) load(set *idSet) *postings.Bitmap {
	if !set.loaded {
		f.s.Filter(&f.s.fetcher, &set.docs, set.ids)
		set.loaded, f.lookUps = true, 0
	}
	return &set.docs
}

// leader returns the documents with a key that a selective list of ids allows. It is
// nil if there are none, or if the filter is not of that kind.
func (f *filter) leader(key int) *postings.Container {
	if !f.selective || f.allowed.ids == nil {
		return nil
	}
	return f.load(&f.allowed).At(key)
}

// excludes reports whether it is cheaply known that no document with a key is allowed.
func (f *filter) excludes(key int) bool {
	return f.selective && f.allowed.ids != nil && f.leader(key) == nil
}

// apply narrows a batch to the documents that are allowed.
func (f *filter) apply(b *postings.Batch) {
	if !f.active() || b.N == 0 {
		return
	}
	if f.lookUps -= b.N; f.lookUps >= 0 {
		f.lookUp(b)
		return
	}
	if f.allowed.ids != nil {
		c := f.load(&f.allowed).Dense(b.Key)
		if c == nil {
			b.N = 0
			return
		}
		b.Keep(c.Find(b.Docs(), b.Hits()))
	}
	f.dropDeleted(b)
}

func (f *filter) dropDeleted(b *postings.Batch) {
	if f.deleted.ids != nil {
		if c := f.load(&f.deleted).Dense(b.Key); c != nil {
			b.Drop(c.Find(b.Docs(), b.Hits()))
		}
	}
}

func (f *filter) lookUp(b *postings.Batch) {
	base, _ := f.s.Base()
	hits := b.Hits()[:0]
	for i, doc := range b.Docs() {
		id := uint64(base) + uint64(firstDoc(b.Key)|uint32(doc))
		if (f.allowed.ids == nil || f.allowed.ids.Contains(id)) && (f.deleted.ids == nil || !f.deleted.ids.Contains(id)) {
			hits = append(hits, hitAt(i))
		}
	}
	b.Keep(hits)
}

// narrow removes the deleted documents from a set and, if asked, those not allowed.
func (f *filter) narrow(set *postings.Set, allowed bool) {
	if !f.active() || set.Len() == 0 {
		return
	}
	if f.lookUps -= set.Len(); f.lookUps >= 0 {
		f.s.narrowBy(set, f.lookUp)
		return
	}
	if allowed && f.allowed.ids != nil {
		set.And(f.load(&f.allowed).Dense(set.Key()))
	}
	if f.deleted.ids != nil && set.Len() > 0 {
		set.AndNot(f.load(&f.deleted).Dense(set.Key()))
	}
}
