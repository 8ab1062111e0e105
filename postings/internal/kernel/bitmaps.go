package kernel

import (
	"bytes"
	"math/bits"
)

// andBitmapsGo writes a AND b, or a AND NOT b if flip is all ones, and counts the ones.
func andBitmapsGo(a, b, out *Bitmap, flip uint64) (n int) {
	for i := 0; i < BitmapBytes; i += 16 {
		first := le.Uint64(a[i:i+8]) & (le.Uint64(b[i:i+8]) ^ flip)
		second := le.Uint64(a[i+8:i+16]) & (le.Uint64(b[i+8:i+16]) ^ flip)
		n += out.putPair(i, first, second)
	}
	return n
}

// orBitmapsGo writes a OR b, and counts the ones.
func orBitmapsGo(a, b, out *Bitmap) (n int) {
	for i := 0; i < BitmapBytes; i += 16 {
		n += out.putPair(i, le.Uint64(a[i:i+8])|le.Uint64(b[i:i+8]), le.Uint64(a[i+8:i+16])|le.Uint64(b[i+8:i+16]))
	}
	return n
}

// putPair writes two words from a byte on, and counts their ones.
func (b *Bitmap) putPair(at int, first, second uint64) int {
	le.PutUint64(b[at:at+8], first)
	le.PutUint64(b[at+8:at+16], second)
	return bits.OnesCount64(first) + bits.OnesCount64(second)
}

// bitAt gives the bit of a document within its byte, by the document's low byte.
var bitAt = [256]byte(bytes.Repeat([]byte{1, 2, 4, 8, 16, 32, 64, 128}, 32))

// Set sets the bit of a document.
func (b *Bitmap) Set(doc uint16) { b[uint(doc)/8] |= bitAt[byte(doc)] }

// Clear clears the bit of a document.
func (b *Bitmap) Clear(doc uint16) { b[uint(doc)/8] &^= bitAt[byte(doc)] }

// setBitsGo sets the bit of each document. It takes their quarters in turn and writes single
// bytes, so that a write seldom has to wait for the one before.
func setBitsGo(words *Bitmap, docs []uint16) {
	_ = words[0]
	n := len(docs) / 4
	first, second, third, fourth := docs[:n], docs[n:][:n], docs[2*n:][:n], docs[3*n:][:n]
	for i := range first {
		words.Set(first[i])
		words.Set(second[i])
		words.Set(third[i])
		words.Set(fourth[i])
	}
	for _, doc := range docs[4*n:] {
		words.Set(doc)
	}
}
