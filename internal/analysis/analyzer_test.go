package analysis

import (
	"slices"
	"strings"
	"testing"
)

// plain turns off every filter that changes or drops a word but lower-casing.
const plain = "stem=false remove-stop-words=false ascii-folding=false "

// analyzerFor reads options written as key=value, separated by spaces.
func analyzerFor(t testing.TB, spec string) *Analyzer {
	t.Helper()
	options := map[string]string{}
	for option := range strings.FieldsSeq(spec) {
		key, value, _ := strings.Cut(option, "=")
		options[key] = value
	}
	a, err := New(options, nil)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

type token struct {
	Word
	Position, Start, End int
}

func tokensOf(a *Analyzer, text string) (tokens []token) {
	a.Each(text, func(w Word, position, start, end int) bool {
		tokens = append(tokens, token{w, position, start, end})
		return true
	})
	return tokens
}

func TestKeepsCountedKnowsWhenADroppedTokenCounts(t *testing.T) {
	const text = "The willing, this being nothing: eine einer"
	for spec, want := range map[string]bool{
		"": true, "tokenizer=ngram": true, "language=de stem=false": true,
		"stop-words=nothing": false, "language=de": false, "tokenizer=jieba": false,
	} {
		a := analyzerFor(t, spec)
		lost := slices.ContainsFunc(tokensOf(a, text), func(k token) bool { return k.Counted && k.Dropped != Kept })
		if got := a.KeepsCounted(); got != want || got && lost {
			t.Errorf("%q: KeepsCounted is %t, and a counted token was dropped: %t", spec, got, lost)
		}
	}
}
