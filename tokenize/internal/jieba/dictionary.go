package jieba

import (
	_ "embed"
	"math"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"
)

//go:embed dictionary.txt.zst
var packedDictionary []byte // README.md gives its format and source

// builtInNodes is the number of distinct prefixes of the built-in words.
const builtInNodes = 498_113

// A Dictionary gives the frequencies of words. It is safe for concurrent use.
type Dictionary struct {
	builtIn  *trie
	user     *trie // overrides builtIn; nil if there are no user words
	total    float64
	logTotal float64
}

var builtIn = sync.OnceValue(func() Dictionary {
	d := Dictionary{builtIn: newTrie(builtInNodes)}
	weights := map[int]edge{}
	path := []uint64{root}
	for text := unpack(packedDictionary); len(text) > 0; {
		var shared, frequency int
		shared, text = cutNumber(text)
		for path = path[:shared+1]; text[0] != ' '; {
			r, size := utf8.DecodeRune(text)
			path, text = append(path, d.builtIn.extend(path[len(path)-1], r)), text[size:]
		}
		frequency, text = cutNumber(text[1:])
		weight := weights[frequency]
		if weight == 0 {
			weight = d.builtIn.addWeight(float64(frequency))
			weights[frequency] = weight
		}
		d.builtIn.edges[path[len(path)-1]] |= weight
		d.total += float64(frequency)
	}
	d.logTotal = math.Log(d.total)
	return d
})

func unpack(packed []byte) []byte {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err == nil {
		defer decoder.Close()
		packed, err = decoder.DecodeAll(packed, nil)
	}
	if err != nil {
		panic("jieba: the embedded dictionary is damaged: " + err.Error())
	}
	return packed
}

// cutNumber reads a decimal number and the separator after it.
func cutNumber(text []byte) (n int, rest []byte) {
	for ; text[0] >= '0'; text = text[1:] {
		n = 10*n + int(text[0]-'0')
	}
	return n, text[1:]
}

// NewDictionary returns the built-in dictionary with words, which come from ParseWords, added.
// The built-in part is loaded once and shared.
func NewDictionary(words []Word) *Dictionary {
	d := builtIn()
	if len(words) == 0 {
		return &d
	}
	nodes := 0
	for _, word := range words {
		nodes += utf8.RuneCountInString(word.Text)
	}
	d.user = newTrie(nodes)
	for _, word := range words {
		if word.Frequency != 0 {
			d.add(word.Text, float64(word.Frequency))
		}
	}
	// Shortest first, so that a word also beats the user's words inside it.
	cutter := Cutter{Dictionary: &d}
	for _, word := range words {
		if word.Frequency == 0 {
			d.add(word.Text, math.Floor(math.Exp(cutter.route(word.Text)+d.logTotal))+2)
		}
	}
	return &d
}

func (d *Dictionary) add(word string, frequency float64) {
	if weight, known := d.weight(word); known {
		d.total -= math.Round(math.Exp(weight))
	}
	node := uint64(root)
	for _, r := range word {
		node = d.user.extend(node, r)
	}
	d.user.edges[node] |= d.user.addWeight(frequency)
	d.total += frequency
	d.logTotal = math.Log(d.total)
}

// prefixes returns the words that start text, shortest first, in the memory of matches.
func (d *Dictionary) prefixes(matches []match, text string) []match {
	if d.user == nil {
		return d.builtIn.prefixes(matches[:0], text)
	}
	matches = d.builtIn.prefixes(d.user.prefixes(matches[:0], text), text)
	slices.SortStableFunc(matches, func(a, b match) int { return a.size - b.size })
	return slices.CompactFunc(matches, func(a, b match) bool { return a.size == b.size })
}

func (d *Dictionary) weight(word string) (weight float64, known bool) {
	var room [4]match
	matches := d.prefixes(room[:], word)
	if last := len(matches) - 1; last >= 0 && matches[last].size == len(word) {
		return matches[last].weight, true
	}
	return 0, false
}

func (d *Dictionary) has(word string) bool {
	_, known := d.weight(word)
	return known
}
