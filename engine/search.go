package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/bm25"
	"github.com/tarn/tarn/query"
)

// DefaultLimit is what a zero SearchOptions.Limit stands for.
const DefaultLimit = 10

// A Hit is a row that a search found: its RowID, an int64, and its Score, a float32.
type Hit = bm25.Hit

// Work counts what searches did, in BlocksScored, BlocksSkipped and RowsScored.
type Work = bm25.Work

// An Explanation says how a score came about: the Score, a Description, and the Parts that
// add up to it.
type Explanation = bm25.Explanation

// A Highlighter's method Spans finds the words of a text that a query matched.
type Highlighter = bm25.Highlighter

// SearchOptions say which of a query's matches to return. No option changes a score.
type SearchOptions struct {
	// Limit is the most hits to return. It may be far above the number of rows. Zero means
	// DefaultLimit.
	Limit int
	// PreFilter holds the ids that may be returned. Nil allows all, and an empty one none.
	PreFilter *roaring64.Bitmap
	// Deleted holds ids that may not be returned.
	Deleted *roaring64.Bitmap
	// MinScore drops the rows whose score is not greater than it.
	MinScore *float32
	// OmitScores sets the hits' scores to 0, once they are ranked.
	OmitScores bool
	// After is the last hit of the page before. Only hits that rank below it are returned.
	// It needs its score, so that page cannot have had OmitScores.
	After *Hit
	// PrefetchRows says that Rows will be asked for the hits, which saves it a round of
	// reads from a remote source.
	PrefetchRows bool
	// Work, if not nil, is added to. Calls that run at the same time must not share one.
	Work *Work
}

func (o *SearchOptions) request(q query.Query) (bm25.Request, error) {
	switch {
	case o.Limit < 0:
		return bm25.Request{}, fmt.Errorf("the limit is %d, and has to be above 0", o.Limit)
	case o.MinScore != nil && math.IsNaN(float64(*o.MinScore)):
		return bm25.Request{}, errors.New("the minimum score is not a number")
	case o.After != nil && math.IsNaN(float64(o.After.Score)):
		return bm25.Request{}, errors.New("the score of the hit to continue after is not a number")
	case o.After != nil && o.After.Score == 0 && o.OmitScores:
		return bm25.Request{}, errors.New("the hit to continue after needs its score, so paging cannot omit scores")
	}
	return bm25.Request{
		Query: q, Limit: cmp.Or(o.Limit, DefaultLimit), Allowed: o.PreFilter, Deleted: o.Deleted,
		MinScore: o.MinScore, After: o.After, WantRows: o.PrefetchRows, Work: o.Work,
	}, nil
}

func (o *SearchOptions) finish(hits []Hit) []Hit {
	for i := 0; o.OmitScores && i < len(hits); i++ {
		hits[i].Score = 0
	}
	return hits
}

// Search returns the best matches, best first. Of equal scores, the lower id comes first.
func (r *Reader) Search(ctx context.Context, q query.Query, opts SearchOptions) ([]Hit, error) {
	request, err := opts.request(q)
	if err != nil {
		return nil, err
	}
	hits, err := bm25.Top(ctx, r.segment, &request)
	return opts.finish(hits), err
}

// Count returns the number of matches that the filters and the minimum score allow. It takes
// no notice of Limit and After.
func (r *Reader) Count(ctx context.Context, q query.Query, opts SearchOptions) (int64, error) {
	request, err := opts.request(q)
	if err != nil {
		return 0, err
	}
	return bm25.Count(ctx, r.segment, &request)
}

// Matches returns the ids of the rows that Count counts.
func (r *Reader) Matches(ctx context.Context, q query.Query, opts SearchOptions) (*roaring64.Bitmap, error) {
	request, err := opts.request(q)
	if err != nil {
		return nil, err
	}
	return bm25.Matches(ctx, r.segment, &request)
}

// Explain says how a row got its score. It returns nil, and no error, if the row does not
// match or does not exist.
func (r *Reader) Explain(ctx context.Context, q query.Query, rowID int64) (*Explanation, error) {
	return bm25.Explain(ctx, r.segment, &bm25.Request{Query: q}, rowID)
}

// Highlighter returns what finds the query's matches in the text of its hits.
func (r *Reader) Highlighter(ctx context.Context, q query.Query) (*Highlighter, error) {
	return bm25.NewHighlighter(ctx, r.segment, &bm25.Request{Query: q})
}
