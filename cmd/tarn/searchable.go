package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/engine"
)

// A searchable is some shards, ready to be searched as one.
type searchable struct {
	*engine.Shards
	// first stands for them all in reading a query and laying out hits.
	first *engine.Reader
}

// openSearchable opens, all at once, the shards that can stay open for a search
// and then for its rows and highlights. The engine opens the rest as it goes.
func (o *opener) openSearchable(ctx context.Context, shards []engine.Shard, allowed *roaring64.Bitmap, nativeScores bool) (searchable, error) {
	opts := engine.ShardOptions{SharedStatistics: !nativeScores}
	if _, err := engine.NewShards(shards, opts); err != nil {
		return searchable{}, fmt.Errorf("%w; index with --first-id, or merge with --shift-ids", err)
	}
	if nativeScores && allowed != nil {
		shards = leaveOutExcluded(shards, allowed)
	}
	var early []*engine.Shard
	for i, shard := range pointers(shards) {
		if !isLocal(shard.Name) {
			opts.Parallel = shardsAtOnce
		} else if i >= maxOpenFiles {
			continue
		}
		early = append(early, shard)
	}
	readers, err := inParallel(ctx, early, o.head)
	if err != nil {
		return searchable{}, err
	}
	set, err := engine.NewShards(shards, opts)
	return searchable{set, readers[0]}, err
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
