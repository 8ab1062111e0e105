package bm25

import (
	"context"
	"math"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/internal/segment"
	"github.com/tarn/tarn/postings"
	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/tokenize"
)

// A Hit is a row that a search found.
type Hit struct {
	RowID int64
	Score float32
}

// Work counts what a search did.
type Work struct {
	BlocksScored  int64 // blocks of 64 postings that a leading term decoded
	BlocksSkipped int64 // blocks that it passed over
	RowsScored    int64 // rows that it scored
}

// A Request is a query and what to ask of it. Only Query is required.
type Request struct {
	Query            query.Query
	Limit            int // above 0, for Top
	Allowed, Deleted *roaring64.Bitmap
	MinScore         *float32
	After            *Hit
	// WantRows says that the hits' stored rows will be read next.
	WantRows bool
	// Statistics replace the archive's own.
	Statistics *Statistics
	// Threshold is shared with the searches of other archives for the same top K.
	Threshold *Threshold
	Work      *Work
}

// A search is the state and the scratch memory of one request.
type search struct {
	*segment.Segment
	compiler
	fetcher   blockio.Fetcher
	keys      int
	filter    filter
	collector collector
	work      Work

	// The nodes of the query.
	fields    slab[field]
	terms     slab[term]
	booleans  slab[boolean]
	phrases   slab[phrase]
	constants slab[constant]
	// fieldAt gives, for each field of the archive, where in fields it would be if it was taken.
	fieldAt []int

	batches      slab[postings.Batch]
	sets         []*postings.Set
	accumulators slab[accumulator]
	aligner      aligner
	tokens       []tokenize.Token
	repeats      []int
	containers   []*postings.Container
}

var searches = sync.Pool{New: func() any { return new(search) }}

func begin(ctx context.Context, seg *segment.Segment, r *Request) *search {
	s := searches.Get().(*search)
	s.Segment, s.keys, s.work = seg, postings.Keys(seg.Docs), Work{}
	s.compiler = compiler{statistics: r.Statistics}
	s.fetcher.Begin(ctx, seg.Archive)
	s.fetcher.Stopped() // notes a context that has already ended
	s.fetcher.Fail(query.Validate(r.Query))
	return s
}

// end returns the first failure. s must not be used afterwards.
func (s *search) end(r *Request) error {
	if r.Work != nil {
		r.Work.Add(s.work)
	}
	err := s.fetcher.End()
	// What a huge query made grow is not worth keeping.
	if max(s.terms.used, s.tokenCount) < 4096 && s.bitmapMemory < 16<<20 && cap(s.collector.keys) < 2<<20 && cap(s.aligner.spots) < 1<<20 {
		s.Segment, s.aligner.planned = nil, false
		s.fields.used, s.terms.used, s.booleans.used, s.phrases.used, s.constants.used = 0, 0, 0, 0, 0
		searches.Put(s)
	}
	return err
}

// Add adds other's counts to w's.
func (w *Work) Add(other Work) {
	w.BlocksScored += other.BlocksScored
	w.BlocksSkipped += other.BlocksSkipped
	w.RowsScored += other.RowsScored
}

// prepare compiles the request's query. For a distant source it first asks for all that
// is known to be needed, so that it arrives in one round.
func (s *search) prepare(r *Request, scoring bool) node {
	if s.fetcher.Err() != nil {
		return nil
	}
	if s.fetcher.Distant() {
		s.rehearse(r.Query, scoring)
		if r.Allowed != nil || r.Deleted != nil || r.After != nil || r.WantRows {
			s.WantDocs(&s.fetcher)
		}
		if r.WantRows {
			s.WantStoredDirectory(&s.fetcher)
		}
	}
	root := s.compile(r.Query)
	if root == nil || s.fetcher.Err() != nil || !s.filter.reset(s, r.Allowed, r.Deleted) {
		return nil
	}
	return root
}

// openLists readies the lists of all terms.
func (s *search) openLists() {
	for _, t := range s.terms.taken() {
		t.list.Open(&s.fetcher, &t.field.Field.Field, &t.record)
		if s.fetcher.Distant() {
			t.list.Want()
		}
	}
}

// Top returns the best hits in order: by falling score, then by rising id.
func Top(ctx context.Context, seg *segment.Segment, r *Request) ([]Hit, error) {
	s := begin(ctx, seg, r)
	var hits []Hit
	if root := s.prepare(r, true); root != nil {
		s.openLists()
		keys := s.top(root, r)
		hits = make([]Hit, len(keys))
		base, direct := s.Base()
		for i, key := range keys {
			hits[i] = Hit{base + int64(key.doc()), key.score()}
		}
		if !direct {
			for _, key := range keys {
				s.WantID(&s.fetcher, key.doc())
			}
			for i, key := range keys {
				hits[i].RowID = s.ID(&s.fetcher, key.doc())
			}
		}
	}
	if err := s.end(r); err != nil {
		return nil, err
	}
	return hits, nil
}

// top starts from a guess at the last hit's score, which lets it skip blocks from the
// first. If too few rows reach the guess it starts again from a lower one, then from none.
func (s *search) top(root node, r *Request) []rankKey {
	c := &s.collector
	c.reset(s, r)
	share, limit := s.filter.share, float64(c.limit)
	rank := (limit + 2.5*math.Sqrt(limit*(1-share))) / share
	for attempt := 0; ; attempt, rank = attempt+1, 8*rank {
		var guess float32
		if attempt < 2 && r.After == nil && rank < float64(s.Rows) {
			guess = root.guess(int(rank))
		}
		c.start(guess)
		root.lead(0, s.keys, c)
		if c.complete(guess) || s.fetcher.Stopped() {
			return c.sorted()
		}
	}
}
