package cache_test

import (
	"math/rand/v2"
	"testing"

	"github.com/tarn/tarn/internal/cache"
)

const valueSize = 1000

func holding(values int64) *cache.Table { return cache.New(values * (valueSize + cache.EntryOverhead)) }

// use gets a value, puts it if it is missing, and returns the number of hits.
func use(t *cache.Table, key int) int {
	if t.Get(cache.Key{Offset: int64(key)}) != nil {
		return 1
	}
	t.Put(cache.Key{Offset: int64(key)}, key, valueSize)
	return 0
}

func lap(t *cache.Table, from, to int) (hits int) {
	for key := from; key < to; key++ {
		hits += use(t, key)
	}
	return hits
}

func TestAllThatFitsStays(t *testing.T) {
	table := holding(100)
	if lap(table, 0, 100); lap(table, 0, 100) != 100 || table.Size() != table.Limit() {
		t.Errorf("values were evicted, and %d bytes are left", table.Size())
	}
}

func TestALoopOverMoreThanFitsFindsMostOfWhatDoes(t *testing.T) {
	for _, values := range []int{110, 200, 1000} {
		table := holding(100)
		for n := range 10 {
			if hits := lap(table, 0, values); n > 0 && hits < 80 {
				t.Fatalf("lap %d of %d values has %d hits", n, values, hits)
			}
		}
	}
}

func TestOnePassEvictsLittle(t *testing.T) {
	table := holding(100)
	lap(table, 0, 80)
	if lap(table, 1000, 11_000); lap(table, 0, 80) != 80 {
		t.Error("what was there before is gone")
	}
}

func TestNewWorkTakesTheTableOver(t *testing.T) {
	table := holding(100)
	for start := 0; start < 1000; start += 200 {
		for range 4 {
			lap(table, start, start+90)
		}
		if hits := lap(table, start, start+90); hits < 85 {
			t.Errorf("the fifth lap from %d has %d hits", start, hits)
		}
	}
}

func TestPopularValuesStay(t *testing.T) {
	// The 100 most popular have 65% of the uses, and evicting the least recently used finds 53%.
	table, zipf, hits := holding(100), rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 1, 10_000), 0
	for range 100_000 {
		hits += use(table, int(zipf.Uint64()))
	}
	if t.Log(hits); hits < 56_000 {
		t.Errorf("%d hits", hits)
	}
}

func TestTheLimitHoldsAndTheNewestStaysAtAnySizes(t *testing.T) {
	random, table := rand.New(rand.NewPCG(2, 2)), cache.New(1<<16)
	for range 50_000 {
		key, size := cache.Key{Offset: random.Int64N(500)}, random.IntN(1<<random.IntN(18))
		table.Put(key, key, size)
		if fits := size+cache.EntryOverhead <= 1<<16; table.Size() > 1<<16 || fits && table.Get(key) != key {
			t.Fatalf("after a value of %d bytes the table holds %d, and gives %v for %v", size, table.Size(), table.Get(key), key)
		}
	}
}

func TestThoseWhoWaitGetAValueThatDoesNotFit(t *testing.T) {
	table, key := new(cache.Table), cache.Key{}
	if value, flight := table.Claim(key); value != nil || flight != nil {
		t.Fatal("the first claim is not granted")
	}
	_, flight := table.Claim(key)
	table.Settle(key, "made", 100)
	if value, err := flight.Wait(t.Context()); value != "made" || err != nil {
		t.Errorf("got %v, %v", value, err)
	}
}
