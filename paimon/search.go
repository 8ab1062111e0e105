package paimon

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/highlight"
	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/tokenize"
)

// Column returns the name of the column that is searched.
func (x *TextIndex) Column() string { return x.column.Name }

// Archives returns how many archives a search covers, the temporary one included.
func (x *TextIndex) Archives() int { return x.archives }

// Unsearched returns how many rows no search will find, because no index covers them. In a
// primary-key table it counts the versions of keys that are waiting for a compaction.
func (x *TextIndex) Unsearched() int64 { return x.unsearched }

// Options returns the options of the first archive or, if there is none, those that it would have.
func (x *TextIndex) Options(ctx context.Context) (*tokenize.Options, error) {
	if len(x.layers) == 0 {
		options, err := x.table.analyzerOptions(x.column)
		if err != nil {
			return nil, err
		}
		return tokenize.ParseOptions(options)
	}
	r, release, err := x.layers[0].Reader(ctx, 0)
	if err != nil {
		return nil, err
	}
	defer release()
	return r.Options(), nil
}

// Search returns the best matches, best first, with ties as Paimon breaks them.
func (x *TextIndex) Search(ctx context.Context, q query.Query, opts engine.SearchOptions) ([]engine.Hit, error) {
	if opts.Limit < 0 {
		return nil, fmt.Errorf("the limit cannot be %d", opts.Limit)
	}
	var all []engine.Hit
	for _, l := range x.layers {
		hits, err := l.Search(ctx, q, l.own(opts))
		if err != nil {
			return nil, err
		}
		for _, hit := range hits {
			all = append(all, engine.Hit{RowID: l.ids.tableID(hit.RowID), Score: hit.Score})
		}
	}
	slices.SortFunc(all, engine.CompareHits)
	all = all[:min(len(all), cmp.Or(opts.Limit, engine.DefaultLimit))]
	for i := 0; opts.OmitScores && i < len(all); i++ {
		all[i].Score = 0
	}
	return all, nil
}

// Count returns the number of matches that the options allow.
func (x *TextIndex) Count(ctx context.Context, q query.Query, opts engine.SearchOptions) (total int64, err error) {
	for _, l := range x.layers {
		n, err := l.Count(ctx, q, l.own(opts))
		if err != nil {
			return 0, err
		}
		total += n
	}
	return total, nil
}

// Explain says how a row got its score. It returns nil if the row does not match.
func (x *TextIndex) Explain(ctx context.Context, q query.Query, rowID int64) (*engine.Explanation, error) {
	for _, l := range x.layers {
		number, found := l.ids.number(rowID)
		if !found || l.hidden != nil && l.hidden.Contains(uint64(number)) {
			continue
		}
		if e, err := l.Explain(ctx, q, number); e != nil || err != nil {
			return e, err
		}
	}
	return nil, nil
}

// A Highlighter finds the words of a text that a query matched.
type Highlighter []*engine.Highlighter

// Highlighter returns what finds the query's matches in the text of its hits.
func (x *TextIndex) Highlighter(ctx context.Context, q query.Query) (all Highlighter, err error) {
	for _, l := range x.layers {
		h, err := l.Highlighter(ctx, q)
		if err != nil {
			return nil, err
		}
		all = append(all, h)
	}
	return all, nil
}

// Spans returns the matches in a value of the searched column.
func (all Highlighter) Spans(text string) (most []highlight.Span) {
	for _, h := range all { // each has expanded a fuzzy word to the terms of its own archives
		if spans := h.Spans("", text); len(spans) > len(most) {
			most = spans
		}
	}
	return most
}

// Stats sums the reads of the archives so far. Those of metadata and rows are not among them.
func (x *TextIndex) Stats() (total archive.Stats) {
	for _, l := range x.layers {
		total.Add(l.Stats())
	}
	return total
}

// A Route is one search of a hybrid search.
type Route struct {
	// Search returns the route's hits, in the ids of one Table. It may be any kind of search.
	Search func(ctx context.Context) ([]engine.Hit, error)
	// Weight is finite and above 0. Zero means 1.
	Weight float32
}

// Route makes a search one route of Hybrid. The limit in opts is the route's own.
func (x *TextIndex) Route(q query.Query, opts engine.SearchOptions, weight float32) Route {
	return Route{func(ctx context.Context) ([]engine.Hit, error) { return x.Search(ctx, q, opts) }, weight}
}

// Hybrid runs some routes side by side, and returns the best rows that a ranker makes of them.
func Hybrid(ctx context.Context, ranker engine.Ranker, limit int, routes ...Route) ([]engine.Hit, error) {
	found := make([]engine.Route, len(routes))
	err := inParallel(ctx, readsAtOnce, routes, func(ctx context.Context, i int, route Route) (err error) {
		found[i].Weight = route.Weight
		if found[i].Hits, err = route.Search(ctx); err != nil {
			return fmt.Errorf("route %d: %w", i+1, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return ranker.Fuse(found, limit)
}
