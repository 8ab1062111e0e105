package fst

import (
	"bytes"
	"slices"
	"sort"
)

// A Listing is the keys of a Map, written out and numbered from 0. It takes several
// times the memory, and is far quicker for an automaton that [Automaton.Sweeps].
type Listing struct {
	text     []byte
	starts   []uint32 // of each key in text, and of the end
	sketches []sketch
	values   []uint64
}

// A sketch tells, by one comparison, most of the words that cannot fit a pattern. Its high
// half is a word's last four bytes. Its low half has a bit for each byte, modulo 32.
type sketch uint64

func sketchOf(word []byte) sketch {
	var ending, set uint32
	for _, b := range word {
		ending, set = ending<<8|uint32(b), set|1<<(b%32)
	}
	return sketch(ending)<<32 | sketch(set)
}

// A sieve passes the sketches that equal want in the bits of mask.
type sieve struct{ mask, want sketch }

// next returns the index of the first sketch that passes, or their number.
func (s sieve) next(sketches []sketch) int {
	for i, k := range sketches {
		if k&s.mask == s.want {
			return i
		}
	}
	return len(sketches)
}

// List returns the listing of m. It returns nil if m is damaged, or if the listing would
// take more than about limit bytes.
func (m Map) List(limit int) *Listing {
	l := &Listing{starts: []uint32{0}}
	err := m.Walk(Any(), func(key []byte, value uint64, _ int) bool {
		word, _, _ := bytes.Cut(key, []byte{Payload})
		l.text, l.values = append(l.text, key...), append(l.values, value)
		l.starts, l.sketches = append(l.starts, uint32(len(l.text))), append(l.sketches, sketchOf(word))
		return l.Memory() <= limit
	})
	if err != nil || l.Memory() > limit {
		return nil
	}
	// The copies have no spare capacity.
	return &Listing{slices.Clone(l.text), slices.Clone(l.starts), slices.Clone(l.sketches), slices.Clone(l.values)}
}

// Memory returns about how many bytes l takes.
func (l *Listing) Memory() int { return len(l.text) + (4+8+8)*l.Len() }

// Len returns the number of keys.
func (l *Listing) Len() int { return len(l.values) }

// Key returns key number i, which must not be changed.
func (l *Listing) Key(i int) []byte { return l.text[l.starts[i]:l.starts[i+1]] }

// Value returns the value of key number i.
func (l *Listing) Value(i int) uint64 { return l.values[i] }

// Sweep calls yield, in order and until it returns false, with each run of keys that a
// accepts: the numbers from one up to, but not including, another.
func (l *Listing) Sweep(a *Automaton, yield func(from, to int) bool) {
	from, to := l.withPrefix(a.prefix)
	if a.settled(a.start) {
		if from < to {
			yield(from, to)
		}
		return
	}
	for i := from; i < to; i++ {
		if i += a.sieve.next(l.sketches[i:to]); i == to {
			return
		}
		if run(a, l.Key(i)[len(a.prefix):]) != rejected && !yield(i, i+1) {
			return
		}
	}
}

// withPrefix returns the numbers of the keys that start with a prefix.
func (l *Listing) withPrefix(prefix string) (from, to int) {
	if prefix == "" {
		return 0, l.Len()
	}
	head := func(i int) []byte {
		key := l.Key(i)
		return key[:min(len(key), len(prefix))]
	}
	from = sort.Search(l.Len(), func(i int) bool { return string(head(i)) >= prefix })
	return from, from + sort.Search(l.Len()-from, func(i int) bool { return string(head(from+i)) != prefix })
}
