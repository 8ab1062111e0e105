//go:build stress

package scale

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"strings"
	"sync"
)

// rows yields ids and texts. A text starts and ends with a space, and has one between its words.
type rows = iter.Seq2[int64, string]

// appendWord spells a number in letters, and ends it with a space.
func appendWord(dst []byte, n uint64) []byte {
	dst = append(dst, "qzxjkvbp"[n%8], "wh"[n/8%2])
	for n /= 16; n > 0; n /= 20 {
		dst = append(dst, "bcdfghjklmpqtvwxzaou"[n%20])
	}
	return append(dst, "ok "...)
}

func word(n uint64) string { return strings.TrimSpace(string(appendWord(nil, n))) }

const commonWords = 1 << 18

// commonRanks are the words of running text, drawn once since that is slow.
var commonRanks = sync.OnceValue(func() *[1 << 20]uint32 {
	zipf, ranks := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 2, commonWords-1), new([1 << 20]uint32)
	for i := range ranks {
		ranks[i] = uint32(zipf.Uint64())
	}
	return ranks
})

// appendProse appends words of which 1 in 64 comes from a vocabulary that grows with row.
func appendProse(dst []byte, random *rand.PCG, row, words int) []byte {
	ranks := commonRanks()
	for range words {
		if x := random.Uint64(); x%64 == 0 {
			dst = appendWord(dst, commonWords+x/64%uint64(2*row+1))
		} else {
			dst = appendWord(dst, uint64(ranks[x>>44]))
		}
	}
	return dst
}

// paragraphs have 340 bytes on average.
func paragraphs(count int) rows {
	return func(yield func(int64, string) bool) {
		random, text := rand.NewPCG(2, 2), []byte{' '}
		for row := range count {
			text = appendProse(text[:1], random, row, 1+int(random.Uint64()%103))
			if !yield(int64(row), string(text)) {
				return
			}
		}
	}
}

// words are rows of one word each, which is the same in every period'th.
func words(count, period int, id func(row int64) int64) rows {
	return func(yield func(int64, string) bool) {
		text := []byte{' '}
		for row := range count {
			if text = appendWord(text[:1], uint64(row%period)); !yield(id(int64(row)), string(text)) {
				return
			}
		}
	}
}

// traceID is different for each number.
func traceID(n int) string { return fmt.Sprintf("%016x", uint64(n)*0x9e3779b97f4a7c15) }

// logLines have three ids each that no other line has.
func logLines(count int) rows {
	return func(yield func(int64, string) bool) {
		for row := range count {
			level := [...]string{"info", "info", "debug", "warn", "info", "debug", "error"}[row%7]
			text := fmt.Sprintf(" %s trace %s span %s request %s took %dms ", level, traceID(3*row), traceID(3*row+1), traceID(3*row+2), row%1000)
			if !yield(int64(row), text) {
				return
			}
		}
	}
}

// texts numbers some rows from 0.
func texts(all ...string) rows {
	return func(yield func(int64, string) bool) {
		for row := 0; row < len(all) && yield(int64(row), all[row]); row++ {
		}
	}
}
