// Package postings encodes and reads the lists that say which documents hold a
// term, how often and where.
//
// Documents are numbered from 0. As in a Roaring bitmap, the high bits of a
// number are the key of a [Container] and the low 16 bits are kept inside it. A
// container is probed without being decoded, and a probe gives the posting's
// rank, which addresses its frequency and its positions. Each block of 64
// postings knows its best score.
//
// An [Encoder] turns a term's occurrences into a [Record] for the dictionary. A
// rare term lives inside its record. Any other is cut into parts, each a block
// of the archive, with its positions in pages of their own. A [List] reads
// either kind through the archive's cache. docs/format.md gives every byte.
//
// The package is a layer of the engine. Programs search through package engine, which
// hands out nothing from here. The bytes that it writes are fixed; its names may change.
//
// Whatever the cache holds is immutable and shared. Everything else in this
// package belongs to one goroutine.
//
// Sizes and offsets are checked once, as a block enters the cache. After that
// no content, however wrong, can take a kernel (internal/kernel) out of bounds.
package postings

import "encoding/binary"

const (
	// ContainerDocs is how many document numbers one container covers.
	ContainerDocs = 1 << 16
	// BlockSize is how many postings share a score bound and bit widths.
	BlockSize = 64
	// MaxPosition is the highest position, and the highest frequency.
	MaxPosition = 1<<31 - 1
)

var le = binary.LittleEndian

// Keys returns the number of containers that cover the first n documents.
func Keys(n int) int { return (n + ContainerDocs - 1) / ContainerDocs }
