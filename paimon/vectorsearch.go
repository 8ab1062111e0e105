package paimon

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/idset"
	"github.com/tarn/tarn/internal/parallel"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/vector"
)

// Coverage says what a search covers.
func (x *VectorIndex) Coverage() Coverage { return x.coverage }

// Search returns the rows nearest to a vector, best first. The filters in opts hold the table's
// row ids, and its probes are for each index file.
func (x *VectorIndex) Search(ctx context.Context, near []float32, opts vector.SearchOptions) ([]engine.Hit, error) {
	if opts.Limit < 0 {
		return nil, fmt.Errorf("the limit cannot be %d", opts.Limit)
	}
	found := make([][]engine.Hit, len(x.entries)+1)
	err := parallel.Each(ctx, len(found), readsAtOnce, func(ctx context.Context, i int) (err error) {
		switch {
		case i < len(x.entries):
			found[i], err = x.searchFile(ctx, x.entries[i], near, opts)
		case x.rest != nil:
			found[i], err = searchVectors(ctx, x.rest, span{0, tablefile.MaxRowID}, near, opts)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	all := slices.Concat(found...)
	slices.SortFunc(all, engine.CompareHits)
	return all[:min(len(all), cmp.Or(opts.Limit, vector.DefaultLimit))], nil
}

func (x *VectorIndex) searchFile(ctx context.Context, e *tablefile.IndexEntry, near []float32, opts vector.SearchOptions) (hits []engine.Hit, err error) {
	rows := spanOf(e)
	allowed := rows.of(x.indexed)
	if opts.PreFilter != nil {
		allowed.And(opts.PreFilter)
	}
	if opts.Deleted != nil {
		allowed.AndNot(opts.Deleted)
	}
	if allowed.IsEmpty() {
		return nil, nil
	}
	if opts.PreFilter, opts.Deleted = nil, nil; int64(allowed.GetCardinality()) < rows.rows() {
		opts.PreFilter = idset.Shift(allowed, -rows.first)
	}
	err = x.table.withVectors(ctx, e, x.cache, func(r *vector.Reader) error {
		hits, err = searchVectors(ctx, r, rows, near, opts)
		return err
	})
	return hits, err
}

// searchVectors searches an index whose ids count from the first of some rows.
func searchVectors(ctx context.Context, r *vector.Reader, rows span, near []float32, opts vector.SearchOptions) (hits []engine.Hit, err error) {
	found, err := r.Search(ctx, near, opts)
	for _, hit := range found {
		if !rows.holds(rows.first + hit.RowID) { // the format has no checksum
			return nil, fmt.Errorf("it is damaged: it has the id %d, but only %d rows", hit.RowID, rows.rows())
		}
		hits = append(hits, engine.Hit{RowID: rows.first + hit.RowID, Score: hit.Score})
	}
	return hits, err
}
