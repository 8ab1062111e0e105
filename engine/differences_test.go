package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/oracle"
	"github.com/tarn/tarn/query"
)

// These are the cases in which Tarn differs from Paimon's native engine; docs/queries.md
// lists them. Bad input and damage have tests of their own.

func TestPhraseInNestedShouldIsExact(t *testing.T) {
	rows := slices.Concat([]string{"x y", "y"}, slices.Repeat([]string{"q"}, 5000), []string{"p q", "x y", "x p", "p q"}, slices.Repeat([]string{"y"}, 9))
	table(nil, rows...).expect(t, finds{`+x +("p q" y)`: {0, 5003}, `+x +((p AND q) y)`: {0, 5003}})
}

func TestTiesStayInOrderInALargeArchive(t *testing.T) {
	t.Parallel()
	w := must(engine.NewWriter(engine.WriterOptions{}))
	for range 200_000 {
		check(w.Append("x"))
	}
	check(w.Append("x x"))
	hits := must(open(written(w)).Search(t.Context(), query.AnyWord("", "x"), engine.SearchOptions{Limit: 4}))
	if got := idsOf(hits); !slices.Equal(got, []int64{200_000, 0, 1, 2}) {
		t.Errorf("got %v", hits)
	}
}

func TestLowerIDWinsATieWhateverTheOrderAdded(t *testing.T) {
	x := []oracle.Value{{Field: "text", Text: "x"}}
	newCorpus(nil, []oracle.Row{{ID: 9, Values: x}, {ID: 2, Values: x}, {ID: 5, Values: x}}).expect(t, finds{"x": {2, 5, 9}})
}

func TestFuzzyPrefersNearThenFrequentTerms(t *testing.T) {
	table(nil, "bake", "cake", "make", "make", "take").expect(t, finds{
		`{"match":{"query":"take","fuzziness":1}}`:                    {4, 0, 1, 2, 3},
		`{"match":{"query":"take","fuzziness":1,"max_expansions":1}}`: {4},
		`{"match":{"query":"take","fuzziness":1,"max_expansions":2}}`: {4, 2, 3},
		`{"match":{"query":"take","fuzziness":1,"max_expansions":3}}`: {4, 0, 2, 3},
	})
}

func TestStopWordsAreJudgedAsWritten(t *testing.T) {
	table(nil, "willing", "being", "will be").expect(t, finds{"willing": {0}, "being": {1}, "will": {}})
	table(options{"language": "german"}, "keine anderen Berge").expect(t, finds{"keine anderen": {}, "Berg": {0}})
}

func TestGramsAndRawValuesAreKeptWhole(t *testing.T) {
	long := strings.Repeat("x", 100)
	table(options{"tokenizer": "ngram"}, "other").expect(t, finds{"the": {0}})
	table(options{"tokenizer": "raw"}, "NO", long, "lakes").expect(t, finds{"NO": {0}, long: {1}, "lake": {}})
}

func TestPhraseOfGramsFindsASubstring(t *testing.T) {
	table(options{"tokenizer": "ngram"}, "xabcdx", "bcd abc").expect(t, finds{`"abcd"`: {0}})
}

func TestPhrasesOfGramsThatSharePositions(t *testing.T) {
	t.Parallel()
	random := seeded(t)
	shape := oracle.Shape{Fields: []string{"text"}, Words: []string{"a", "b", "c"}, MaxWords: 30}
	rows := oracle.RandomRows(random, oracle.RandomIDs(random, "contiguous", 300), shape)
	c := newCorpus(options{"tokenizer": "ngram", "ngram.min-gram": "1", "ngram.max-gram": "2"}, rows)
	for _, text := range []string{"a", "aa", "ab", "aab", "abab", "cba"} {
		for slop := range 4 {
			ranking(t, c, c.oracle, &query.Phrase{Text: text, Slop: slop})
		}
	}
}

func TestSlopFollowsItsDefinition(t *testing.T) {
	table(nil, "fox red ran", "very good", "very very good").expect(t, finds{`"red fox ran"~2`: {0}, `"red fox ran"~1`: {}, `"very very good"~3`: {2}})
}

func TestChineseSpacesAndPunctuationAreNotTerms(t *testing.T) {
	table(options{"tokenizer": "jieba"}, "北京 大学，", "长江 大桥，").expect(t, finds{`{"match":{"query":"北京 ，"}}`: {0}})
}

func TestDecomposedAccentsAreComposed(t *testing.T) {
	table(options{"ascii-folding": "false"}, "re\u0301sume\u0301", "résumé").expect(t, finds{"résumé": {0, 1}, "re\u0301sume\u0301": {0, 1}, "sume": {}})
}

func TestBothSigmasAreOneLetter(t *testing.T) {
	table(nil, "οδος", "ΟΔΟΣ").expect(t, finds{"ΟΔΟΣ": {0, 1}, "οδος": {0, 1}})
}

func TestLanguageWithNoStopListWorks(t *testing.T) {
	table(options{"language": "turkish"}, "göller ve dağlar").expect(t, finds{"göl": {0}, "ve": {0}})
}

func TestAnyColumnMeansAnUnnamedField(t *testing.T) {
	const q = `{"match":{"query":"x","column":"content"}}`
	table(nil, "x").expect(t, finds{q: {0}})
	wantError(t, table(options{"text-field": "text"}, "x").searchError(t, q), "content")
}
