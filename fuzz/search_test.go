package fuzz

import (
	"encoding/binary"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/tarn/tarn/fst"
	"github.com/tarn/tarn/internal/listtest"
)

// FuzzPostings gives any bytes to the decoders of a posting list, and what they accept to the kernels.
func FuzzPostings(f *testing.F) {
	for _, l := range listtest.Samples() {
		f.Add(l.Positions, l.Record, l.Part, l.Page)
	}
	var s listtest.Searcher
	f.Fuzz(func(t *testing.T, positions bool, record, part, page []byte) {
		_ = s.Try(t, listtest.List{Positions: positions, Record: record, Part: part, Page: page})
	})
}

// FuzzMap walks any bytes as a partition of a dictionary. The keys that a walk gives must
// ascend, fit the pattern, and be found by a look-up and in the listing.
func FuzzMap(f *testing.F) {
	b := fst.NewBuilder()
	for i, key := range []string{"lake", "lakes", "lane\xff\x01", "take", "tärn", "湖泊"} {
		if err := b.Add([]byte(key), 1<<(5*i)); err != nil {
			f.Fatal(err)
		}
	}
	sound, err := b.Finish(nil)
	if err != nil {
		f.Fatal(err)
	}
	const frame = 16 // bytes of header, and of footer
	for _, pattern := range []string{"*a?e*", "lake", "t*n", "?泊"} {
		f.Add(sound[frame:len(sound)-frame], pattern)
	}
	f.Fuzz(func(t *testing.T, nodes []byte, pattern string) {
		data := binary.LittleEndian.AppendUint64(slices.Concat(sound[:frame], nodes), 100)
		m, err := fst.Load(slices.Clip(binary.LittleEndian.AppendUint64(data, uint64(frame+len(nodes)-1))))
		if err != nil {
			return
		}
		checkWalk(t, m, fst.Fuzzy(pattern, 2, 0))
		if a, err := fst.Wildcard(pattern); err == nil {
			checkWalk(t, m, a)
		}
	})
}

func checkWalk(t *testing.T, m fst.Map, a *fst.Automaton) {
	var walked, swept []string
	err := m.Walk(a, func(key []byte, value uint64, _ int) bool {
		found, ok := m.Get(string(key))
		if _, fits := a.Match(string(key)); !ok || found != value || !fits || len(walked) > 0 && string(key) <= walked[len(walked)-1] {
			t.Fatalf("after %q the walk gives %q, %d; a look-up gives %d, %t", walked, key, value, found, ok)
		}
		walked = append(walked, string(key))
		return true
	})
	listing := m.List(1 << 20)
	if err != nil || listing == nil {
		return
	}
	listing.Sweep(a, func(from, to int) bool {
		for i := from; i < to; i++ {
			swept = append(swept, string(listing.Key(i)))
		}
		return true
	})
	invalid := func(key string) bool { return !utf8.ValidString(key) } // no answer is defined for those
	if !slices.Equal(slices.DeleteFunc(walked, invalid), slices.DeleteFunc(swept, invalid)) {
		t.Fatalf("the walk gives %q, and the listing %q", walked, swept)
	}
}
