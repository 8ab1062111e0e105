package fuzz

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/tarn/tarn/internal/archivetest"
)

func FuzzArchive(f *testing.F) { fuzzForgeries(f, archivetest.Samples()) }

func FuzzNativeArchive(f *testing.F) { fuzzForgeries(f, archivetest.NativeSamples()) }

// fuzzForgeries alters one of some samples and repairs its checksums. Each edit is a place,
// in two bytes, and the byte to put there.
func fuzzForgeries(f *testing.F, samples []archivetest.Sample) {
	var repairers []func([]byte)
	for i, s := range samples {
		repairers = append(repairers, archivetest.Repairer(s.Data))
		f.Add(uint8(i), append(binary.LittleEndian.AppendUint16(nil, uint16(len(s.Data)*2/3)), 0xff))
	}
	f.Fuzz(func(t *testing.T, which uint8, edits []byte) {
		i := int(which) % len(samples)
		data := slices.Clone(samples[i].Data)
		for ; len(edits) >= 3; edits = edits[3:] {
			data[int(binary.LittleEndian.Uint16(edits))%len(data)] = edits[2]
		}
		repairers[i](data)
		_ = samples[i].Survive(t, samples[i].Name, data) // to be refused is no fault
	})
}
