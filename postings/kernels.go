package postings

import (
	"math"
	"math/bits"
	"unsafe"
)

// The kernels are the inner loops of a search. Each is defined here in Go, with
// what it asks of its caller; kernels_amd64.go swaps in assembly twins.
var (
	decodeSplit     = decodeSplitGo
	decodeBitmap    = decodeBitmapGo
	probeShortArray = probeArray
	probeSplit      = probeSplitGo
	probeBitmap     = probeBitmapGo
	rankBitmap      = rankBitmapGo
	andBitmaps      = andBitmapsGo
	orBitmaps       = orBitmapsGo
	expand          = expandGo
	match           = matchGo
	score           = scoreGo[byte]
	addScores       = addScoresGo[byte]
	atLeast         = atLeastGo
	countUp         = countUpGo
)

const (
	lowBytes  = 0x0101010101010101
	highBytes = 0x8080808080808080
)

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

// decodeSplitGo fills out from lows and from the ones of unary, starting at bit
// skip (under 8), where the high byte is high. unary must hold enough ones, and padding
// must follow it and lows. out must not be empty, and must have decodeSlack to spare.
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
func decodeBitmapGo(words *[bitmapBytes]byte, at int, first uint64, out []uint16) {
	for n, word := 0, first; ; word = le.Uint64(words[8*(at&(bitmapWords-1)):]) {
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

// probeArray's twin takes at most maxArray values, which padding must follow.
func probeArray(values, docs []uint16, hits []Hit) (found int) {
	for i, rank := 0, 0; i < len(docs) && rank < len(values); {
		doc, value := int(docs[i]), int(values[rank])
		hits[found] = Hit(i<<16 | rank)
		nextDoc, nextValue := less(doc, value+1), less(value, doc+1)
		i, rank, found = i+nextDoc, rank+nextValue, found+nextDoc&nextValue
	}
	return found
}

// probeSplitGo needs padding after the last of lows that starts covers.
func probeSplitGo(lows []byte, starts *[buckets + 1]uint16, docs []uint16, hits []Hit) (found int) {
	// Bounds checks would be a third of the loop, and this one stands for all of them.
	base := unsafe.Pointer(&lows[:int(starts[buckets])+padding][0])
	eightAt := func(rank int) uint64 { return le.Uint64((*[8]byte)(unsafe.Add(base, rank))[:]) }
	thick := starts[buckets] > 5*buckets // so a bucket often has over 8, and a branch would mispredict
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
func probeBitmapGo(words *[bitmapBytes]byte, docs []uint16, hits []Hit) (found int) {
	for i, doc := range docs {
		hits[found] = Hit(i<<16) | Hit(doc)
		found += int(le.Uint32(words[doc/32*4:]) >> (doc % 32) & 1)
	}
	return found
}

// rankBitmapGo turns the documents that probeBitmap wrote into ranks.
func rankBitmapGo(words *[bitmapBytes]byte, ranks *[bitmapWords]uint16, hits []Hit) {
	for i, hit := range hits {
		doc := uint16(hit)
		below := le.Uint64(words[doc/64*8:]) & (1<<(doc%64) - 1)
		hits[i] = hit&^0xffff | Hit(ranks[doc/64]+uint16(bits.OnesCount64(below)))
	}
}

// andBitmapsGo writes a AND b, or a AND NOT b if flip is all ones, and counts the ones.
func andBitmapsGo(a, b, out *[bitmapBytes]byte, flip uint64) (n int) {
	for i := 0; i < bitmapBytes; i += 8 {
		word := le.Uint64(a[i:]) & (le.Uint64(b[i:]) ^ flip)
		le.PutUint64(out[i:], word)
		n += bits.OnesCount64(word)
	}
	return n
}

// orBitmapsGo writes a OR b, and counts the ones.
func orBitmapsGo(a, b, out *[bitmapBytes]byte) (n int) {
	for i := 0; i < bitmapBytes; i += 8 {
		word := le.Uint64(a[i:]) | le.Uint64(b[i:])
		le.PutUint64(out[i:], word)
		n += bits.OnesCount64(word)
	}
	return n
}

var bitAt = [8]byte{1, 2, 4, 8, 16, 32, 64, 128}

// setBits sets the bit of each document. It takes their quarters in turn and writes single
// bytes, so that a write seldom has to wait for the one before.
func setBits(words *[bitmapBytes]byte, docs []uint16) {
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

// scoreGo replaces the rank of each document, which must be within extras, by its score.
func scoreGo[E byte | uint32](s Scorer, docs []uint16, values []uint32, extras []E) {
	weight, scale, norms, values := s.Weight, s.Scale, s.Norms, values[:len(docs)]
	for i, doc := range docs {
		values[i] = math.Float32bits(scale.score(weight, uint32(extras[uint16(values[i])])+1, norms[doc]))
	}
}

// addScoresGo adds each hit's score to its document's. Hits must be within the slices.
func addScoresGo[E byte | uint32](s Scorer, docs []uint16, scores []uint32, extras []E, hits []Hit) {
	weight, scale, norms, scores := s.Weight, s.Scale, s.Norms, scores[:len(docs)]
	for _, hit := range hits {
		i := hit >> 16
		own := scale.score(weight, uint32(extras[uint16(hit)])+1, norms[docs[i]])
		scores[i] = math.Float32bits(math.Float32frombits(scores[i]) + own)
	}
}

// atLeastGo moves to the front those of the first n documents whose values, which are
// below 2^31, reach least, and returns how many.
func atLeastGo(docs *[batchRoom]uint16, values *[batchRoom]uint32, n int, least uint32) (kept int) {
	for i, value := range values[:n] {
		docs[kept&batchMask], values[kept&batchMask] = docs[i&batchMask], value
		kept += int((least - 1 - value) >> 31)
	}
	return kept
}

// countUpGo numbers values from first. They must have 8 to spare.
func countUpGo(values []uint32, first uint32) {
	for i := 0; i < len(values); i += 4 {
		four := (*[4]uint32)(values[i : i+4])
		four[0], four[1], four[2], four[3] = first, first+1, first+2, first+3
		first += 4
	}
}

// The kernels below read the gaps of places from data, in which they must lie with
// padding after them. step is the least distance between two positions. Their twins
// take gaps of at most maxKernelWidth bits.

// expandGo writes a Spot for every position of places, numbering them from first.
// out must have room for them and for 8 more.
func expandGo(data []byte, places []place, first int, step uint32, out []Spot) {
	n := 0
	for i, p := range places {
		owner := Spot(first+i) << 32
		out[n] = owner | Spot(p.position)
		for n++; p.left > 0; n++ {
			p.advance(data, step)
			out[n] = owner | Spot(p.position)
		}
	}
}

// matchGo copies to out the spots whose owner, an index in places, has a position from
// shift to shift + reach further on, and returns how many. Spots must ascend. out may be
// spots, or start before it. The places are used up.
func matchGo(data []byte, places []place, spots, out []Spot, shift int, reach, step uint32) (kept int) {
	for _, spot := range spots {
		p, least := &places[spot>>32], int64(uint32(spot))+int64(shift)
		for p.left > 0 && int64(p.position) < least {
			p.advance(data, step)
		}
		out[kept] = spot
		kept += int((uint64(p.position-uint32(least)) - uint64(reach) - 1) >> 63)
	}
	return kept
}
