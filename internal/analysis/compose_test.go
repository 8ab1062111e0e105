package analysis

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

func TestComposeIsNFC(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		text := randomText(r)
		got, _ := compose(text)
		if want := norm.NFC.String(string([]rune(text))); got != want {
			t.Fatalf("%+q:\n got %+q\nwant %+q", text, got, want)
		}
	}
}

func TestOffsetsCoverTheWordInTheCallersText(t *testing.T) {
	a, r := analyzerFor(t, plain+"lower-case=false"), rand.New(rand.NewPCG(2, 2))
	for range 300 {
		text := randomText(r)
		for _, token := range tokensOf(a, text) {
			if source, _ := compose(text[token.Start:token.End]); !strings.Contains(source, token.Term) {
				t.Fatalf("%+q: %+q is not in %+q", text, token.Term, source)
			}
		}
	}
}

func TestShortcutsHoldForEveryCharacter(t *testing.T) {
	for r := range rune(unicode.MaxRune + 1) {
		s := string(r)
		if isSettled(r) && (!norm.NFC.IsNormalString(s) || !norm.NFC.PropertiesString(s).BoundaryBefore()) {
			t.Errorf("%U is not settled", r)
		}
		if isPlain(s) && foldToASCII(toLower(s)) != s {
			t.Errorf("%U is not plain", r)
		}
	}
}
