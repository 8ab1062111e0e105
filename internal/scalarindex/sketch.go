package scalarindex

import (
	"math"
	"math/bits"
	"strings"

	"github.com/tarn/tarn/internal/predicate"
)

const spans = 16

// A sketch narrows a search of some rising values, with few misses of the processor's cache.
// It has a mark for each: 32 bits that rise with the value, above 32 that are its owner's.
type sketch struct {
	marks  []uint64
	prefix string // of all the values; a mark comes from the word that follows
	low    bool   // the values differ only in their low words, so a mark comes from that
	high   uint64 // of them all, if so
	base   uint64 // the lowest word
	span   uint64 // from there to the highest
	shift  int    // that makes the span fit a mark
	// posts are the marks at even steps from the first to the last. Between two of them, the
	// values are taken to be evenly spread.
	posts [spans + 1]uint32
}

// newSketch makes room for n marks of values between two.
func newSketch(n int, lowest, highest *predicate.Value) sketch {
	s := sketch{marks: make([]uint64, 0, n), prefix: sharedPrefix(lowest.Text, highest.Text)}
	s.low, s.high = lowest.High == highest.High && lowest.Low != highest.Low, lowest.High
	s.base = s.word(lowest)
	s.span = s.word(highest) - s.base
	s.shift = max(bits.Len64(s.span)-32, 0)
	return s
}

func sharedPrefix(a, b string) string {
	if strings.HasPrefix(b, a) {
		return a
	}
	n := 0
	for n < len(b) && a[n] == b[n] {
		n++
	}
	return a[:n]
}

// word never falls as the value rises.
func (s *sketch) word(v *predicate.Value) uint64 {
	var above bool
	switch {
	case s.low && v.High == s.high:
		return v.Low
	case s.low:
		above = v.High > s.high
	case s.prefix == "":
		return v.High
	case strings.HasPrefix(v.Text, s.prefix):
		return predicate.FirstWord(v.Text[len(s.prefix):])
	default:
		above = v.Text > s.prefix
	}
	if above {
		return math.MaxUint64
	}
	return 0
}

func (s *sketch) mark(v *predicate.Value) uint64 {
	return min(max(s.word(v), s.base)-s.base, s.span) >> s.shift
}

func (s *sketch) add(v *predicate.Value, own uint32) {
	s.marks = append(s.marks, s.mark(v)<<32|uint64(own))
}

// finish follows the last add.
func (s *sketch) finish() {
	for i := range s.posts {
		s.posts[i] = uint32(s.marks[s.place(i)] >> 32)
	}
}

func (s *sketch) place(post int) int { return post * (len(s.marks) - 1) / spans }

// guess returns the likely place of a mark.
func (s *sketch) guess(mark uint64) int {
	post := 0
	for step := spans / 2; step > 0; step /= 2 {
		post += step & int((int64(s.posts[(post+step)%spans])-int64(mark))>>63) // with no branch to mispredict
	}
	low, high, from := uint64(s.posts[post]), uint64(s.posts[post+1]), s.place(post)
	if mark <= low || mark > high {
		return from
	}
	return from + int((mark-low)*uint64(s.place(post+1)-from)/(high-low))
}

// around returns the marks that equal a value's. The values before them are below it, and those
// after them above it.
func (s *sketch) around(mark uint64) (from, to int) {
	from = s.gallop(s.guess(mark), mark)
	if from == len(s.marks) || s.marks[from]>>32 != mark {
		return from, from
	}
	return from, s.gallop(from, mark+1)
}

// gallop returns the place of the first mark that is at least so high, going out from a guess.
func (s *sketch) gallop(guess int, least uint64) int {
	marks := s.marks
	from, to := guess, guess
	for step := 2; from > 0 && marks[from-1]>>32 >= least; step *= 4 {
		from, to = max(from-step, 0), from-1
	}
	for step := 2; to < len(marks) && marks[to]>>32 < least; step *= 4 {
		from, to = to+1, min(to+step, len(marks))
	}
	for from < to {
		if middle := int(uint(from+to) / 2); marks[middle]>>32 < least {
			from = middle + 1
		} else {
			to = middle
		}
	}
	return from
}
