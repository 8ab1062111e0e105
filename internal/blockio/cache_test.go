package blockio

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/cache"
)

// costOf100 is what a block of 100 bytes takes in the cache.
const costOf100 = 100 - ChecksumSize + cache.EntryOverhead

func isCached(r *Reader, b Block) bool { return r.cache.Get(r.key(b.Offset)) != nil }

func TestABlockLargerThanTheCacheEvictsNothing(t *testing.T) {
	s := newSample(t, 1, "", 100, 5000)
	r := open(t, bytes.NewReader(s.file), Options{Cache: archive.NewCache(1000)})
	check(t, s.load(t.Context(), r, 0, 1))
	if !isCached(r, s.blocks[0]) || r.cache.Size() != costOf100 {
		t.Fatalf("the cache holds %d bytes, want only the small block", r.cache.Size())
	}
}

func TestTheCacheIsKeyedByContent(t *testing.T) {
	first, other, cache := newSample(t, 1, "", 100), newSample(t, 2, "", 100), archive.NewCache(1<<20)
	for i, c := range []struct {
		*sample
		misses int64
	}{{first, 1}, {other, 1}, {first, 0}} {
		r := open(t, bytes.NewReader(slices.Clone(c.file)), Options{Cache: cache})
		check(t, c.load(t.Context(), r, 0))
		if got := r.Stats().CacheMisses; got != c.misses {
			t.Errorf("opening %d: %d misses, want %d", i, got, c.misses)
		}
	}
}

func TestSearchesAgreeAndTheBoundHoldsAtAnyCacheSize(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	sizes := make([]int, 500)
	for i := range sizes {
		sizes[i] = ChecksumSize + random.IntN(2000)
	}
	s := newSample(t, 1, "", sizes...)
	for _, limit := range []int64{0, 1000, 50_000, 1 << 20} {
		r := open(t, bytes.NewReader(s.file), Options{Cache: archive.NewCache(limit)})
		var searches errgroup.Group
		for seed := range uint64(8) {
			searches.Go(func() error {
				random := rand.New(rand.NewPCG(seed, 2))
				for range 500 {
					if err := s.load(t.Context(), r, random.IntN(10), random.IntN(500), random.IntN(500)); err != nil {
						return err
					}
					if size := r.cache.Size(); size > limit {
						return fmt.Errorf("a cache of %d bytes holds %d", limit, size)
					}
				}
				return nil
			})
		}
		check(t, searches.Wait())
		if misses := r.Stats().CacheMisses; limit == 1<<20 && misses > int64(len(sizes)) {
			t.Errorf("%d misses, though all %d blocks fit", misses, len(sizes))
		}
	}
}
