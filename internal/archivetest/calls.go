// Package archivetest gives tests a small archive of every kind, every call that can be made
// of one, and the means to alter one under good checksums.
package archivetest

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/query"
)

// A Searcher is a Reader or Shards.
type Searcher interface {
	Search(context.Context, query.Query, engine.SearchOptions) ([]engine.Hit, error)
	Count(context.Context, query.Query, engine.SearchOptions) (int64, error)
	Matches(context.Context, query.Query, engine.SearchOptions) (*roaring64.Bitmap, error)
	Explain(context.Context, query.Query, int64) (*engine.Explanation, error)
	Highlighter(context.Context, query.Query) (*engine.Highlighter, error)
	Rows(context.Context, ...int64) ([]engine.Row, error)
}

// A Call asks something of an S, and prints the answer.
type Call[S any] struct {
	Name string
	Do   func(context.Context, S) (string, error)
}

func printed[T any](value T, err error) (string, error) {
	if err != nil {
		return "", err
	}
	return fmt.Sprint(value), nil
}

// SearchCalls returns each kind of call with each query, about some rows that exist.
func SearchCalls(queries []query.Query, ids []int64) (calls []Call[Searcher]) {
	add := func(name string, do func(context.Context, Searcher) (string, error)) {
		calls = append(calls, Call[Searcher]{name, do})
	}
	add("Rows", func(ctx context.Context, s Searcher) (string, error) { return printed(s.Rows(ctx, ids...)) })
	for i, q := range queries {
		for j, opts := range []engine.SearchOptions{{Limit: 3, PrefetchRows: true}, {Limit: 1000, Deleted: setOf(ids)}, {PreFilter: setOf(ids)}} {
			which := fmt.Sprintf(" of query %d with options %d", i, j)
			add("Search"+which, func(ctx context.Context, s Searcher) (string, error) {
				hits, err := s.Search(ctx, q, opts)
				return printed(digest(hits), err)
			})
			add("Count"+which, func(ctx context.Context, s Searcher) (string, error) { return printed(s.Count(ctx, q, opts)) })
		}
		add(fmt.Sprint("Matches of query ", i), func(ctx context.Context, s Searcher) (string, error) {
			matches, err := s.Matches(ctx, q, engine.SearchOptions{})
			if err != nil {
				return "", err
			}
			// A forged archive may well claim billions of rows.
			some := make([]uint64, 1000)
			return printed([]any{matches.GetCardinality(), some[:matches.ManyIterator().NextMany(some)]}, nil)
		})
		for _, id := range ids[:min(2, len(ids))] {
			add(fmt.Sprint("Explain of query ", i), func(ctx context.Context, s Searcher) (string, error) {
				return printed(s.Explain(ctx, q, id))
			})
		}
		add(fmt.Sprint("Highlighter of query ", i), func(ctx context.Context, s Searcher) (string, error) {
			h, err := s.Highlighter(ctx, q)
			if err != nil {
				return "", err
			}
			return printed(h.Spans("text", "lake data running by universities of colour"), nil)
		})
	}
	return calls
}

// digest stands for hits, and is far quicker to print.
func digest(hits []engine.Hit) (sum struct{ count, ids, scores float64 }) {
	for rank, hit := range hits {
		sum.count++
		sum.ids += float64(rank+1) * float64(hit.RowID%1_000_003)
		sum.scores += float64(hit.Score)
	}
	return sum
}

// ReaderCalls returns the SearchCalls, and those that only a Reader has. Verify is the last.
func ReaderCalls(queries []query.Query, ids []int64) (calls []Call[*engine.Reader]) {
	add := func(name string, do func(context.Context, *engine.Reader) (string, error)) {
		calls = append(calls, Call[*engine.Reader]{name, do})
	}
	for _, call := range SearchCalls(queries, ids) {
		add(call.Name, func(ctx context.Context, r *engine.Reader) (string, error) { return call.Do(ctx, r) })
	}
	add("Terms", func(ctx context.Context, r *engine.Reader) (string, error) {
		sum := crc32.NewIEEE()
		err := r.Terms(ctx, r.Fields()[0], func(term string, rows int64) bool {
			_, err := fmt.Fprintln(sum, term, rows)
			return err == nil
		})
		return printed(sum.Sum32(), err)
	})
	add("Prewarm", func(ctx context.Context, r *engine.Reader) (string, error) { return "", r.Prewarm(ctx) })
	add("Merge", func(ctx context.Context, r *engine.Reader) (string, error) {
		var out bytes.Buffer
		_, err := engine.Merge(ctx, &out, []engine.MergeInput{{Reader: r, Deleted: setOf(ids)}}, engine.BuildOptions{Threads: 1})
		return printed(crc32.ChecksumIEEE(out.Bytes()), err)
	})
	add("Verify", func(ctx context.Context, r *engine.Reader) (string, error) { return "", r.Verify(ctx) })
	return calls
}

func setOf(ids []int64) *roaring64.Bitmap {
	set := roaring64.New()
	for _, id := range ids {
		set.Add(uint64(id))
	}
	return set
}
