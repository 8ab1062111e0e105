package tablefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/RoaringBitmap/roaring/v2"
)

const (
	deletionFileVersion = 1
	magic32             = 1581511376 // big-endian
	magic64             = 1681511377 // little-endian

	// A 64-bit bitmap is a count of 32-bit ones, each after its high bits. No file has rows
	// enough for a second.
	noBitmaps = "\x00\x00\x00\x00\x00\x00\x00\x00"
	oneBitmap = "\x01\x00\x00\x00\x00\x00\x00\x00" + "\x00\x00\x00\x00"
)

// A DeletionVector is where a deletion file lists the deleted positions of a data file.
type DeletionVector struct {
	DataFile string `avro:"f0" json:"file"`
	Offset   int    `avro:"f1" json:"offset"`
}

// Positions reads the vector from its deletion file. The data file has so many rows.
func (v DeletionVector) Positions(file []byte, rows int64) (*roaring.Bitmap, error) {
	record, err := v.record(file)
	if err != nil {
		return nil, err
	}
	positions, bitmap := roaring.New(), record[4:]
	switch {
	case binary.BigEndian.Uint32(record) == magic32:
	case binary.LittleEndian.Uint32(record) != magic64:
		return nil, Unsupportedf("it has the unknown magic number %x; use a newer Tarn", record[:4])
	case string(bitmap) == noBitmaps:
		return positions, nil
	case bytes.HasPrefix(bitmap, []byte(oneBitmap)):
		bitmap = bitmap[len(oneBitmap):]
	default:
		return nil, fmt.Errorf("it deletes a position far past %d rows", rows)
	}
	if _, err := positions.ReadFrom(bytes.NewReader(bitmap)); err != nil {
		return nil, err
	}
	if err := positions.Validate(); err != nil {
		return nil, err
	}
	if !positions.IsEmpty() && int64(positions.Maximum()) >= rows {
		return nil, fmt.Errorf("it deletes position %d of %d rows", positions.Maximum(), rows)
	}
	return positions, nil
}

// record returns the magic number and the bitmap, which stand between their length and their CRC-32.
func (v DeletionVector) record(file []byte) ([]byte, error) {
	const framing = 8
	if len(file) > 0 && file[0] != deletionFileVersion {
		return nil, versionError(int(file[0]), deletionFileVersion)
	}
	if v.Offset < 0 || v.Offset > len(file)-framing {
		return nil, errors.New("it lies outside its file")
	}
	length, rest := int64(binary.BigEndian.Uint32(file[v.Offset:])), file[v.Offset+4:]
	if length < 4 || length+4 > int64(len(rest)) {
		return nil, errors.New("it is cut short")
	}
	if crc32.ChecksumIEEE(rest[:length]) != binary.BigEndian.Uint32(rest[length:]) {
		return nil, errors.New("its checksum is wrong")
	}
	return rest[:length], nil
}
