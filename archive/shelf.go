package archive

import "github.com/zeebo/xxh3"

// A Shelf is the part of a Cache that holds the decoded blocks of one file of another
// format, under their offsets. It is safe for concurrent use.
type Shelf struct {
	cache *Cache
	file  xxh3.Uint128
}

// NewShelf returns the shelf for a name, which must stand for the same bytes for as long as
// the cache lasts. A nil cache means the one that the whole process shares.
func NewShelf(cache *Cache, name string) Shelf {
	if cache == nil {
		cache = defaultCache()
	}
	return Shelf{cache, xxh3.HashString128(name)}
}

// Get returns the value kept for an offset, or nil.
func (s Shelf) Get(offset int64) any { return s.cache.get(blockKey{s.file, offset}) }

// Put keeps a value, which must never change, and whose size is in bytes.
func (s Shelf) Put(offset int64, value any, size int) {
	s.cache.put(blockKey{s.file, offset}, value, size)
}
