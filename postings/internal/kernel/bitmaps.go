package kernel

import (
	"math/bits"
)

// andBitmapsGo writes a AND b, or a AND NOT b if flip is all ones, and counts the ones.
func andBitmapsGo(a, b, out *Bitmap, flip uint64) (n int) {
	for i := 0; i < BitmapBytes; i += 8 {
		word := le.Uint64(a[i:]) & (le.Uint64(b[i:]) ^ flip)
		le.PutUint64(out[i:], word)
		n += bits.OnesCount64(word)
	}
	return n
}

// orBitmapsGo writes a OR b, and counts the ones.
func orBitmapsGo(a, b, out *Bitmap) (n int) {
	for i := 0; i < BitmapBytes; i += 8 {
		word := le.Uint64(a[i:]) | le.Uint64(b[i:])
		le.PutUint64(out[i:], word)
		n += bits.OnesCount64(word)
	}
	return n
}

var bitAt = [8]byte{1, 2, 4, 8, 16, 32, 64, 128}

// SetBits sets the bit of each document. It takes their quarters in turn and writes single
// bytes, so that a write seldom has to wait for the one before.
func SetBits(words *Bitmap, docs []uint16) {
	set := func(doc uint16) { words[doc/8] |= bitAt[doc%8] }
	n := len(docs) / 4
	first, second, third, fourth := docs[:n], docs[n:][:n], docs[2*n:][:n], docs[3*n:][:n]
	for i := range first {
		set(first[i])
		set(second[i])
		set(third[i])
		set(fourth[i])
	}
	for _, doc := range docs[4*n:] {
		set(doc)
	}
}
