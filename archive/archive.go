// Package archive is Tarn's container: the framing of one file and its checksums, the
// sources that it is read from, and the cache that readers share. It knows nothing of what
// a file's sections hold.
//
// Programs write and search through package engine. Of this package they can rely on [Cache],
// [NewCache], [DefaultCacheSize], [ContextReaderAt], [Stats], [Section], [Sniff] and the errors.
// The other names are a layer of the engine, and may change.
//
// The framing's integers are big-endian:
//
//	entry count (int32), then for each entry:
//	name length (int32) | name | data length (int64) | data
//
// The first entry, the head, is named "tarn". It lists the others, which are called sections,
// with a hash of each. docs/format.md has the details.
package archive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

const (
	// version is the format that this package writes and reads.
	version  = 1
	headName = "tarn"
	// prefixSize covers the entry count and the head's own framing.
	prefixSize = 4 + 4 + len(headName) + 8
	// maxHeadSize keeps a damaged length from asking for all of memory.
	maxHeadSize = 1 << 28
	// nativeMagic starts an archive of Paimon's native engine.
	nativeMagic = "PFTIDX01"
)

var (
	// ErrFormat means that the source is not a Tarn archive.
	ErrFormat = errors.New("archive: invalid storage format: not a Tarn archive")
	// ErrVersion means that the archive needs a newer Tarn.
	ErrVersion = errors.New("archive: unsupported version")
	// ErrCorrupt means that the archive is damaged or cut short.
	ErrCorrupt = errors.New("archive: damaged")
)

// A Section is an entry of an archive.
type Section struct {
	Name   string
	Offset int64 // of its data in the file
	Size   int64
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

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

// Sniff reports whether src starts like an archive, Tarn's or one of Paimon's native engine.
func Sniff(src io.ReaderAt) (bool, error) {
	var prefix [prefixSize]byte
	n, err := src.ReadAt(prefix[:], 0)
	if n < len(prefix) && !errors.Is(err, io.EOF) {
		return false, err
	}
	return hasPrefix(prefix[:n]) || bytes.HasPrefix(prefix[:n], []byte(nativeMagic)), nil
}
