//go:build peers

package reference

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"golang.org/x/text/unicode/norm"

	"github.com/tarn/tarn/tokenize"
)

// keepAll has the analyzers drop no word.
const keepAll = "remove-stop-words=false max-token-length=60000 "

// compareTerms checks that the native engine holds, for each text, the very terms that Tarn makes of
// it, in their order. It asks for them as a phrase.
func compareTerms(t *testing.T, options string, texts []string) {
	t.Helper()
	options = keepAll + options
	analyzer, total := analyzerFor(t, options), 0
	r := request{Options: optionMap(options), Rows: textRows(texts), Verbatim: true}
	var asked []string
	for i, text := range texts {
		var terms []string
		for _, token := range analyzer.Tokens(nil, text) {
			terms = append(terms, token.Term)
		}
		if len(terms) > 0 {
			phrase := object{"match_phrase": object{"query": strings.Join(terms, " ")}}
			r.Searches = append(r.Searches, newSearch(t, phrase, 1, roaring64.BitmapOf(uint64(i))))
			asked, total = append(asked, text), total+len(terms)
		}
	}
	differing := 0
	for i, a := range askNative(t, r) {
		if len(a.IDs) == 0 {
			if differing++; differing <= 5 {
				t.Errorf("the native engine's terms for %.600q\nare not %.600s", asked[i], r.Searches[i].Query)
			}
		}
	}
	t.Logf("%d terms in %d rows, of which %d differ", total, len(asked), differing)
	if total == 0 {
		t.Error("nothing was compared")
	}
}

func TestStemsOfWordLists(t *testing.T) {
	for _, language := range languages {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			options := "tokenizer=whitespace language=" + language
			analyzer := analyzerFor(t, keepAll+options)
			// A phrase cannot name the empty stem, so TestSearchesInEveryLanguage takes those words.
			words := slices.DeleteFunc(wordList(t, language, 100_000), func(word string) bool { return isAllSuffix(analyzer, word) })
			compareTerms(t, options+" ascii-folding=false", joinEvery(words, 20))
			compareTerms(t, options, joinEvery(words, 20))
		})
	}
}

func isAllSuffix(a *tokenize.Analyzer, word string) bool {
	return slices.ContainsFunc(a.Tokens(nil, word), func(t tokenize.Token) bool { return t.Term == "∅" })
}

func TestTermsOfProse(t *testing.T) {
	for _, language := range []string{"english", "french", "german", "russian"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			texts := thin(prose(t, language), 3000)
			compareTerms(t, "language="+language, texts)
			compareTerms(t, "tokenizer=whitespace lower-case=false language="+language, texts)
		})
	}
}

func TestChineseWords(t *testing.T) {
	// A phrase cannot name a term that is ASCII white space.
	spaces := strings.NewReplacer(" ", "\u3000", "\t", "\u3000", "\n", "\u3000", "\f", "\u3000", "\r", "\u3000")
	var sentences []string
	for _, text := range prose(t, "chinese") {
		for line := range strings.Lines(text) {
			if strings.ContainsFunc(line, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
				sentences = append(sentences, spaces.Replace(strings.TrimSpace(line)))
			}
		}
	}
	slices.Sort(sentences)
	sentences = slices.Compact(sentences)
	for _, mode := range []string{"true", "false"} {
		t.Run("search-mode="+mode, func(t *testing.T) {
			t.Parallel()
			compareTerms(t, "tokenizer=jieba jieba.search-mode="+mode, sentences)
		})
	}
}

func TestEveryCharacter(t *testing.T) {
	var words []string
	for r := rune(' ' + 1); r < 0x40000; r++ {
		// Tarn differs by design on the final sigma, and on text that is not in NFC.
		if word := fmt.Sprintf("%d%c%[1]d", r, r); r != 'ς' && norm.NFC.IsNormalString(word) {
			words = append(words, word)
		}
	}
	rows := joinEvery(words, 32)
	for _, options := range []string{"ascii-folding=false", "tokenizer=whitespace lower-case=false"} {
		t.Run(options, func(t *testing.T) {
			t.Parallel()
			compareTerms(t, "stem=false "+options, rows)
		})
	}
}
