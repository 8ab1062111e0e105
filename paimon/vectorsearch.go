package paimon

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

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
	found := make([]nearest, len(x.entries)+1)
	err := parallel.Each(ctx, len(found), readsAtOnce, func(ctx context.Context, i int) (err error) {
		switch {
		case i < len(x.entries):
			found[i], err = x.searchFile(ctx, x.entries[i], near, opts)
		case x.rest != nil:
			found[i], err = x.searchRest(ctx, near, opts)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var all []engine.Hit
	var metric vector.Metric
	for _, some := range found {
		if metric = cmp.Or(metric, some.metric); some.metric != "" && some.metric != metric {
			return nil, x.table.blame(fmt.Errorf("the index of the column %q has files of the metrics %s and %s; drop it, and build it again", x.column.Name, metric, some.metric))
		}
		all = append(all, some.hits...)
	}
	slices.SortFunc(all, engine.CompareHits)
	return all[:min(len(all), cmp.Or(opts.Limit, vector.DefaultLimit))], nil
}

// nearest is what one file finds. It has no metric if the file was not asked.
type nearest struct {
	hits   []engine.Hit
	metric vector.Metric
}

func (x *VectorIndex) searchFile(ctx context.Context, e *tablefile.IndexEntry, near []float32, opts vector.SearchOptions) (found nearest, err error) {
	rows := spanOf(e)
	allowed := rows.of(x.indexed)
	if opts.PreFilter != nil {
		allowed = roaring64.And(allowed, opts.PreFilter)
	}
	if opts.Deleted != nil {
		allowed = roaring64.AndNot(allowed, opts.Deleted)
	}
	if allowed.IsEmpty() {
		return found, nil
	}
	if opts.PreFilter, opts.Deleted = nil, nil; int64(allowed.GetCardinality()) < rows.rows() {
		opts.PreFilter = idset.Shift(allowed, -rows.first)
	}
	err = x.table.withVectors(ctx, e, x.cache, func(r *vector.Reader) error {
		found, err = searchVectors(ctx, r, rows, near, opts)
		return err
	})
	return found, err
}

// searchRest scores the rows that no index file answers for, on the scale of those that one does.
func (x *VectorIndex) searchRest(ctx context.Context, near []float32, opts vector.SearchOptions) (nearest, error) {
	found, err := searchVectors(ctx, x.rest, span{0, tablefile.MaxRowID}, near, opts)
	if x.kind == vector.PQ && found.metric == vector.Cosine {
		for i := range found.hits {
			found.hits[i].Score = 2*found.hits[i].Score - 1 // 1 less the squared distance of unit vectors
		}
	}
	return found, err
}

// searchVectors searches an index whose ids count from the first of some rows.
func searchVectors(ctx context.Context, r *vector.Reader, rows span, near []float32, opts vector.SearchOptions) (found nearest, err error) {
	hits, err := r.Search(ctx, near, opts)
	for _, hit := range hits {
		if !rows.holds(rows.first + hit.RowID) { // the format has no checksum
			return found, fmt.Errorf("it is damaged: it has the id %d, but only %d rows", hit.RowID, rows.rows())
		}
		found.hits = append(found.hits, engine.Hit{RowID: rows.first + hit.RowID, Score: hit.Score})
	}
	found.metric = r.Info().Metric
	return found, err
}
