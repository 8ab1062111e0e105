package paimon

import (
	"context"
	"fmt"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/parallel"
	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/vector"
)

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

// Route makes a search one route of Hybrid. The limit in opts is the route's own.
func (x *VectorIndex) Route(near []float32, opts vector.SearchOptions, weight float32) Route {
	return Route{func(ctx context.Context) ([]engine.Hit, error) { return x.Search(ctx, near, opts) }, weight}
}

// Hybrid runs some routes side by side, and returns the best rows that a ranker makes of them.
func Hybrid(ctx context.Context, ranker engine.Ranker, limit int, routes ...Route) ([]engine.Hit, error) {
	found := make([]engine.Route, len(routes))
	err := parallel.Each(ctx, len(routes), readsAtOnce, func(ctx context.Context, i int) (err error) {
		found[i].Weight = routes[i].Weight
		if found[i].Hits, err = routes[i].Search(ctx); err != nil {
			return fmt.Errorf("route %d: %w", i+1, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return ranker.Fuse(found, limit)
}
