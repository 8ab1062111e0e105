package tablefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/tarn/tarn/internal/faulttest"
)

func TestAFieldIsNeverLostToAnotherSchema(t *testing.T) {
	records := []record{{"_VERSION": int32(2), "_NEW": "kept"}}
	narrow := avro.MustParse(`{"type": "record", "name": "list", "fields": [{"name": "_VERSION", "type": "int"}]}`)
	wide := avro.MustParse(`{"type": "record", "name": "list", "fields": [{"name": "_VERSION", "type": "int"}, {"name": "_NEW", "type": "string"}]}`)
	if _, err := encodeWhole(records, narrow); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got the error %v", err)
	}
	file, err := encodeWhole(records, narrow, wide)
	if back, _, _ := decodeAvro[record](file); err != nil || !reflect.DeepEqual(back, records) {
		t.Errorf("got %v, %v", back, err)
	}
}

func TestManifestsOfEveryCodecAndManyBlocks(t *testing.T) {
	want := []ListEntry{{2, "a", 1}, {2, "b", 2}, {2, "c", 3}}
	for _, codec := range []ocf.Codec{zstandard(), ocf.SnappyCodec(), ocf.DeflateCodec(1)} {
		var file bytes.Buffer
		w, err := ocf.NewWriter(&file, avro.MustSchemaFor[ListEntry](), ocf.WithCodec(codec), ocf.WithBlockCount(2))
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(w.Encode(want[0]), w.Encode(want[1]), w.Encode(want[2]), w.Close()); err != nil {
			t.Fatal(err)
		}
		if got, err := ParseList(file.Bytes()); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", codec.Name(), got, err)
		}
	}
}

func TestTimestampsInFolderNames(t *testing.T) {
	at := time.Date(2024, 2, 29, 1, 0, 0, 0, time.UTC)
	for later, want := range map[time.Duration]string{
		0: "2024-02-29 01:00:00.000 2024-02-29T01:00", 10 * time.Second: "2024-02-29 01:00:10.000 2024-02-29T01:00:10",
		100 * time.Millisecond: "2024-02-29 01:00:00.100 2024-02-29T01:00:00.100",
	} {
		if text, legacy := timestampNames(at.Add(later), 3); text+" "+legacy != want {
			t.Errorf("got %s %s, want %s", text, legacy, want)
		}
	}
	// PyPaimon does not round a time to its type, and a name loses only zeros.
	for precision, want := range map[int]string{0: "01:00:00.67", 1: "01:00:00.67", 4: "01:00:00.6700"} {
		if text, _ := timestampNames(at.Add(670*time.Millisecond), precision); text != "2024-02-29 "+want {
			t.Errorf("got %s, want %s", text, want)
		}
	}
}

func TestADeletionVectorWithARepairedChecksumIsValidOrRefused(t *testing.T) {
	positions := roaring.BitmapOf(1, 5, 9, 70_000)
	positions.AddRange(140_000, 140_100)
	positions.RunOptimize()
	bitmap, _ := positions.ToBytes()
	for _, start := range [][]byte{binary.BigEndian.AppendUint32(nil, magic32), append(binary.LittleEndian.AppendUint32(nil, magic64), oneBitmap...)} {
		for damage, record := range faulttest.Damaged(append(start, bitmap...)) {
			file := slices.Concat([]byte{deletionFileVersion}, binary.BigEndian.AppendUint32(nil, uint32(len(record))), record, binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(record)))
			_ = faulttest.Bounded(t, damage, 4<<20, func() error {
				got, err := DeletionVector{Offset: 1}.Positions(file, 200_000)
				if err == nil && (!slices.IsSorted(got.ToArray()) || got.Maximum() >= 200_000) {
					t.Errorf("%s: got %v", damage, got)
				}
				return err
			})
		}
	}
}
