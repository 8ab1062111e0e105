package scalarindex

import (
	"bytes"
	"encoding/binary"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// A rowSet is a 64-bit Roaring bitmap in its parts, which can be clipped and moved whole.
type rowSet []rowBucket

type rowBucket struct {
	base int64
	rows *roaring.Bitmap
}

// decodedSize estimates what a bitmap takes in memory. Each container is a few allocations.
func decodedSize(b *roaring.Bitmap) int { return int(b.GetSizeInBytes() + 64*b.Stats().Containers) }

// readBitmap reads a 32-bit bitmap, and checks it, since the formats give most no checksum.
func readBitmap(r *cursor) (*roaring.Bitmap, error) {
	b := roaring.New()
	n, err := b.ReadFrom(bytes.NewReader(r.Rest))
	if err == nil {
		r.Next(int(n))
		err = b.Validate()
	}
	if err != nil {
		return nil, corruptf("a bitmap cannot be read: %v", err)
	}
	return b, nil
}

func decodeRowSet(data []byte) (set rowSet, size int, err error) {
	r := newCursor(data)
	buckets := r.int32(binary.LittleEndian)
	for r.Next(4); len(set) < buckets && !r.Bad; {
		bucket := rowBucket{base: int64(r.int32(binary.LittleEndian)) << 32}
		if bucket.rows, err = readBitmap(r); err != nil {
			return nil, 0, err
		}
		set, size = append(set, bucket), size+decodedSize(bucket.rows)
	}
	if !r.Done() {
		return nil, 0, corruptf("a bitmap has the wrong length")
	}
	return set, size, nil
}

func encodeRows(rows *roaring64.Bitmap, out *output) []byte {
	rows.RunOptimize()
	data, err := rows.ToBytes()
	out.fail(err)
	return data
}
