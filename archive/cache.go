package archive

import (
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"
)

// DefaultCacheSize is the size of the cache that readers share by default.
const DefaultCacheSize = 256 << 20

var defaultCache = sync.OnceValue(func() *Cache { return NewCache(DefaultCacheSize) })

// A Cache keeps decoded blocks of any number of archives, up to a size in
// bytes. Blocks are keyed by their archive's content, not by its path, so an
// archive that is opened again finds them and one that was replaced does not.
//
// A hit takes no lock and writes no shared memory. Values are lent: one that is
// evicted stays valid for as long as a search holds it.
type Cache struct {
	buckets atomic.Pointer[[]atomic.Pointer[entry]] // a power of two of hash chains

	mu          sync.Mutex
	limit, size int64
	count       int
	oldest      *entry // the queue of the second-chance algorithm
	newest      *entry
	flights     map[blockKey]chan struct{} // closed when the block's fetch ends
}

type blockKey struct {
	archive xxh3.Uint128
	offset  int64
}

type entry struct {
	key   blockKey
	value any
	chain atomic.Pointer[entry]
	used  atomic.Bool // since it last joined the queue
	size  int64
	newer *entry
}

// entryOverhead is what an entry costs beside its value.
const entryOverhead = 96

// NewCache returns a cache that holds at most the given number of bytes.
func NewCache(bytes int64) *Cache {
	c := &Cache{limit: bytes}
	buckets := make([]atomic.Pointer[entry], 32)
	c.buckets.Store(&buckets)
	return c
}

// Size returns the number of bytes in use.
func (c *Cache) Size() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.size
}

func (c *Cache) bucket(key blockKey) *atomic.Pointer[entry] {
	buckets := *c.buckets.Load()
	hash := (key.archive.Lo + uint64(key.offset)) * 0x9e3779b97f4a7c15 >> 32
	return &buckets[hash&uint64(len(buckets)-1)]
}

// get returns a block's value, or nil. Without the lock it may miss a block
// while the table grows; claim then finds it.
func (c *Cache) get(key blockKey) any {
	for e := c.bucket(key).Load(); e != nil; e = e.chain.Load() {
		if e.key == key {
			if !e.used.Load() {
				e.used.Store(true)
			}
			return e.value
		}
	}
	return nil
}

// claim returns the block's value if it is cached, or else a channel to wait
// on if somebody is fetching it. With neither, the fetch is the caller's, who
// must end it with settle.
func (c *Cache) claim(key blockKey) (any, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if value := c.get(key); value != nil {
		return value, nil
	}
	if done, ok := c.flights[key]; ok {
		return nil, done
	}
	if c.flights == nil {
		c.flights = make(map[blockKey]chan struct{})
	}
	c.flights[key] = make(chan struct{})
	return nil, nil
}

// settle ends a claimed fetch. The value is nil if the fetch failed.
func (c *Cache) settle(key blockKey, value any, size int) {
	if value != nil {
		c.put(key, value, size)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.flights[key])
	delete(c.flights, key)
}

func (c *Cache) put(key blockKey, value any, size int) {
	e := &entry{key: key, value: value, size: int64(size) + entryOverhead}
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.size > c.limit || c.get(key) != nil {
		return
	}
	for spared := 0; c.size+e.size > c.limit; {
		old := c.dequeue()
		if old.used.Swap(false) && spared < c.count {
			spared++
			c.enqueue(old)
		} else {
			c.unlink(old)
		}
	}
	if buckets := *c.buckets.Load(); 2*c.count >= len(buckets) {
		larger := make([]atomic.Pointer[entry], 4*len(buckets))
		c.buckets.Store(&larger)
		for old := c.oldest; old != nil; old = old.newer {
			c.link(old)
		}
	}
	c.link(e)
	c.enqueue(e)
	c.size += e.size
	c.count++
}

func (c *Cache) link(e *entry) {
	bucket := c.bucket(e.key)
	e.chain.Store(bucket.Load())
	bucket.Store(e)
}

func (c *Cache) unlink(e *entry) {
	link := c.bucket(e.key)
	for link.Load() != e {
		link = &link.Load().chain
	}
	link.Store(e.chain.Load())
	c.size -= e.size
	c.count--
}

func (c *Cache) enqueue(e *entry) {
	if c.oldest == nil {
		c.oldest = e
	} else {
		c.newest.newer = e
	}
	c.newest = e
}

func (c *Cache) dequeue() *entry {
	e := c.oldest
	c.oldest, e.newer = e.newer, nil
	return e
}
