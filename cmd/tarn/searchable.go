package main

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/highlight"
	"github.com/tarn/tarn/query"
)

// A searchable is what the SOURCE arguments name: some archives, or a table.
type searchable interface {
	analyzed
	Search(ctx context.Context, q query.Query, opts engine.SearchOptions) ([]engine.Hit, error)
	Count(ctx context.Context, q query.Query, opts engine.SearchOptions) (int64, error)
	Explain(ctx context.Context, q query.Query, rowID int64) (*engine.Explanation, error)
	Stored() []string
	RowsOf(ctx context.Context, hits []engine.Hit) ([]engine.Row, error)
	SpanFinder(ctx context.Context, q query.Query) (spanFinder, error)
	Archives() int
	Stats() archive.Stats
}

// A spanFinder finds a query's matches in a value of a field.
type spanFinder func(field, text string) []highlight.Span

// searchedArchives are some shards, ready to be searched as one.
type searchedArchives struct {
	*engine.Shards
	// The first shard that has rows stands for them all in reading a query and laying out hits.
	analyzed
	unlike []analyzed // one for each other set of options
	stored []string
	count  int
}

func (a searchedArchives) Stored() []string { return a.stored }
func (a searchedArchives) Archives() int    { return a.count }

func (a searchedArchives) RowsOf(ctx context.Context, hits []engine.Hit) ([]engine.Row, error) {
	ids := make([]int64, len(hits))
	for i, hit := range hits {
		ids[i] = hit.RowID
	}
	return a.Rows(ctx, ids...)
}

func (a searchedArchives) SpanFinder(ctx context.Context, q query.Query) (spanFinder, error) {
	h, err := a.Highlighter(ctx, q)
	return h.Spans, err
}

// openSearchable opens, all at once, the shards that can stay open for a search
// and then for its rows and highlights. The engine opens the rest as it goes.
func (o *opener) openSearchable(ctx context.Context, shards []engine.Shard, allowed *roaring64.Bitmap, nativeScores bool) (searchedArchives, error) {
	opts := engine.ShardOptions{SharedStatistics: !nativeScores}
	if _, err := engine.NewShards(shards, opts); err != nil {
		return searchedArchives{}, fmt.Errorf("%w; index with --first-id, or merge with --shift-ids", err)
	}
	if nativeScores && allowed != nil {
		shards = leaveOutExcluded(shards, allowed)
	}
	var early []*engine.Shard
	for i, shard := range pointers(shards) {
		if !isLocal(shard.Name) {
			opts.Parallel = shardsAtOnce
		} else if i >= maxOpenFiles && !nativeScores { // under which the options of any may differ
			continue
		}
		early = append(early, shard)
	}
	readers, err := inParallel(ctx, early, o.head)
	if err != nil {
		return searchedArchives{}, err
	}
	first := readers[max(slices.IndexFunc(readers, func(r *engine.Reader) bool { return r.Info().Rows > 0 }), 0)]
	set, err := engine.NewShards(shards, opts)
	found := searchedArchives{Shards: set, analyzed: first, stored: first.Info().Stored, count: len(shards)}
	if nativeScores { // the engine refuses to share statistics among unlike archives
		found.unlike = unlike(first, readers)
	}
	return found, err
}

func unlike(first *engine.Reader, readers []*engine.Reader) (others []analyzed) {
	seen := []map[string]string{first.Options().Map()}
	for _, r := range readers {
		options := r.Options().Map()
		if r.Info().Rows > 0 && !slices.ContainsFunc(seen, func(known map[string]string) bool { return maps.Equal(known, options) }) {
			seen, others = append(seen, options), append(others, r)
		}
	}
	return others
}

// leaveOutExcluded keeps the shards that hold an allowed id or, so that the
// query can be read, the first.
func leaveOutExcluded(shards []engine.Shard, allowed *roaring64.Bitmap) []engine.Shard {
	kept := slices.DeleteFunc(slices.Clone(shards), func(shard engine.Shard) bool {
		ids := allowed.Iterator()
		ids.AdvanceIfNeeded(uint64(shard.First))
		return shard.Last < 0 || !ids.HasNext() || ids.PeekNext() > uint64(shard.Last)
	})
	if len(kept) == 0 {
		return shards[:1]
	}
	return kept
}
