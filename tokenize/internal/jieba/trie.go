package jieba

import (
	"math"
	"math/bits"
	"unicode/utf8"
)

// A trie holds words and their weights. Its edges stand in one hash table, keyed by parent and
// character, and a node is named by the slot of the edge that leads to it. It cannot grow.
type trie struct {
	edges   []edge
	shift   uint
	weights []float64 // the logarithms of frequencies; index 0 is unused
}

// An edge packs, from the top: its parent (25 bits), its character (18), whether its node has
// children (1), and the index of its word's weight, or 0 if no word ends there (20).
type edge uint64

const (
	root        = 1 << 24 // above every slot
	weightMask  = 1<<20 - 1
	hasChildren = 1 << 20
	keyShift    = 21
)

// newTrie returns a trie with room for the given number of nodes, which is at most 2^23.
func newTrie(nodes int) *trie {
	slotBits := bits.Len(uint(2 * nodes))
	return &trie{edges: make([]edge, 1<<slotBits), shift: uint(64 - slotBits), weights: []float64{0}}
}

// find returns the slot of an edge, or else the free slot where it belongs.
func (t *trie) find(parent uint64, r rune) uint64 {
	key := parent<<18 | uint64(r)
	for slot := key * 0x9e3779b97f4a7c15 >> (t.shift & 63); ; slot = (slot + 1) & uint64(len(t.edges)-1) {
		if e := t.edges[slot]; e == 0 || uint64(e)>>keyShift == key {
			return slot
		}
	}
}

// extend returns the child of parent by r, which is new if need be.
func (t *trie) extend(parent uint64, r rune) uint64 {
	if parent != root {
		t.edges[parent] |= hasChildren
	}
	slot := t.find(parent, r)
	t.edges[slot] |= edge(parent<<18|uint64(r)) << keyShift
	return slot
}

// addWeight returns what to set in an edge to end a word of the given frequency there.
func (t *trie) addWeight(frequency float64) edge {
	t.weights = append(t.weights, math.Log(frequency))
	return edge(len(t.weights) - 1)
}

// A match is a word at the start of some text.
type match struct {
	size   int
	weight float64
}

// prefixes appends the words that start text, shortest first. Text must be all of a block's characters.
func (t *trie) prefixes(matches []match, text string) []match {
	node := uint64(root)
	for at := 0; at < len(text); {
		r, size := decode(text[at:])
		at += size
		node = t.find(node, r)
		e := t.edges[node]
		if e&weightMask != 0 {
			matches = append(matches, match{at, t.weights[e&weightMask]})
		}
		if e&hasChildren == 0 {
			break
		}
	}
	return matches
}

// decode is utf8.DecodeRuneInString for valid text, quick for the three bytes of a Chinese character.
func decode(text string) (rune, int) {
	if text[0]&0xF0 == 0xE0 {
		return rune(text[0]&0x0F)<<12 | rune(text[1]&0x3F)<<6 | rune(text[2]&0x3F), 3
	}
	return utf8.DecodeRuneInString(text)
}
