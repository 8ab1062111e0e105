package jieba

import (
	"math"
	"slices"
	"unicode/utf8"
)

// A Dictionary gives the frequencies of words. It is safe for concurrent use.
type Dictionary struct {
	builtIn  *builtInWords
	user     map[rune]*trie // by first character; overrides builtIn
	weights  []float64      // the logarithms of frequencies; index 0 stands for a frequency of 1
	total    float64
	logTotal float64
}

// NewDictionary returns the built-in dictionary with words, which come from ParseWords, added.
// The built-in part is loaded once and shared.
func NewDictionary(words []Word) *Dictionary {
	b := builtIn()
	d := &Dictionary{builtIn: b, user: emptyTries(words), weights: slices.Clip(b.weights), total: b.total, logTotal: math.Log(b.total)}
	for _, word := range words {
		if word.Frequency != 0 {
			d.add(word.Text, float64(word.Frequency))
		}
	}
	// Shortest first, so that a word also beats the user's words inside it.
	cutter := Cutter{Dictionary: d}
	for _, word := range words {
		if word.Frequency == 0 {
			d.add(word.Text, math.Floor(math.Exp(cutter.route(word.Text)+d.logTotal))+2)
		}
	}
	return d
}

// emptyTries returns tries with room for words.
func emptyTries(words []Word) map[rune]*trie {
	nodes := map[rune]int{}
	for _, word := range words {
		first, _ := decode(word.Text)
		nodes[first] += utf8.RuneCountInString(word.Text)
	}
	tries := make(map[rune]*trie, len(nodes))
	for first, n := range nodes {
		tries[first] = new(newTrie(n))
	}
	return tries
}

func (d *Dictionary) add(word string, frequency float64) {
	if weight := d.weight(word); weight != 0 {
		d.total -= math.Round(math.Exp(d.weights[weight]))
	}
	first, size := decode(word)
	t, node := d.user[first], uint64(root)
	for _, r := range word[size:] {
		node = t.extend(node, r)
	}
	*t.edge(node) |= edge(len(d.weights))
	d.weights = append(d.weights, math.Log(frequency))
	d.total += frequency
	d.logTotal = math.Log(d.total)
}

// prefixes returns the words that start text, shortest first, in the memory of matches.
func (d *Dictionary) prefixes(matches []match, text string) []match {
	first, size := decode(text)
	if len(d.user) == 0 || d.user[first] == nil {
		return d.builtIn.trie(first).prefixes(matches[:0], text, size)
	}
	matches = d.user[first].prefixes(matches[:0], text, size)
	matches = d.builtIn.trie(first).prefixes(matches, text, size)
	slices.SortStableFunc(matches, func(a, b match) int { return a.size - b.size })
	return slices.CompactFunc(matches, func(a, b match) bool { return a.size == b.size })
}

// weight returns the index of a word's weight, or 0 if it is not a word.
func (d *Dictionary) weight(word string) uint32 {
	var room [4]match
	matches := d.prefixes(room[:], word)
	if last := len(matches) - 1; last >= 0 && matches[last].size == len(word) {
		return matches[last].weight
	}
	return 0
}

func (d *Dictionary) has(word string) bool { return d.weight(word) != 0 }
