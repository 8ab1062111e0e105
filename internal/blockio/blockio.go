// Package blockio reads the blocks of an archive: in rounds, checked once, and through the
// cache. A section is a run of blocks, and a block is some bytes followed by their CRC-32C.
// It knows nothing of what they hold.
//
// A Reader is safe for concurrent use. A Fetcher serves one goroutine.
package blockio

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/tarn/tarn/archive"
)

// ChecksumSize is how many bytes Seal adds to a block.
const ChecksumSize = crc32.Size

// Corruptf returns an error that wraps archive.ErrCorrupt and says what is wrong.
func Corruptf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", archive.ErrCorrupt, fmt.Sprintf(format, args...))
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
	return block[:n], crc32.Checksum(block[:n], castagnoli) == binary.LittleEndian.Uint32(block[n:])
}
