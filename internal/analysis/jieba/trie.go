package jieba

import (
	"math/bits"
	"unicode/utf8"
)

// A trie holds the words that start with one character. Its edges stand in a hash table, keyed by
// parent and character, and a node is named by the slot of the edge that leads to it. It cannot grow.
type trie struct {
	first edge // leads to the root, which is the first character
	edges []edge
	shift uint8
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

// newTrie returns a trie with room for the given number of nodes, which is below 2^23.
func newTrie(nodes int) trie {
	slotBits := bits.Len(uint(2 * nodes))
	return trie{edges: make([]edge, 1<<slotBits), shift: uint8(64 - slotBits)}
}

// edge returns the edge that leads to a node.
func (t *trie) edge(node uint64) *edge {
	if node == root {
		return &t.first
	}
	return &t.edges[node]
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
	*t.edge(parent) |= hasChildren
	slot := t.find(parent, r)
	t.edges[slot] |= edge(parent<<18|uint64(r)) << keyShift
	return slot
}

// A match is a word at the start of some text.
type match struct {
	size   int
	weight uint32 // an index in the dictionary's weights
}

// prefixes appends the words that start text, shortest first. Its first character, the trie's own,
// ends at at. Text must be all of a block's characters.
func (t *trie) prefixes(matches []match, text string, at int) []match {
	for node, e := uint64(root), t.first; ; e = t.edges[node] {
		if e&weightMask != 0 {
			matches = append(matches, match{at, uint32(e & weightMask)})
		}
		if e&hasChildren == 0 || at == len(text) {
			return matches
		}
		r, size := decode(text[at:])
		node, at = t.find(node, r), at+size
	}
}

// decode is utf8.DecodeRuneInString for valid text, quick for the three bytes of a Chinese character.
func decode(text string) (rune, int) {
	if text[0]&0xF0 == 0xE0 {
		return rune(text[0]&0x0F)<<12 | rune(text[1]&0x3F)<<6 | rune(text[2]&0x3F), 3
	}
	return utf8.DecodeRuneInString(text)
}
