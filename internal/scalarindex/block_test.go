package scalarindex

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"testing"

	"github.com/tarn/tarn/internal/faulttest"
)

func TestABlockGetsNoMoreMemoryThanItCanFill(t *testing.T) {
	for _, compression := range []string{"zstd", "lz4"} {
		content := make([]byte, 1<<20)
		for i := range 100_000 {
			content[i] = byte(i * i >> 8)
		}
		var file bytes.Buffer
		newBlockWriter(&output{w: &file}, WriterOptions{Compression: compression}).writeBlock(content)
		if got, err := openBlock(file.Bytes()); err != nil || !bytes.Equal(got, content) {
			t.Fatalf("%s: got %d bytes, %v", compression, len(got), err)
		}

		_, n := binary.Uvarint(file.Bytes())
		boastful := append(binary.AppendUvarint(nil, 1<<30), file.Bytes()[n:file.Len()-crc32.Size]...)
		boastful = binary.LittleEndian.AppendUint32(boastful, crc32.ChecksumIEEE(boastful))
		err := faulttest.Bounded(t, compression, 1<<20, func() error { _, err := openBlock(boastful); return err })
		if !errors.Is(err, ErrCorrupt) {
			t.Errorf("%s: %v", compression, err)
		}
	}
}
