package segment

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

// Zero bytes and long shared starts are what a sort by padded prefixes could get wrong.
func TestKeysSortAsTheirBytesDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var words [][]byte
	for range 20_000 {
		word := bytes.Repeat([]byte{'a'}, random.IntN(3)*random.IntN(50))
		for range 1 + random.IntN(20) {
			word = append(word, "\x00a\xff"[random.IntN(3)])
		}
		words = append(words, word)
	}
	var sorter keySorter
	var got [][]byte
	for _, key := range sorter.sort(len(words), func(i uint32) []byte { return words[i] }, nil) {
		got = append(got, bytes.Clone(key.bytes(&sorter)))
	}
	if want := slices.SortedFunc(slices.Values(words), bytes.Compare); !slices.EqualFunc(got, want, bytes.Equal) {
		t.Error("the keys are not in the order of their bytes")
	}
}
