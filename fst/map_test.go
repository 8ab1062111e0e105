package fst

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/blevesearch/vellum"
)

type entry struct {
	key   string
	value uint64
	edits int
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func randomWord(rng *rand.Rand, alphabet []string, maxLength int) string {
	var word strings.Builder
	for range rng.IntN(maxLength + 1) {
		word.WriteString(alphabet[rng.IntN(len(alphabet))])
	}
	return word.String()
}

// randomEntries gives up to n distinct words, in order, values of some random width.
func randomEntries(rng *rand.Rand, n int, word func() string) []entry {
	words := map[string]bool{}
	for range n {
		words[word()] = true
	}
	var entries []entry
	var offset uint64
	shift, ascending := rng.IntN(65), rng.IntN(2) == 0
	for _, key := range slices.Sorted(maps.Keys(words)) {
		value := rng.Uint64() >> shift
		if offset += value; ascending {
			value = offset
		}
		entries = append(entries, entry{key: key, value: value})
	}
	return entries
}

func allBytes() (alphabet []string) {
	for b := range 256 {
		alphabet = append(alphabet, string([]byte{byte(b)}))
	}
	return alphabet
}

func encode(t testing.TB, b *Builder, entries []entry) []byte {
	t.Helper()
	for _, e := range entries {
		if err := b.Add([]byte(e.key), e.value); err != nil {
			t.Fatal(err)
		}
	}
	return must(b.Finish(nil))
}

func walk(m Map, a *Automaton) (entries []entry, err error) {
	err = m.Walk(a, func(key []byte, value uint64, edits int) bool {
		entries = append(entries, entry{string(key), value, edits})
		return true
	})
	return entries, err
}

func TestMapReadsAsVellumDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	builder := NewBuilder()
	for round := range 200 {
		alphabet := allBytes()
		rng.Shuffle(len(alphabet), func(i, j int) { alphabet[i], alphabet[j] = alphabet[j], alphabet[i] })
		alphabet = alphabet[:[]int{1, 2, 9, 63, 64, 256}[round%6]]
		length := 1 + rng.IntN(12)
		word := func() string { return randomWord(rng, alphabet, length) }
		entries := randomEntries(rng, []int{0, 1, 2, 30, 3000}[round%5], word)

		data := encode(t, builder, entries)
		if !bytes.Equal(data, encode(t, NewBuilder(), entries)) {
			t.Fatalf("round %d: a reused builder writes other bytes than a new one", round)
		}
		m, oracle := must(Load(data)), must(vellum.Load(data))
		if got := must(walk(m, Any())); !slices.Equal(got, entries) {
			t.Fatalf("round %d: walked %v, want %v", round, got, entries)
		}
		for _, e := range append(entries, entry{}) {
			for _, key := range []string{e.key, e.key[:len(e.key)/2], e.key + alphabet[0], word()} {
				want, wantOK, err := oracle.Get([]byte(key))
				if got, ok := m.Get(key); err != nil || got != want || ok != wantOK {
					t.Fatalf("round %d: Get(%q) = %d, %v; vellum says %d, %v, %v", round, key, got, ok, want, wantOK, err)
				}
			}
		}
	}
}

func TestMapHasTheDocumentedLayout(t *testing.T) {
	got := encode(t, NewBuilder(), []entry{{key: "at", value: 5}, {key: "to", value: 9}})
	want := frame([]byte{0x00, 0x10, 0x81, 0x00, 0x10, 0x84, 0x09, 0x05, 0x01, 0x04, 0x74, 0x61, 0x11, 0x02}, 2)
	if !bytes.Equal(got, want) {
		t.Errorf("got  % x\nwant % x", got, want)
	}
}

// frame makes a map of nodes, the last of which is the root.
func frame(nodes []byte, keys uint64) []byte {
	data := append([]byte{version, headerSize - 1: 0}, nodes...)
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(data, keys), uint64(len(data)-1))
}

func TestZeroMapIsEmpty(t *testing.T) {
	if _, ok := (Map{}).Get(""); ok || len(must(walk(Map{}, Any()))) != 0 {
		t.Error("the zero Map has a key")
	}
}

