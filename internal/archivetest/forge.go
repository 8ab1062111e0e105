package archivetest

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"

	"github.com/zeebo/xxh3"

	"github.com/tarn/tarn/internal/blockio"
)

// Repairer returns a function that gives an altered copy of a sound archive good checksums,
// as a faulty writer would have. The copy must have the same size.
func Repairer(sound []byte) func(altered []byte) {
	info := must(Open(sound)).Info()
	if info.Foreign {
		return nativeRepairer(sound)
	}
	head, sections := info.Sections[0], info.Sections[1:]
	var blocks []blockio.Block
	hashes, at := make([]int, len(sections)), 0 // where they stand in the head
	table := crc32.MakeTable(crc32.Castagnoli)
	for i, s := range sections {
		hash := xxh3.Hash128(sound[s.Offset:][:s.Size]).Bytes()
		hashes[i] = at + bytes.Index(sound[at:], hash[:])
		at = hashes[i] + len(hash)
		// A block ends where its checksum stands.
		for start := s.Offset; start < s.Offset+s.Size; start = blocks[len(blocks)-1].End() {
			end := start
			for sum := uint32(0); sum != binary.LittleEndian.Uint32(sound[end:]) || end == start && s.Size > blockio.ChecksumSize; end++ {
				sum = crc32.Update(sum, table, sound[end:end+1])
			}
			blocks = append(blocks, blockio.Block{Offset: start, Size: end - start + blockio.ChecksumSize})
		}
	}
	return func(altered []byte) {
		for _, b := range blocks {
			blockio.Seal(altered[:b.End()-blockio.ChecksumSize], int(b.Offset))
		}
		for i, s := range sections {
			hash := xxh3.Hash128(altered[s.Offset:][:s.Size]).Bytes()
			copy(altered[hashes[i]:], hash[:])
		}
		blockio.Seal(altered[:head.Offset+head.Size-blockio.ChecksumSize], 0)
	}
}

func nativeRepairer(sound []byte) func(altered []byte) {
	const envelopeSize = 16
	body := envelopeSize + int(binary.BigEndian.Uint32(sound[envelopeSize-4:]))
	var header struct {
		Files []struct{ Offset, Length int }
	}
	must(0, json.Unmarshal(sound[envelopeSize:body], &header))
	return func(altered []byte) {
		for _, f := range header.Files[:len(header.Files)-1] { // meta.json has no checksum
			start, end := body+f.Offset, body+f.Offset+f.Length-8
			if binary.LittleEndian.Uint32(sound[end+4:]) != 1337 { // nor has any other JSON
				continue
			}
			footer := end - int(binary.LittleEndian.Uint32(sound[end:]))
			copy(altered[footer:end], fmt.Sprintf("%-*s", end-footer, fmt.Sprintf(`{"crc":%d}`, crc32.ChecksumIEEE(altered[start:footer]))))
		}
	}
}
