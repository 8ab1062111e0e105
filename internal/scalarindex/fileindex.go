package scalarindex

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf16"

	"github.com/tarn/tarn/internal/predicate"
)

// Java keeps the indexes of a data file together, beside it or in its manifest entry:
//
//	magic (int64) | version | size of all that precedes the first index | columns
//	for each column: name | indexes; for each of those: type | offset | size
//
// Integers are big-endian int32s, and names are as Java's writeUTF leaves them.
const (
	fileIndexMagic   = 1493475289347502
	fileIndexVersion = 1
	fileIndexStart   = 16
)

// ErrNoIndex means that the indexes of a data file include no range bitmap of a column.
var ErrNoIndex = errors.New("scalar: the column has no range bitmap")

// OpenFileIndex opens a column's range bitmap among the indexes that Java writes for a data
// file. Its rows are the positions in that file.
func OpenFileIndex(ctx context.Context, column string, t predicate.Type, src io.ReaderAt, size int64, opts ReaderOptions) (*Reader, error) {
	f := &file{src: src, size: size}
	start, err := f.read(ctx, extent{0, fileIndexStart})
	if err != nil {
		return nil, err
	}
	if binary.BigEndian.Uint64(start) != fileIndexMagic {
		return nil, corruptf("it does not start as the indexes of a data file do")
	}
	if version := binary.BigEndian.Uint32(start[8:]); version != fileIndexVersion {
		return nil, unsupportedf("version %d of the indexes of a data file", version)
	}
	head, err := f.read(ctx, extent{fileIndexStart, int64(binary.BigEndian.Uint32(start[12:])) - fileIndexStart})
	if err != nil {
		return nil, err
	}

	r, wanted := newCursor(head), javaName(column)
	name := func() string { return string(r.Next(int(r.Byte())<<8 | int(r.Byte()))) }
	for columns := r.int32(binary.BigEndian); columns > 0 && !r.Bad; columns-- {
		found := name() == wanted
		for indexes := r.int32(binary.BigEndian); indexes > 0 && !r.Bad; indexes-- {
			kind, place := Kind(name()), newCursor(r.Next(8))
			at := extent{int64(place.int32(binary.BigEndian)), int64(place.int32(binary.BigEndian))}
			if found && kind == RangeBitmap && !place.Bad { // an empty index has the offset -1
				if opts.Name != "" {
					opts.Name += " " + column
				}
				f.start, f.size = at.offset, min(at.size, size-at.offset)
				return f.open(ctx, RangeBitmap, t, opts)
			}
		}
	}
	if r.Bad {
		return nil, corruptf("its list of indexes is cut short")
	}
	return nil, ErrNoIndex
}

// javaName encodes each half of a surrogate pair on its own, as writeUTF does.
func javaName(name string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(name)) {
		if utf16.IsSurrogate(rune(unit)) {
			encoded = append(encoded, 0xe0|byte(unit>>12), 0x80|byte(unit>>6)&0x3f, 0x80|byte(unit)&0x3f)
		} else {
			encoded = append(encoded, string(rune(unit))...)
		}
	}
	return string(encoded)
}