func TestGetAndRepeatedWalksDoNotAllocate(t *testing.T) {
	m := must(Load(encode(t, NewBuilder(), []entry{{key: "lake"}, {key: "lakes", value: 4}, {key: "tarn", value: 9}})))
	a := Fuzzy("lace", 2, 0)
	allocations := testing.AllocsPerRun(10, func() {
		m.Get("lakes")
		_ = m.Walk(a, func([]byte, uint64, int) bool { return true })
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestWalkStopsWhenAsked(t *testing.T) {
	m := must(Load(encode(t, NewBuilder(), []entry{{key: "a"}, {key: "ab"}, {key: "b"}})))
	a, calls := Any(), 0
	if err := m.Walk(a, func([]byte, uint64, int) bool { calls++; return false }); err != nil || calls != 1 {
		t.Errorf("%d calls, error %v", calls, err)
	}
	if got := must(walk(m, a)); len(got) != 3 {
		t.Errorf("the next walk gave %v", got)
	}
}

func TestBuilderRefusesDisorderAndExcess(t *testing.T) {
	b := NewBuilder()
	if err := b.Add([]byte("b"), 1); err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"", "a", "b"} {
		if b.Add([]byte(key), 2) == nil {
			t.Errorf("%q was taken after \"b\"", key)
		}
	}
	b.keyBytes = maxKeyBytes - 1
	if b.Add([]byte("cc"), 2) == nil {
		t.Error("more than maxKeyBytes were taken")
	}
	b.keys = maxKeys
	if b.Add([]byte("c"), 2) == nil {
		t.Error("more than maxKeys were taken")
	}
	if got := must(walk(must(Load(must(b.Finish(nil)))), Any())); !slices.Equal(got, []entry{{key: "b", value: 1}}) {
		t.Errorf("the map holds %v", got)
	}
}

// checkDamaged holds for any bytes: what Walk gives ascends, and Get agrees with it.
func checkDamaged(t *testing.T, data []byte, a *Automaton) {
	m, err := Load(slices.Clip(data))
	var entries []entry
	if err == nil {
		entries, err = walk(m, a)
	}
	if err != nil && !errors.Is(err, errCorrupt) {
		t.Fatalf("% x: %v", data, err)
	}
	for i, e := range entries {
		if value, ok := m.Get(e.key); !ok || value != e.value || i > 0 && e.key <= entries[i-1].key {
			t.Fatalf("% x: Walk gave %v at %d, and Get %d, %v", data, e, i, value, ok)
		}
	}
}

func TestDamagedMapIsSafe(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	automata := []*Automaton{Any(), Prefix("a"), Fuzzy("abé", 2, 0), must(Wildcard("*b?"))}
	for range 40 {
		entries := randomEntries(rng, 20, func() string { return randomWord(rng, []string{"a", "b", "é", "\xff"}, 6) })
		sound := encode(t, NewBuilder(), entries)
		for i := range sound {
			checkDamaged(t, sound[:i], automata[0])
			for _, a := range automata {
				data := slices.Clone(sound)
				data[i] = byte(rng.Uint32())
				data[rng.IntN(len(data))] ^= byte(rng.IntN(2) << rng.IntN(8))
				checkDamaged(t, data, a)
				m, _ := Load(data)
				for _, e := range entries {
					m.Get(e.key)
				}
			}
		}
	}
}

func TestWalkRefusesExponentiallyManyPaths(t *testing.T) {
	nodes := []byte{0, 0, 'b', 'a', 0x10, 2}
	for range 63 {
		nodes = append(nodes, 1, 1, 'b', 'a', 0x10, 2)
	}
	for name, a := range map[string]*Automaton{"all match": Any(), "none match": must(Wildcard("*c"))} {
		entries, err := walk(must(Load(frame(nodes, 1000))), a)
		if !errors.Is(err, errCorrupt) || len(entries) > 1000 {
			t.Errorf("%s: %d keys, error %v", name, len(entries), err)
		}
	}
	if _, err := Load(frame(nodes, maxKeys+1)); !errors.Is(err, errCorrupt) {
		t.Errorf("a map that claims too many keys: error %v", err)
	}
}

func TestWalkReadsAMapWithFarMoreKeysThanBytes(t *testing.T) {
	var entries []entry
	for i := range 1 << 14 {
		key := []byte(strings.Repeat("a", 40))
		for bit := range 14 {
			key[13-bit] += byte(i >> bit & 1)
		}
		entries = append(entries, entry{key: string(key), value: uint64(i)})
	}
	data := encode(t, NewBuilder(), entries)
	if got := must(walk(must(Load(data)), Any())); !slices.Equal(got, entries) || len(data) > len(entries)/10 {
		t.Errorf("walked %d of %d keys in %d bytes", len(got), len(entries), len(data))
	}
}
