package fst

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"
)

// separate starts a partition at every size'th entry.
func separate(entries []entry, size int) [][]byte {
	separators := [][]byte{nil}
	for i := size; i < len(entries); i += size {
		separators = append(separators, Separator([]byte(entries[i-1].key), []byte(entries[i].key)))
	}
	return separators
}

func TestFindAgreesWithSearchingTheSeparators(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for round := range 300 {
		stem := strings.Repeat("\x00", round%10)
		word := func() string {
			return stem[:rng.IntN(2)*len(stem)] + randomWord(rng, []string{"\x00", "\x08", "\xff"}[:1+round%3], 14)
		}
		entries, size := randomEntries(rng, 1+round, word), 1+rng.IntN(4)
		separators := separate(entries, size)
		d := must(LoadDirectory(AppendDirectory(nil, separators)))
		if d.Len() != len(separators) {
			t.Fatalf("Len = %d, want %d", d.Len(), len(separators))
		}
		for i, e := range entries {
			if got := d.Find(e.key); got != i/size {
				t.Fatalf("%q: Find(%q) = %d, want %d", separators, e.key, got, i/size)
			}
			key := word()
			want := sort.Search(len(separators), func(i int) bool { return string(separators[i]) > key }) - 1
			if got := d.Find(key); got != want {
				t.Fatalf("%q: Find(%q) = %d, want %d", separators, key, got, want)
			}
		}
	}
}

func TestDirectoryHasTheDocumentedLayout(t *testing.T) {
	got := AppendDirectory(nil, [][]byte{nil, []byte("ab"), []byte("lakeshore")})
	want := "\x03\x00\x00\x00\x01\x00\x00\x00" +
		"\x00\x00\x00\x00\x00\x00\x00\x00" + "\x02\x00\x00\x00\x00\x00ba" + "\x08ohsekal" +
		"\x02\x00\x00\x00\x02\x00\x00\x00" + "re"
	if string(got) != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestDirectoryMayHaveNoPartitions(t *testing.T) {
	d := must(LoadDirectory(AppendDirectory(nil, nil)))
	if d.Len() != 0 || d.Find("lake") != -1 || len(d.Candidates(nil, Any())) != 0 {
		t.Error("it has a partition")
	}
}

func TestCandidatesMissNoMatch(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for round := range 40 {
		alphabet, size := alphabets[round%len(alphabets)], 1+rng.IntN(5)
		if round%5 == 0 { // separators longer than maxBound
			alphabet = append([]string{strings.Repeat("a", maxBound)}, alphabet...)
		}
		entries := randomKeys(rng, alphabet, 200, 4)
		d := must(LoadDirectory(AppendDirectory(nil, separate(entries, size))))
		for i := range 30 {
			m := randomMatcher(rng, alphabet, 4)
			if i%4 == 0 {
				m.automaton.limit = 0
			}
			candidates := d.Candidates(nil, m.automaton)
			for _, e := range m.filter(entries) {
				if _, found := slices.BinarySearch(candidates, d.Find(e.key)); !found {
					t.Fatalf("%s: %v lacks partition %d, which holds %q", m.name, candidates, d.Find(e.key), e.key)
				}
			}
		}
	}
}

func TestCandidatesLeaveOutWhatCannotMatch(t *testing.T) {
	d := must(LoadDirectory(AppendDirectory(nil, bytes.Split([]byte(",bb,bc,la,lak,lal,lb,lc,m,xyb,xyc"), []byte(",")))))
	for name, c := range map[string]struct {
		automaton *Automaton
		want      []int
	}{
		"any":      {Any(), []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10}},
		"prefix":   {Prefix("la"), []int{3, 4, 5}},
		"word":     {must(Wildcard("lake")), []int{4}},
		"wildcard": {must(Wildcard("?ak*")), []int{0, 2, 4, 8, 10}},
		"fuzzy":    {Fuzzy("lake", 1, 0), []int{0, 2, 3, 4, 5, 6, 7, 8, 10}},
	} {
		if got := d.Candidates(nil, c.automaton); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestDamagedDirectoryIsSafe(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	entries := randomEntries(rng, 60, func() string { return randomWord(rng, []string{"a", "b", "lakeside"}, 4) })
	sound := AppendDirectory(nil, separate(entries, 2))
	automata := []*Automaton{Any(), Prefix("lakeside"), Fuzzy("lakesides", 2, 0)}
	for i := range sound {
		if _, err := LoadDirectory(sound[:i:i]); !errors.Is(err, errCorrupt) {
			t.Fatalf("cut at %d: error %v", i, err)
		}
		for bit := range 8 {
			data := slices.Clip(slices.Clone(sound))
			data[i] ^= 1 << bit
			d, err := LoadDirectory(data)
			if errors.Is(err, errCorrupt) {
				continue
			}
			partitions := d.Candidates(nil, automata[bit%len(automata)])
			for _, e := range entries {
				partitions = append(partitions, d.Find(e.key))
			}
			if slices.Min(partitions) < 0 || slices.Max(partitions) >= d.Len() {
				t.Fatalf("bit %d of byte %d: partitions %v of %d", bit, i, partitions, d.Len())
			}
		}
	}
}
