package tokenize

import "math/bits"

// nextRuns finds the runs of ASCII letters, digits and non-ASCII bytes in text from at, 64 bytes at
// a time, and returns where it stopped. Nearly every run is one word of the simple tokenizer.
func nextRuns(bounds []int, text string, at int) ([]int, int) {
	bounds = bounds[:cap(bounds)]
	n, inRun := 0, uint64(0)
	for ; at < len(text) && n+65 <= len(bounds); at += 64 {
		lanes := runBits(text, at)
		for edges := lanes ^ (lanes<<1 | inRun); edges != 0; edges &= edges - 1 {
			bounds[n] = at + bits.TrailingZeros64(edges)
			n++
		}
		inRun = lanes >> 63
	}
	switch {
	case inRun == 0:
		return bounds[:n], at
	case at < len(text):
		return bounds[:n-1], bounds[n-1] // the next batch takes the unfinished run
	default:
		return append(bounds[:n], len(text)), at
	}
}

// runBits returns a bit for each of the 64 bytes of text from at that belongs to a run.
func runBits(text string, at int) (lanes uint64) {
	if len(text) < 64 {
		for ; at+8 <= len(text); at += 8 {
			lanes |= runLanes(load64(text[at:])) << at
		}
		return lanes | runLanes(loadShort(text[at:]))<<at
	}
	from := min(at, len(text)-64) // the last block overlaps the one before
	b := text[from : from+64]
	lanes = runLanes(load64(b[:8])) | runLanes(load64(b[8:16]))<<8 |
		runLanes(load64(b[16:24]))<<16 | runLanes(load64(b[24:32]))<<24 |
		runLanes(load64(b[32:40]))<<32 | runLanes(load64(b[40:48]))<<40 |
		runLanes(load64(b[48:56]))<<48 | runLanes(load64(b[56:]))<<56
	return lanes >> (at - from)
}
