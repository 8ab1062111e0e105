// Package archive is Tarn's container: the framing of one file, the checksums
// of the blocks inside it, positional reads in rounds, and the cache that
// readers share. It knows nothing of what the blocks hold.
//
// A Cache and a Reader are safe for concurrent use. A Fetcher serves one
// goroutine.
//
// The framing's integers are big-endian:
//
//	entry count (int32), then for each entry:
//	name length (int32) | name | data length (int64) | data
//
// The first entry, the head, is named "tarn" and lists the others, which are
// called sections. A section is a run of blocks, and a block is some bytes
// followed by their CRC-32C. docs/format.md has the details.
package archive

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// Version is the format that this package writes and reads.
const Version = 1

// ChecksumSize is how many bytes Seal adds to a block.
const ChecksumSize = 4

const (
	headName = "tarn"
	// prefixSize covers the entry count and the head's own framing.
	prefixSize = 4 + 4 + len(headName) + 8
	// maxHeadSize keeps a damaged length from asking for all of memory.
	maxHeadSize = 1 << 28
)

var (
	// ErrFormat means that the source is not a Tarn archive.
	ErrFormat = errors.New("archive: invalid storage format: not a Tarn archive")
	// ErrVersion means that a newer Tarn wrote the archive.
	ErrVersion = errors.New("archive: unsupported version")
	// ErrCorrupt means that the archive is damaged or cut short.
	ErrCorrupt = errors.New("archive: damaged")
)

// Corruptf returns an error that wraps ErrCorrupt and says what is wrong.
func Corruptf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}

// A Section is an entry of an archive.
type Section struct {
	Name   string
	Offset int64 // of its data in the file
	Size   int64
}

// A Block is a range of the file that ends in the checksum of the rest.
type Block struct {
	Offset int64
	Size   int64
}

// End returns the offset just past the block.
func (b Block) End() int64 { return b.Offset + b.Size }

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Seal makes a block of buf[start:] by appending its checksum.
func Seal(buf []byte, start int) []byte {
	return binary.LittleEndian.AppendUint32(buf, crc32.Checksum(buf[start:], castagnoli))
}

// unseal returns a block's content, and whether it passed its checksum.
func unseal(block []byte) ([]byte, bool) {
	n := len(block) - ChecksumSize
	if n < 0 {
		return nil, false
	}
	return block[:n], crc32.Checksum(block[:n], castagnoli) == binary.LittleEndian.Uint32(block[n:])
}

func appendFrame(dst []byte, name string, size int64) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(name)))
	dst = append(dst, name...)
	return binary.BigEndian.AppendUint64(dst, uint64(size))
}

func frameSize(name string) int64 { return int64(4 + len(name) + 8) }

// hasPrefix reports whether data starts as every archive does.
func hasPrefix(data []byte) bool {
	return len(data) >= prefixSize && string(data[4:12]) == "\x00\x00\x00\x04"+headName
}

// Sniff reports whether src starts like an archive, Tarn's or a foreign one.
func Sniff(src io.ReaderAt) (bool, error) {
	var prefix [prefixSize]byte
	n, err := src.ReadAt(prefix[:], 0)
	if n < len(prefix) && !errors.Is(err, io.EOF) {
		return false, err
	}
	return hasPrefix(prefix[:n]) || isForeign(prefix[:n]), nil
}
