//go:build cgo && unix

package main

// #include "paimon_ftindex.h"
import "C"

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"sync"
	"unsafe"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/dustin/go-humanize"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/query"
)

const cacheVariable = "TARN_CACHE_SIZE"

var readers = table[engine.Reader]{kind: "reader", shared: true}

// cache outlives the readers: Paimon opens and closes every shard for each query.
var cache = sync.OnceValues(func() (*archive.Cache, error) {
	size, err := cacheSize()
	return archive.NewCache(size), err
})

func cacheSize() (int64, error) {
	text := os.Getenv(cacheVariable)
	if text == "" {
		return archive.DefaultCacheSize, nil
	}
	size, err := humanize.ParseBytes(text)
	if err != nil {
		return 0, fmt.Errorf("%s is %q, which is not a size such as 2GiB", cacheVariable, text)
	}
	return int64(min(size, math.MaxInt64)), nil
}

// withReader is the body of a function that takes a reader.
func withReader(handle uintptr, do func(*engine.Reader) error) *C.char {
	return guard(func() error { return readers.use(handle, do) })
}

//export tarnReaderOpen
func tarnReaderOpen(ctx uintptr, pread unsafe.Pointer, handle *uintptr) *C.char {
	return guard(func() error {
		if pread == nil {
			return nullError("pread_fn")
		}
		shared, err := cache()
		if err != nil {
			return err
		}
		r, err := engine.Open(context.Background(), input{ctx, pread}, engine.ReaderOptions{Cache: shared, ExactReads: true})
		if err == nil {
			*handle = readers.add(r)
		}
		return err
	})
}

//export tarnReaderSearch
func tarnReaderSearch(handle uintptr, json *C.char, limit C.size_t, filtered bool, filter *byte, filterLen C.size_t,
	ids *C.int64_t, scores *C.float, capacity C.size_t, found *C.size_t,
) *C.char {
	return withReader(handle, func(r *engine.Reader) error {
		switch {
		case found == nil:
			return nullError("result_len")
		case json == nil:
			return nullError("query")
		case filter == nil && filterLen > 0:
			return nullError("filter")
		case limit == 0:
			return errors.New("the search limit must be positive")
		}
		q, err := query.ParseJSON([]byte(borrow(json)))
		if err != nil {
			return err
		}
		options := engine.SearchOptions{Limit: int(min(limit, math.MaxInt32))}
		if filtered {
			if options.PreFilter, err = parseFilter(unsafe.Slice(filter, filterLen)); err != nil {
				return err
			}
		}
		hits, err := r.Search(context.Background(), q, options)
		if err != nil {
			return err
		}
		*found = C.size_t(len(hits))
		return copyHits(hits, ids, scores, capacity)
	})
}

func parseFilter(data []byte) (*roaring64.Bitmap, error) {
	filter := roaring64.New()
	size, err := filter.ReadPortableFrom(bytes.NewReader(data))
	if err == nil && size < int64(len(data)) {
		err = fmt.Errorf("it ends at byte %d of %d", size, len(data))
	}
	if err == nil {
		err = filter.Validate()
	}
	if err != nil {
		return nil, fmt.Errorf("the filter is not a portable 64-bit Roaring bitmap: %w", err)
	}
	return filter, nil
}

func copyHits(hits []engine.Hit, ids *C.int64_t, scores *C.float, capacity C.size_t) error {
	switch {
	case C.size_t(len(hits)) > capacity:
		return fmt.Errorf("result capacity %d is smaller than result length %d", capacity, len(hits))
	case len(hits) > 0 && (ids == nil || scores == nil):
		return nullError("row_ids or scores")
	}
	idSlice, scoreSlice := unsafe.Slice(ids, len(hits)), unsafe.Slice(scores, len(hits))
	for i, hit := range hits {
		idSlice[i], scoreSlice[i] = C.int64_t(hit.RowID), C.float(hit.Score)
	}
	return nil
}

//export tarnReaderPrewarm
func tarnReaderPrewarm(handle uintptr) *C.char {
	return withReader(handle, func(r *engine.Reader) error { return r.Prewarm(context.Background()) })
}

//export tarnReaderMetrics
func tarnReaderMetrics(handle uintptr, metrics *C.PaimonFtindexReadMetrics) *C.char {
	return withReader(handle, func(r *engine.Reader) error {
		if metrics == nil {
			return nullError("metrics")
		}
		stats := r.Stats()
		*metrics = C.PaimonFtindexReadMetrics{
			pread_calls: C.uint64_t(stats.Reads), pread_ranges: C.uint64_t(stats.Reads), pread_bytes: C.uint64_t(stats.Bytes),
			cache_hits: C.uint64_t(stats.CacheHits), cache_misses: C.uint64_t(stats.CacheMisses),
		}
		return nil
	})
}

//export tarnReaderFree
func tarnReaderFree(handle uintptr) { readers.remove(handle) }
