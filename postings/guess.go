package postings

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

// A histogram counts a list's postings by saturation.
type histogram struct {
	levels [256]struct {
		count uint32
		// gap is how far the level's lowest saturation is below 1, in guessUnits.
		gap uint32
	}
}

func (h *histogram) add(saturation float32) {
	units := min(uint32(int32(saturation/guessUnit)), 0xffff)
	// Squaring spends the levels on high saturations, where the best postings are.
	level := &h.levels[byte(units*units>>24)]
	level.count++
	level.gap = max(level.gap, 0xffff-units)
}

// appendGuesses appends the guesses of a list of docs postings, and empties h.
func (h *histogram) appendGuesses(dst []byte, docs int) []byte {
	level, seen := len(h.levels), 0
	for _, rank := range guessRanks[:guessCount(docs)] {
		for seen < rank && level > 0 {
			level--
			seen += int(h.levels[level].count)
		}
		guess := uint16(0xffff - h.levels[level].gap)
		if seen < rank { // a list with no norms
			guess = 0
		}
		dst = le.AppendUint16(dst, guess)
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
