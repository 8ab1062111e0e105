// Package blockio reads the checksummed blocks of an archive, in rounds and through the cache.
package blockio

import "github.com/tarn/tarn/archive"

// The types of blocks and their readers.
type (
	Block   = archive.Block
	Decoder = archive.Decoder
	Fetcher = archive.Fetcher
	Options = archive.Options
	Reader  = archive.Reader
	Shelf   = archive.Shelf
)

// ChecksumSize is how many bytes Seal adds to a block.
const ChecksumSize = archive.ChecksumSize

// The functions on them.
var (
	Open     = archive.Open
	NewShelf = archive.NewShelf
	Seal     = archive.Seal
	Corruptf = archive.Corruptf
)

// Cached returns the value kept for an offset, or nil.
func Cached[T any](f *Fetcher, offset int64) *T { return archive.Cached[T](f, offset) }

// Load returns a block's value, reading it along with all that is wanted.
func Load[T any](f *Fetcher, b Block, decode Decoder) *T { return archive.Load[T](f, b, decode) }
