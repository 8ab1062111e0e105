package fst

import (
	"encoding/binary"
	"math/bits"
)

// maxEdits is the greatest distance that Fuzzy allows.
const maxEdits = 2

// Fuzzy accepts the words that share the first prefixLength characters of word,
// and whose rest is within edits of its rest. An edit inserts, deletes or
// replaces a character or swaps two neighbours, and no character is edited twice
// (optimal string alignment). edits is held to between 0 and 2.
func Fuzzy(word string, edits, prefixLength int) *Automaton {
	chars := []rune(word)
	prefixLength = min(max(prefixLength, 0), len(chars))
	rest := chars[prefixLength:]
	return newAutomaton(string(chars[:prefixLength]), fuzzy{rest, min(max(edits, 0), maxEdits)}, rest)
}

// fuzzy is the pattern of the words near one word. Its states are alignments.
type fuzzy struct {
	word  []rune
	edits int
}

// An alignment says which prefixes of the word are near the text read so far.
// Bit i stands for the prefix of base+i characters. Their lengths are within
// maxEdits of the text's, so a byte holds them.
type alignment struct {
	base   int
	within [maxEdits + 1]uint8 // [e]: it is at most e edits away
	// [e]: it was at most e edits away before the text's last character, which is
	// the second after it in the word. Reading the first completes a swap.
	swapping [maxEdits]uint8
}

func (al alignment) appendTo(dst []byte) []byte {
	return append(append(binary.LittleEndian.AppendUint32(dst, uint32(al.base)), al.within[:]...), al.swapping[:]...)
}

func parseAlignment(state string) (al alignment) {
	al.base = int(binary.LittleEndian.Uint32([]byte(state[:4])))
	n := copy(al.within[:], state[4:])
	copy(al.swapping[:], state[4+n:])
	return al
}

// prefixes returns the bits that stand for a prefix of the word.
func (f fuzzy) prefixes(base int) uint8 {
	return 1<<min(len(f.word)-base+1, 8) - 1
}

func (f fuzzy) start() string {
	var al alignment
	for e := 0; e <= f.edits; e++ {
		al.within[e] = (2<<e - 1) & f.prefixes(0)
	}
	return string(al.appendTo(nil))
}

func (f fuzzy) step(dst []byte, from string, r rune) []byte {
	old := parseAlignment(from)
	var followed uint8 // the prefixes that r follows in the word
	for i, char := range f.word[old.base:min(old.base+8, len(f.word))] {
		if char == r {
			followed |= 1 << i
		}
	}

	var al alignment
	al.within[0] = (old.within[0] & followed) << 1
	live := al.within[0]
	for e := 1; e <= f.edits; e++ {
		matched := (old.within[e] & followed) << 1
		inserted, replaced, deleted := old.within[e-1], old.within[e-1]<<1, al.within[e-1]<<1
		swapped := (old.swapping[e-1] & followed) << 2
		al.within[e] = (matched | inserted | replaced | deleted | swapped) & f.prefixes(old.base)
		al.swapping[e-1] = old.within[e-1] & (followed >> 1)
		live |= al.within[e] // covers swapping, which inserted includes
	}
	if live == 0 {
		return dst
	}

	shift := bits.TrailingZeros8(live)
	al.base = old.base + shift
	for e := range al.within {
		al.within[e] >>= shift
	}
	for e := range al.swapping {
		al.swapping[e] >>= shift
	}
	return al.appendTo(dst)
}

func (f fuzzy) expect(dst []byte, at string) (firstBytes []byte, open bool) {
	al := parseAlignment(at)
	if f.edits > 0 && al.within[f.edits-1] != 0 { // an edit is left
		return dst, true
	}
	next := al.within[f.edits]
	for _, swapping := range al.swapping {
		next |= swapping
	}
	for ; next != 0; next &= next - 1 {
		if i := al.base + bits.TrailingZeros8(next); i < len(f.word) {
			dst = append(dst, firstByte(f.word[i]))
		}
	}
	return dst, false
}

func (f fuzzy) judge(at string) (edits int, settled bool) {
	al := parseAlignment(at)
	for e, within := range al.within {
		if within>>(len(f.word)-al.base)&1 != 0 {
			return e, false
		}
	}
	return rejected, false
}
