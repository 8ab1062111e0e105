// Package cache is the table behind archive.Cache: values under keys, up to a size in bytes.
//
// A hit takes no lock, and writes no shared memory unless something has been put since the
// value's last hit. Values are lent: one that is evicted stays valid for whoever holds it.
package cache

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"
)

// A Key names a value by the file that it was made from, and by where in that file.
type Key struct {
	File   xxh3.Uint128
	Offset int64
}

func (k Key) hash() uint64 { return (k.File.Lo + uint64(k.Offset)) * 0x9e3779b97f4a7c15 >> 32 }

// A Table is safe for concurrent use. The zero Table holds nothing.
type Table struct {
	buckets atomic.Pointer[[]atomic.Pointer[entry]] // a power of two of hash chains
	limit   int64
	now     atomic.Int64 // counts the values put

	mu           sync.Mutex
	count        int
	recent, kept queue
	ghosts       []ghost
	flights      map[Key]*Flight // nil for one that nobody waits for
}

type entry struct {
	key   Key
	value any
	chain atomic.Pointer[entry]
	used  atomic.Int64 // the time of the last hit
	born  int64        // and of the put
	size  int64
	newer *entry
}

// EntryOverhead is what an entry costs beside its value.
const EntryOverhead = 128

// New returns a table that holds at most limit bytes.
func New(limit int64) *Table {
	t := &Table{limit: limit}
	t.buckets.Store(new(make([]atomic.Pointer[entry], 32)))
	return t
}

// Limit returns the most bytes that the table holds.
func (t *Table) Limit() int64 { return t.limit }

// Size returns the number of bytes in use.
func (t *Table) Size() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.recent.size + t.kept.size
}

func (t *Table) bucket(key Key) *atomic.Pointer[entry] {
	buckets := *t.buckets.Load()
	return &buckets[key.hash()&uint64(len(buckets)-1)]
}

// Get returns a key's value, or nil. It may miss one while the table grows; Claim then finds it.
func (t *Table) Get(key Key) any {
	if t.limit == 0 {
		return nil
	}
	for e := t.bucket(key).Load(); e != nil; e = e.chain.Load() {
		if e.key == key {
			if now := t.now.Load(); e.used.Load() != now {
				e.used.Store(now)
			}
			return e.value
		}
	}
	return nil
}

// Put keeps a value, which must never change, and whose size is in bytes.
func (t *Table) Put(key Key, value any, size int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.put(key, value, size)
}

func (t *Table) put(key Key, value any, size int) {
	if int64(size)+EntryOverhead > t.limit || t.Get(key) != nil {
		return
	}
	if buckets := *t.buckets.Load(); 2*t.count >= len(buckets) {
		t.buckets.Store(new(make([]atomic.Pointer[entry], 4*len(buckets))))
		for _, old := range []*entry{t.recent.oldest, t.kept.oldest} {
			for ; old != nil; old = old.newer {
				t.link(old)
			}
		}
	}
	e := &entry{key: key, value: value, born: t.now.Add(1), size: int64(size) + EntryOverhead}
	e.used.Store(e.born)
	t.link(e)
	t.count++
	t.admit(e)
}

func (t *Table) link(e *entry) {
	bucket := t.bucket(e.key)
	e.chain.Store(bucket.Load())
	bucket.Store(e)
}

func (t *Table) unlink(e *entry) {
	link := t.bucket(e.key)
	for link.Load() != e {
		link = &link.Load().chain
	}
	link.Store(e.chain.Load())
	t.count--
}

// A Flight is a value that somebody else is making.
type Flight struct {
	done  chan struct{}
	value any
}

// Wait returns the value, even one that the table has no room for, or nil if its maker failed.
func (f *Flight) Wait(ctx context.Context) (any, error) {
	select {
	case <-f.done:
		return f.value, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Claim returns a key's value, or else its flight. With neither, the caller is to make the
// value, and must call Settle.
func (t *Table) Claim(key Key) (any, *Flight) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if value := t.Get(key); value != nil {
		return value, nil
	}
	flight, claimed := t.flights[key]
	if claimed && flight == nil {
		flight = &Flight{done: make(chan struct{})}
	}
	if t.flights == nil {
		t.flights = make(map[Key]*Flight)
	}
	t.flights[key] = flight
	return nil, flight
}

// Settle ends a claim, and puts the value unless it is nil.
func (t *Table) Settle(key Key, value any, size int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if value != nil {
		t.put(key, value, size)
	}
	if flight := t.flights[key]; flight != nil {
		flight.value = value
		close(flight.done)
	}
	delete(t.flights, key)
}
