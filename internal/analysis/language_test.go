package analysis

import (
	"math/rand/v2"
	"testing"

	porter2 "github.com/blevesearch/snowballstem/english"
)

func TestEnglishShortcutEqualsTheStemmer(t *testing.T) {
	const letters = "abcdefghijklmnopqrstuvwxyzaeiouyY'1"
	r, stem := rand.New(rand.NewPCG(3, 3)), snowball(porter2.Stem)
	for range 100_000 {
		word := make([]byte, r.IntN(9))
		for i := range word {
			word[i] = letters[r.IntN(len(letters))]
		}
		if got, want := englishStem(string(word)), stem(string(word)); got != want {
			t.Fatalf("%q: got %q, want %q", word, got, want)
		}
	}
}

func TestNoStemmerFailsOnOddWords(t *testing.T) {
	for i, l := range languages {
		r := rand.New(rand.NewPCG(4, uint64(i)))
		a := analyzerFor(t, "tokenizer=whitespace lower-case=false language="+l.name)
		checkScanEqualsTokens(t, a, []string{randomText(r), randomText(r), randomText(r), randomText(r)})
	}
}
