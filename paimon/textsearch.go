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

// Coverage says what a search covers.
func (x *TextIndex) Coverage() Coverage { return x.coverage }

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

// Highlighter returns a function that finds the query's matches in a value of the searched column.
func (x *TextIndex) Highlighter(ctx context.Context, q query.Query) (func(text string) []highlight.Span, error) {
	all := make([]*engine.Highlighter, len(x.layers))
	for i, l := range x.layers {
		var err error
		if all[i], err = l.Highlighter(ctx, q); err != nil {
			return nil, err
		}
	}
	return func(text string) (most []highlight.Span) {
		for _, h := range all { // each has expanded a fuzzy word to the terms of its own archives
			if spans := h.Spans("", text); len(spans) > len(most) {
				most = spans
			}
		}
		return most
	}, nil
}

// Stats sums the reads of the archives so far. Those of metadata and rows are not among them.
func (x *TextIndex) Stats() (total archive.Stats) {
	for _, l := range x.layers {
		total.Add(l.Stats())
	}
	return total
}
