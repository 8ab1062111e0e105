package archive

import "github.com/tarn/tarn/internal/cache"

// DefaultCacheSize is the size of the cache that readers share by default.
const DefaultCacheSize = 256 << 20

// A Cache keeps the checked and decoded blocks of any number of archives, up to a size in
// bytes. Blocks are keyed by their archive's content, not by its path, so an archive that is
// opened again finds them and one that was replaced does not.
//
// It is safe for concurrent use, and a hit takes no lock. When it is full, a block that is
// read only once evicts none that is in steady use. The zero Cache holds nothing.
type Cache cache.Table

// NewCache returns a cache that holds at most the given number of bytes.
func NewCache(bytes int64) *Cache { return (*Cache)(cache.New(bytes)) }

// Size returns the number of bytes in use.
func (c *Cache) Size() int64 { return (*cache.Table)(c).Size() }
