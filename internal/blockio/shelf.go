package blockio

import (
	"github.com/zeebo/xxh3"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/cache"
)

// A Shelf is the part of a cache that holds the decoded blocks of one file, under their
// offsets. It is safe for concurrent use.
type Shelf struct {
	table *cache.Table
	file  xxh3.Uint128
}

// NewShelf returns the shelf for a name, which must stand for the same bytes for as long as
// the cache lasts. A nil cache means the one that the whole process shares.
func NewShelf(c *archive.Cache, name string) Shelf {
	return Shelf{tableOf(c), xxh3.HashString128(name)}
}

// Shelf returns the part of the cache that holds the archive's blocks.
func (r *Reader) Shelf() Shelf { return Shelf{r.cache, r.id} }

// Get returns the value kept for an offset, or nil.
func (s Shelf) Get(offset int64) any { return s.table.Get(cache.Key{File: s.file, Offset: offset}) }

// Put keeps a value, which must never change, and whose size is in bytes.
func (s Shelf) Put(offset int64, value any, size int) {
	s.table.Put(cache.Key{File: s.file, Offset: offset}, value, size)
}
