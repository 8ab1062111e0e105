package jieba

import (
	_ "embed"
	"math"
	"sync"
	"unicode/utf8"

	"github.com/klauspost/compress/zstd"
)

//go:embed dictionary.txt.zst
var packedWords []byte // README.md gives their format and source

const (
	firstCharacters = 11_772  // that start a built-in word
	topFrequency    = 883_634 // of a built-in word
)

// builtInWords are jieba's own words, in groups by first character. A group's trie is built when it
// is first asked for, so that a query pays for a few of them only.
type builtInWords struct {
	groupOf  [0xA000]uint16 // by character; group 0 is empty
	groups   []group
	weightOf []uint16 // by frequency: an index in weights
	weights  []float64
	total    float64
}

type group struct {
	build sync.Once
	trie  trie
	lines []byte
}

var builtIn = sync.OnceValue(func() *builtInWords {
	b := &builtInWords{groups: make([]group, 1, 1+firstCharacters), weightOf: make([]uint16, 1+topFrequency), weights: []float64{0}}
	var fromGroup []byte
	for text := unpack(packedWords); len(text) > 0; {
		shared, ending, frequency, rest := cutLine(text)
		if shared == 0 {
			first, _ := utf8.DecodeRune(ending)
			b.groupOf[first], b.groups, fromGroup = uint16(len(b.groups)), append(b.groups, group{}), text
		}
		if b.weightOf[frequency] == 0 {
			b.weightOf[frequency], b.weights = uint16(len(b.weights)), append(b.weights, math.Log(float64(frequency)))
		}
		b.groups[len(b.groups)-1].lines = fromGroup[:len(fromGroup)-len(rest)]
		b.total += float64(frequency)
		text = rest
	}
	return b
})

// trie returns the words that start with a character.
func (b *builtInWords) trie(first rune) *trie {
	if int(first) >= len(b.groupOf) {
		return &b.groups[0].trie
	}
	g := &b.groups[b.groupOf[first]]
	g.build.Do(func() {
		if g.lines != nil {
			g.trie = b.readTrie(g.lines)
		}
	})
	return &g.trie
}

func (b *builtInWords) readTrie(lines []byte) trie {
	nodes := 0
	for rest := lines; len(rest) > 0; {
		var ending []byte
		_, ending, _, rest = cutLine(rest)
		nodes += utf8.RuneCount(ending)
	}
	t := newTrie(nodes)
	var path []uint64 // the nodes of the last word
	for len(lines) > 0 {
		shared, ending, frequency, rest := cutLine(lines)
		path, lines = path[:shared], rest
		for _, r := range string(ending) {
			node := uint64(root)
			if len(path) > 0 {
				node = t.extend(path[len(path)-1], r)
			}
			path = append(path, node)
		}
		*t.edge(path[len(path)-1]) |= edge(b.weightOf[frequency])
	}
	return t
}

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

// cutLine reads one word: how many characters it shares with the one before, its other characters,
// and its frequency.
func cutLine(text []byte) (shared int, ending []byte, frequency int, rest []byte) {
	shared, text = cutNumber(text)
	size := 1
	for text[size] != ' ' {
		size++
	}
	frequency, rest = cutNumber(text[size+1:])
	return shared, text[:size], frequency, rest
}

// cutNumber reads a decimal number and the separator after it.
func cutNumber(text []byte) (n int, rest []byte) {
	for ; text[0] >= '0'; text = text[1:] {
		n = 10*n + int(text[0]-'0')
	}
	return n, text[1:]
}
