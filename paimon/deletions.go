package paimon

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/storage"
)

const (
	deletionFileVersion = 1
	magic32             = 1581511376 // big-endian
	magic64             = 1681511377 // little-endian
)

// A deletionVector is where a deletion file lists the deleted positions of a data file.
type deletionVector struct {
	DataFile string `avro:"f0"`
	Offset   int    `avro:"f1"`
}

// deletions holds the deleted positions of the data files that have any.
type deletions map[*dataFile]*roaring64.Bitmap

func (t *Table) readDeletions(ctx context.Context) (deletions, error) {
	type place struct {
		bucket bucket
		name   string
	}
	files := map[place]*dataFile{}
	for _, g := range t.groups {
		for _, f := range g.files {
			files[place{f.bucket, f.Name}] = f
		}
	}
	var entries []indexEntry
	for _, e := range t.indexes {
		if len(e.Vectors) > 0 {
			entries = append(entries, e)
		}
	}
	contents := make([][]byte, len(entries))
	err := inParallel(ctx, readsAtOnce, entries, func(ctx context.Context, i int, e indexEntry) (err error) {
		contents[i], err = storage.ReadFile(ctx, t.indexLocation(&e))
		return err
	})
	if err != nil {
		return nil, err
	}

	deleted := deletions{}
	for i, e := range entries {
		for _, vector := range e.Vectors {
			f := files[place{bucket{e.partition, e.Bucket}, vector.DataFile}]
			if f == nil {
				continue // a vector can outlive its file
			}
			positions, err := decodeDeletionVector(contents[i], vector.Offset)
			if err == nil && !positions.IsEmpty() && positions.Maximum() >= uint64(f.Rows) {
				err = fmt.Errorf("it deletes position %d of %d rows", positions.Maximum(), f.Rows)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: the deletion vector of %s: %w", storage.Redact(t.indexLocation(&e)), f.Name, err)
			}
			deleted[f] = positions
		}
	}
	return deleted, nil
}

// decodeDeletionVector reads a record: a length, that many bytes of magic and bitmap, and
// their CRC-32.
func decodeDeletionVector(file []byte, offset int) (*roaring64.Bitmap, error) {
	const framing = 8
	if len(file) > 0 && file[0] != deletionFileVersion {
		return nil, unsupportedf("its file has version %d, and Tarn reads version %d; use a newer Tarn", file[0], deletionFileVersion)
	}
	if offset < 0 || offset > len(file)-framing {
		return nil, errors.New("it lies outside its file")
	}
	length, rest := int64(binary.BigEndian.Uint32(file[offset:])), file[offset+4:]
	if length < 4 || length+4 > int64(len(rest)) {
		return nil, errors.New("it is cut short")
	}
	record := rest[:length]
	if crc32.ChecksumIEEE(record) != binary.BigEndian.Uint32(rest[length:]) {
		return nil, errors.New("its checksum is wrong")
	}
	bitmap := bytes.NewReader(record[4:])
	switch {
	case binary.BigEndian.Uint32(record) == magic32:
		positions := roaring.New()
		_, err := positions.ReadFrom(bitmap)
		return roaring64.Roaring32AsRoaring64(positions), err
	case binary.LittleEndian.Uint32(record) == magic64:
		positions := roaring64.New()
		_, err := positions.ReadFrom(bitmap)
		return positions, err
	}
	return nil, unsupportedf("it has the unknown magic number %x; use a newer Tarn", record[:4])
}

// liveRows returns the ids of the rows that are in a file, and not deleted from it.
func (t *Table) liveRows(ctx context.Context) (*roaring64.Bitmap, error) {
	deleted, err := t.readDeletions(ctx)
	if err != nil {
		return nil, err
	}
	live, gone := roaring64.New(), roaring64.New()
	for _, g := range t.groups {
		g.addTo(live)
		for _, f := range g.files {
			if positions := deleted[f]; positions != nil {
				for position := range roaring64.Values(positions) {
					gone.Add(uint64(f.first) + position)
				}
			}
		}
	}
	live.AndNot(gone)
	return live, nil
}
