//go:build cgo && unix

package main

import (
	"bytes"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/pprof"
	"testing"
	"time"

	"github.com/tarn/tarn/capi/internal/contract"
	"github.com/tarn/tarn/internal/oracle"
)

func TestSoakFromCThreads(t *testing.T) {
	const threads = 64
	var duration time.Duration
	rows, searches, steps := 200, 10, 4
	if text := os.Getenv("TARN_SOAK"); text != "" {
		duration, rows, searches, steps = must(time.ParseDuration(text))(t), 3000, 60, 50
	}
	var soak contract.Soak
	defer soak.Close()
	random, size := rand.New(rand.NewPCG(1, 2)), 0
	for _, layout := range []string{"contiguous", "thinning", "across 2^32"} {
		// Native archives are small, or converting them would take all of the time.
		for _, s := range []sample{ownSample(t, randomRows(random, layout, rows)), nativeSample(t, randomRows(random, layout, 100))} {
			addSearches(t, &soak, random, s, searches)
			size += len(s.data)
		}
	}
	// Some converted archives fit, and push out all else.
	emptyCache(t, int64(size/8))

	var first usage
	for round, end := 0, time.Now().Add(duration); round < 2 || time.Now().Before(end); round++ {
		check(t, soak.Round(threads, steps, round))
		now := measure()
		if round == 0 {
			first = now
		}
		if round&(round-1) == 0 || !time.Now().Before(end) {
			t.Logf("after %d steps: %+v", (round+1)*threads*steps, now)
		}
		// The runtime keeps what it made for the most threads that it has seen at once.
		if now.goHeap > first.goHeap+4<<20 || now.cHeap > first.cHeap+256<<10 || now.handles > 0 {
			t.Fatalf("round %d: %+v has grown from %+v", round, now, first)
		}
	}
}

// addSearches adds an archive to the soak, with answers that agree with brute force.
func addSearches(t *testing.T, soak *contract.Soak, random *rand.Rand, s sample, n int) {
	soak.AddArchive(s.data)
	r := must(contract.Open(bytes.NewReader(s.data)))(t)
	defer r.Free()
	for i := range n {
		query, ranking := s.randomQuery(t, random)
		var filter []byte
		if i%3 == 0 {
			allowed := s.oracle.RandomSet(random)
			filter, ranking = must(allowed.ToPortableBytes())(t), oracle.Select(ranking, allowed, nil, nil)
		}
		limit := []uint{1, 10, 100, 1 << 30}[i%4]
		hits := must(r.Search(query, limit, filter))(t)
		if err := oracle.Compare(hits, ranking, int(limit)); err != nil {
			t.Fatalf("%s archive, %s: %v", s.name, query, err)
		}
		soak.AddSearch(query, limit, filter, hits)
	}
}

type usage struct {
	goHeap, cHeap uint64
	handles       int
	threads       int
}

func measure() usage {
	runtime.GC()
	runtime.GC() // empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return usage{stats.HeapAlloc, contract.HeapInUse(), len(readers.slots) + len(writers.slots), pprof.Lookup("threadcreate").Count()}
}
