package kernel

import (
	"math/bits"
	"unsafe"
)

// decodeSplitGo fills out from lows and from the ones of unary, starting at bit
// skip (under 8), where the high byte is high. unary must hold enough ones, and padding
// must follow it and lows. out must not be empty, and must have Slack to spare.
func decodeSplitGo(unary []byte, skip, high int, lows []byte, out []uint16) {
	word, high := le.Uint64(unary)>>skip<<skip, high-skip
	for n := 0; ; word = le.Uint64(unary) {
		from, to, i := (*[64]byte)(lows[n:]), (*[64]uint16)(out[n:n+64]), 0
		for ; word != 0; word &= word - 1 {
			to[i&63] = uint16(high+bits.TrailingZeros64(word)-i)<<8 | uint16(from[i&63])
			i++
		}
		if n += i; n >= len(out) {
			return
		}
		unary, high = unary[8:], high+64-i
	}
}

// decodeBitmapGo fills out with the places of ones, from word number at on, taking
// first in place of that word. The other conditions are decodeSplitGo's.
func decodeBitmapGo(words *Bitmap, at int, first uint64, out []uint16) {
	for n, word := 0, first; ; word = le.Uint64(words[8*(at&(BitmapWords-1)):]) {
		to, i := (*[64]uint16)(out[n:n+64]), 0
		for ; word != 0; word &= word - 1 {
			to[i&63] = uint16(at<<6 + bits.TrailingZeros64(word))
			i++
		}
		if n, at = n+i, at+1; n >= len(out) {
			return
		}
	}
}

// The probes write a Hit for each of docs that they find, and return how many.
// hits must be as long as docs.

// ProbeArray takes ascending values. As ProbeShortArray it takes at most ShortArray of
// them, which padding must follow.
func ProbeArray(values, docs []uint16, hits []Hit) (found int) {
	for i, rank := 0, 0; i < len(docs) && rank < len(values); {
		doc, value := int(docs[i]), int(values[rank])
		hits[found] = Hit(i<<16 | rank)
		nextDoc, nextValue := Less(doc, value+1), Less(value, doc+1)
		i, rank, found = i+nextDoc, rank+nextValue, found+nextDoc&nextValue
	}
	return found
}

// probeSplitGo needs padding after the last of lows that starts covers.
func probeSplitGo(lows []byte, starts *Starts, docs []uint16, hits []Hit) (found int) {
	// Bounds checks would be a third of the loop, and this one stands for all of them.
	base := unsafe.Pointer(&lows[:int(starts[Buckets])+Padding][0])
	eightAt := func(rank int) uint64 { return le.Uint64((*[8]byte)(unsafe.Add(base, rank))[:]) }
	thick := starts[Buckets] > 5*Buckets // so a bucket often has over 8, and a branch would mispredict
	for i, doc := range docs {
		rank, end, low := int(starts[doc>>8]), int(starts[doc>>8+1]), uint64(byte(doc))
		if thick {
			rank += int((eightAt(rank)>>56 - low) & uint64(rank+8-end) >> 60 & 8)
		}
		eight := eightAt(rank)
		for max(rank+8-end, int(eight>>56-low)) < 0 {
			rank += 8
			eight = eightAt(rank)
		}
		// The lowest byte that is zero after the XOR sets the lowest bit of equal.
		eight ^= low * lowBytes
		equal := (eight - lowBytes) &^ eight & highBytes
		rank += bits.TrailingZeros64(equal|1<<63) >> 3
		hits[found] = Hit(i<<16 | rank)
		found += int(uint64(rank-end) & (equal | -equal) >> 63)
	}
	return found
}

// probeBitmapGo writes the document where the rank belongs.
func probeBitmapGo(words *Bitmap, docs []uint16, hits []Hit) (found int) {
	for i, doc := range docs {
		hits[found] = Hit(i<<16) | Hit(doc)
		found += int(le.Uint32(words[doc/32*4:]) >> (doc % 32) & 1)
	}
	return found
}

// rankBitmapGo turns the documents that ProbeBitmap wrote into ranks.
func rankBitmapGo(words *Bitmap, ranks *Ranks, hits []Hit) {
	for i, hit := range hits {
		doc := uint16(hit)
		below := le.Uint64(words[doc/64*8:]) & (1<<(doc%64) - 1)
		hits[i] = hit&^0xffff | Hit(ranks[doc/64]+uint16(bits.OnesCount64(below)))
	}
}

// onesBeforeZero gives, for each zero bit of a byte, how many ones lie below it.
var onesBeforeZero = func() (table [256][8]uint16) {
	for b := range table {
		zeros := 0
		for rest := ^uint8(b); rest != 0; rest &= rest - 1 {
			table[b][zeros] = uint16(bits.TrailingZeros8(rest) - zeros)
			zeros++
		}
	}
	return table
}()

// FindStarts notes how many ones come before each zero of unary, and returns their total.
// unary must be under 8 KiB.
func FindStarts(unary []byte, starts *Starts) int {
	const eachLane = 0x0001000100010001 // no lane carries, so four are added at once
	var table [Buckets + 1 + 8]uint16
	bucket, ones := uint(1), uint(0)
	for _, b := range unary {
		out := (*[2]uint64)(unsafe.Pointer(&table[min(bucket, Buckets+1)]))
		before := (*[2]uint64)(unsafe.Pointer(&onesBeforeZero[b]))
		out[0], out[1] = before[0]+uint64(ones)*eachLane, before[1]+uint64(ones)*eachLane
		n := uint(bits.OnesCount8(b))
		bucket, ones = bucket+8-n, ones+n
	}
	copy(starts[:], table[:])
	for i := min(bucket, Buckets); i <= Buckets; i++ {
		starts[i] = uint16(ones)
	}
	return int(ones)
}
