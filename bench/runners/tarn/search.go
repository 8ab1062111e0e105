package main

import (
	"context"
	"encoding/binary"
	"os"
	"runtime"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/bench/protocol"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/query"
)

// A runner has either a reader that stays open, or a cold index.
type runner struct {
	reader *engine.Reader
	cold   *coldIndex
}

func (r *runner) Open(index *protocol.Index) error {
	if index.Cold {
		r.cold = newColdIndex(index)
		return nil
	}
	file, err := os.Open(archivePath(index, 0))
	if err != nil {
		return err
	}
	var options engine.ReaderOptions
	if index.CacheShare > 0 {
		info, err := file.Stat()
		if err != nil {
			return err
		}
		options.Cache = archive.NewCache(int64(index.CacheShare * float64(info.Size())))
	}
	r.reader, err = engine.Open(context.Background(), file, options)
	return err
}

func (r *runner) Prepare(s *protocol.Search) (func(int) (protocol.Answer, error), error) {
	options, err := searchOptions(s)
	if err != nil {
		return nil, err
	}
	queries := make([]query.Query, len(s.Queries))
	for i, text := range s.Queries {
		if queries[i], err = query.ParseJSON(text); err != nil {
			return nil, err
		}
	}
	ctx := context.Background()
	return func(i int) (protocol.Answer, error) {
		switch {
		case r.cold != nil:
			return answer(r.cold.search(ctx, queries[i], options))
		case s.Limit > 0:
			return answer(r.reader.Search(ctx, queries[i], options))
		}
		count, err := r.reader.Count(ctx, queries[i], options)
		return protocol.Answer{Hits: count}, err
	}, nil
}

func answer(hits []engine.Hit, err error) (protocol.Answer, error) {
	if len(hits) == 0 {
		return protocol.Answer{}, err
	}
	return protocol.Answer{Hits: int64(len(hits)), First: hits[0].Score, Last: hits[len(hits)-1].Score}, err
}

func searchOptions(s *protocol.Search) (engine.SearchOptions, error) {
	options := engine.SearchOptions{Limit: s.Limit}
	if s.Filter == "" {
		return options, nil
	}
	data, err := os.ReadFile(s.Filter)
	if err != nil {
		return options, err
	}
	words := make([]uint64, len(data)/8)
	if _, err := binary.Decode(data, binary.LittleEndian, words); err != nil {
		return options, err
	}
	rows := roaring64.Roaring32AsRoaring64(roaring.FromDense(words, true))
	if s.DeletedOf > 0 {
		rows.Flip(0, uint64(s.DeletedOf))
		options.Deleted = rows
	} else {
		options.PreFilter = rows
	}
	rows.RunOptimize()
	return options, nil
}

func (r *runner) Counters() map[string]float64 {
	if r.cold != nil {
		return r.cold.counters()
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return map[string]float64{protocol.Allocations: float64(stats.Mallocs), protocol.AllocatedBytes: float64(stats.TotalAlloc)}
}
