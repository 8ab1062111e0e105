package jieba

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxWords          = 100_000
	maxWordCharacters = 63 // so that a word's size fits in a byte
)

// A Word is a user's addition to the dictionary.
type Word struct {
	Text      string
	Frequency uint32 // 0 means just enough for the word to be cut whole
}

// ParseWords reads entries as jieba's own user dictionaries write them: a word, then optionally a
// frequency, then optionally a tag, which is ignored. Of entries for one word the last counts.
// The result is sorted, shortest first.
func ParseWords(entries []string) ([]Word, error) {
	if len(entries) > maxWords {
		return nil, fmt.Errorf("%d entries are above the limit of %d", len(entries), maxWords)
	}
	words := make([]Word, 0, len(entries))
	for _, entry := range slices.Backward(entries) {
		word, err := parseWord(entry)
		if err != nil {
			return nil, fmt.Errorf("entry %q: %w", entry, err)
		}
		words = append(words, word)
	}
	slices.SortStableFunc(words, func(a, b Word) int {
		return cmp.Or(cmp.Compare(len(a.Text), len(b.Text)), strings.Compare(a.Text, b.Text))
	})
	return slices.CompactFunc(words, func(a, b Word) bool { return a.Text == b.Text }), nil
}

func parseWord(entry string) (Word, error) {
	parts := strings.Fields(entry)
	if n := len(parts); n > 1 && strings.Trim(parts[n-1], "abcdefghijklmnopqrstuvwxyz") == "" {
		parts = parts[:n-1]
	}
	if len(parts) == 0 || len(parts) > 2 {
		return Word{}, fmt.Errorf("want a word and perhaps a frequency, not %d parts", len(parts))
	}
	word := Word{Text: parts[0]}
	if utf8.RuneCountInString(word.Text) > maxWordCharacters {
		return Word{}, fmt.Errorf("a word has at most %d characters", maxWordCharacters)
	}
	for _, r := range word.Text {
		if !inBlock(r) {
			return Word{}, fmt.Errorf("jieba always cuts at %q", r)
		}
	}
	if len(parts) == 2 {
		frequency, err := strconv.ParseUint(parts[1], 10, 32)
		if err != nil || frequency == 0 {
			return Word{}, fmt.Errorf("the frequency %q is not a whole number from 1 to 2^32 - 1", parts[1])
		}
		word.Frequency = uint32(frequency)
	}
	return word, nil
}

// FormatWords writes words as entries for ParseWords, separated by semicolons.
func FormatWords(words []Word) string {
	entries := make([]string, len(words))
	for i, word := range words {
		if entries[i] = word.Text; word.Frequency != 0 {
			entries[i] += " " + strconv.FormatUint(uint64(word.Frequency), 10)
		}
	}
	return strings.Join(entries, ";")
}
