package fst

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Characters of every length, some of which share their first or last bytes.
var alphabets = [][]string{
	{"a", "b"},
	{"a", "b", "c", "\x00", "*", "?", `\`},
	{"a", "é", "è", "ĩ", "湖", "湘", "珖", "\uFFFD"},
	{"😀", "😁", "🌀", "湖", "z"},
}

// A matcher is an automaton beside a naive way to do its job.
type matcher struct {
	name      string
	automaton *Automaton
	match     func(word string) (edits int, ok bool)
}

func alignmentDistance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
			if a[i-1] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-1][j-1])
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}

func fuzzyMatcher(text string, edits, prefixLength int) matcher {
	chars := []rune(text)
	n := min(prefixLength, len(chars))
	return matcher{fmt.Sprintf("Fuzzy(%q, %d, %d)", text, edits, prefixLength), Fuzzy(text, edits, prefixLength), func(word string) (int, bool) {
		rest, ok := strings.CutPrefix(word, string(chars[:n]))
		if distance := alignmentDistance(chars[n:], []rune(rest)); ok && distance <= edits {
			return distance, true
		}
		return 0, false
	}}
}

func randomMatcher(rng *rand.Rand, alphabet []string, maxLength int) matcher {
	text := randomWord(rng, alphabet[:1+rng.IntN(len(alphabet))], maxLength)
	switch rng.IntN(5) {
	case 0:
		text = randomWord(rng, alphabet, 3)
		return matcher{fmt.Sprintf("Prefix(%q)", text), Prefix(text), func(word string) (int, bool) { return 0, strings.HasPrefix(word, text) }}
	case 1, 2:
		return fuzzyMatcher(text, rng.IntN(maxEdits+1), max(rng.IntN(8)-4, 0))
	}
	var pattern, expression string
	for _, r := range text {
		switch choice := rng.IntN(8); {
		case choice < 2:
			pattern, expression = pattern+"*", expression+".*"
		case choice < 4:
			pattern, expression = pattern+"?", expression+"."
		case choice == 4 || strings.ContainsRune(`*?\`, r):
			pattern += `\`
			fallthrough
		default:
			pattern, expression = pattern+string(r), expression+regexp.QuoteMeta(string(r))
		}
	}
	re := regexp.MustCompile("^" + expression + "$")
	return matcher{fmt.Sprintf("Wildcard(%q)", pattern), must(Wildcard(pattern)), func(word string) (int, bool) { return 0, re.MatchString(word) }}
}

func (m matcher) filter(entries []entry) (accepted []entry) {
	for _, e := range entries {
		word, _, _ := strings.Cut(e.key, "\xff")
		if edits, ok := m.match(word); ok {
			accepted = append(accepted, entry{e.key, e.value, edits})
		}
	}
	return accepted
}

func randomKeys(rng *rand.Rand, alphabet []string, n, maxLength int) []entry {
	return randomEntries(rng, n, func() string {
		if rng.IntN(4) == 0 {
			return randomWord(rng, alphabet, maxLength) + "\xff" + randomWord(rng, []string{"a", "\x80", "\xff"}, 3)
		}
		return randomWord(rng, alphabet, maxLength)
	})
}

func TestAutomataAgreeWithNaiveMatchers(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	matches := 0
	for round := range 48 {
		alphabet, maxLength := alphabets[round%len(alphabets)], 3+round/4
		entries := randomKeys(rng, alphabet, 400, maxLength)
		m := must(Load(encode(t, NewBuilder(), entries)))
		listing := m.List(1 << 20)
		for i := range 40 {
			matcher := randomMatcher(rng, alphabet, maxLength)
			if i%4 == 0 {
				matcher.automaton.limit = 0 // forget states in the middle of walks
			}
			want := matcher.filter(entries)
			var walked, matched []entry
			err := m.Walk(matcher.automaton, func(key []byte, value uint64, edits int) bool {
				matcher.automaton.Match(entries[rng.IntN(len(entries))].key) // must not disturb the walk
				walked = append(walked, entry{string(key), value, edits})
				return true
			})
			for _, e := range entries {
				if edits, ok := matcher.automaton.Match(e.key); ok {
					matched = append(matched, entry{e.key, e.value, edits})
				}
			}
			if err != nil || !slices.Equal(walked, want) || !slices.Equal(matched, want) {
				t.Fatalf("%s: error %v\nWalk  %v\nMatch %v\nwant  %v", matcher.name, err, walked, matched, want)
			}
			if swept := sweep(listing, matcher.automaton); !slices.EqualFunc(swept, want, sameKeyAndValue) {
				t.Fatalf("%s:\nSweep %v\nwant  %v", matcher.name, swept, want)
			}
			matches += len(want)
		}
	}
	if matches < 10000 {
		t.Errorf("only %d matches were compared", matches)
	}
}

func TestFuzzyFollowsEditsOfLongWords(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for round := range 200 {
		alphabet := alphabets[round%len(alphabets)]
		text := randomWord(rng, alphabet, 80) + "end"
		m := fuzzyMatcher(text, 1+round/4%2, round%3)
		for range 20 {
			word := []rune(text)
			for range rng.IntN(4) {
				if i := rng.IntN(len(word) + 1); i+1 < len(word) && rng.IntN(3) == 0 {
					word[i], word[i+1] = word[i+1], word[i]
				} else {
					word = slices.Replace(word, i, min(i+rng.IntN(2), len(word)), []rune(randomWord(rng, alphabet, 1))...)
				}
			}
			want, wantOK := m.match(string(word))
			if got, ok := m.automaton.Match(string(word)); got != want || ok != wantOK {
				t.Fatalf("%s: Match(%q) = %d, %v; want %d, %v", m.name, string(word), got, ok, want, wantOK)
			}
		}
	}
}

func TestWildcardWithExponentiallyManyStatesKeepsToItsMemory(t *testing.T) {
	const gap = 40
	rng := rand.New(rand.NewPCG(5, 5))
	entries := randomEntries(rng, 2000, func() string { return randomWord(rng, alphabets[0], 200) })
	m := matcher{automaton: must(Wildcard("*a" + strings.Repeat("?", gap))), match: func(word string) (int, bool) {
		return 0, len(word) > gap && word[len(word)-gap-1] == 'a'
	}}
	got := must(walk(must(Load(encode(t, NewBuilder(), entries))), m.automaton))
	if want := m.filter(entries); !slices.Equal(got, want) {
		t.Errorf("%d matches, want %d", len(got), len(want))
	}
	if held := 4 * cap(m.automaton.table); held > maxMemory || m.automaton.limit != maxMemory {
		t.Errorf("the table takes %d bytes, and the limit is %d", held, m.automaton.limit)
	}
}

func TestPatternMayNameEveryByteOfUTF8(t *testing.T) {
	var chars []rune
	for r := rune(0); r < 0x110000; r += 1 + r/0x800*7 {
		chars = append(chars, r)
	}
	a := Fuzzy(string(chars), 1, 0)
	chars[100], chars[101] = chars[101], chars[100]
	if edits, ok := a.Match(string(chars)); !ok || edits != 1 {
		t.Errorf("Match = %d, %v", edits, ok)
	}
}

func TestWildcardRefusesADanglingEscape(t *testing.T) {
	if _, err := Wildcard(`a\\\`); err == nil {
		t.Error("no error")
	}
}
