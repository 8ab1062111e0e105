package paimon

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/vector"
)

// Column returns the name of the column that is searched.
func (x *VectorIndex) Column() string { return x.column.Name }

// Unsearched returns how many rows no search will find, because no index covers them.
func (x *VectorIndex) Unsearched() int64 { return x.unsearched }

// Search returns the nearest rows, best first. The filters in opts hold the table's row ids,
// and its probes are for each index file.
func (x *VectorIndex) Search(ctx context.Context, query []float32, opts vector.SearchOptions) ([]engine.Hit, error) {
	if opts.Limit < 0 {
		return nil, fmt.Errorf("the limit cannot be %d", opts.Limit)
	}
	found := make([][]engine.Hit, len(x.entries)+1)
	search := func(ctx context.Context, i int, r *vector.Reader, offset int64, opts vector.SearchOptions) error {
		hits, err := r.Search(ctx, query, opts)
		for _, hit := range hits {
			found[i] = append(found[i], engine.Hit{RowID: offset + hit.RowID, Score: hit.Score})
		}
		return err
	}
	err := inParallel(ctx, readsAtOnce, x.entries, func(ctx context.Context, i int, e *indexEntry) error {
		rows := e.Global.span()
		own := vector.SearchOptions{Limit: opts.Limit, Probes: opts.Probes, PreFilter: x.allowed(rows, opts)}
		if own.PreFilter.IsEmpty() {
			return nil
		}
		return x.table.withVectors(ctx, e, x.cache, func(r *vector.Reader) error { return search(ctx, i, r, rows.first, own) })
	})
	if err == nil && x.rest != nil {
		err = search(ctx, len(x.entries), x.rest, 0, opts)
	}
	if err != nil {
		return nil, err
	}
	all := slices.Concat(found...)
	slices.SortFunc(all, engine.CompareHits)
	return all[:min(len(all), cmp.Or(opts.Limit, vector.DefaultLimit))], nil
}

// allowed returns the rows of a file that may be hits, in its own ids. No id that damage has
// moved out of the file's range is among them.
func (x *VectorIndex) allowed(rows span, opts vector.SearchOptions) *roaring64.Bitmap {
	ids := roaring64.And(rows.bitmap(), x.indexed)
	if opts.PreFilter != nil {
		ids.And(opts.PreFilter)
	}
	if opts.Deleted != nil {
		ids.AndNot(opts.Deleted)
	}
	if int64(ids.GetCardinality()) == rows.rows() {
		return span{0, rows.rows() - 1}.bitmap()
	}
	own := ids.ToArray()
	for i := range own {
		own[i] -= uint64(rows.first)
	}
	return roaring64.BitmapOf(own...)
}

// Route makes a search one route of Hybrid. The limit in opts is the route's own.
func (x *VectorIndex) Route(query []float32, opts vector.SearchOptions, weight float32) Route {
	return Route{func(ctx context.Context) ([]engine.Hit, error) { return x.Search(ctx, query, opts) }, weight}
}
