package postings

import "math"

// A record notes, for each of guessRanks that its list reaches, a saturation that
// the posting of that rank has at least. A search for the top k starts from such a
// score in place of zero.
var guessRanks = [...]int{10, 32, 100, 316, 1000, 3162, 10_000, 31_623, 100_000}

// guessUnit is the saturation that a stored 1 stands for.
const guessUnit = 1.0 / (1 << 16)

func guessCount(docs int) (n int) {
	for n < len(guessRanks) && guessRanks[n] <= docs {
		n++
	}
	return n
}

// A histogram counts a list's postings by the square of their saturation, which spends
// its levels where the best postings are.
type histogram [levels + 1]uint32

const levels = 511

func (h *histogram) add(saturation float32) {
	h[uint(int32(float32(saturation*saturation)*levels))%(levels+1)]++
}

// appendGuesses appends the guesses of a list of docs postings, and empties h.
func (h *histogram) appendGuesses(dst []byte, docs int) []byte {
	level, seen := len(h), 0
	for _, rank := range guessRanks[:guessCount(docs)] {
		for seen < rank && level > 0 {
			level--
			seen += int(h[level])
		}
		dst = le.AppendUint16(dst, uint16(math.Sqrt(float64(level)/levels)*0xffff))
	}
	*h = histogram{}
	return dst
}

// Guess returns a saturation that at least rank postings reach under the archive's
// own statistics, or 0.
func (l *List) Guess(rank int) float32 {
	if at := 2 * guessCount(rank-1); at < len(l.guesses) {
		return float32(le.Uint16(l.guesses[at:])) * guessUnit
	}
	return 0
}
