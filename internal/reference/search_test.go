//go:build peers

package reference

import (
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/tarn/tarn/tokenize"
)

// window is how many rows the native engine's unions take at a time. Past it, a union that holds a
// phrase, a conjunction or another union can lose or invent rows when it is itself nested.
const window = 4096

func compareRandomQueries(t *testing.T, spec string, rows []row, n int) {
	t.Helper()
	compareSearches(t, randomRequest(t, spec, rows, n), sameRanking)
}

// randomRequest asks n random queries, a quarter of them under a filter.
func randomRequest(t *testing.T, spec string, rows []row, n int) request {
	t.Helper()
	r := request{Options: optionMap(spec), Rows: rows}
	options := must(tokenize.ParseOptions(r.Options))(t)
	// The native engine ignores the order of grams.
	phrases := options.Fields[0].Analyzer.WithPositions() && (r.Options["tokenizer"] != "ngram" || r.Options["native-analysis"] != "")
	s := newSampler(options, rows, phrases)
	depth := 3
	if len(rows) > window {
		depth = 1
	}
	for range n {
		var filter *roaring64.Bitmap
		if s.IntN(4) == 0 {
			filter = roaring64.New()
			for range pick(s, len(rows)/20, len(rows)) {
				filter.Add(uint64(pick(s, rows...).ID))
			}
		}
		r.Searches = append(r.Searches, newSearch(t, s.query(pick(s, 0, depth, depth)), len(rows)+1, filter))
	}
	return r
}

func TestRandomQueriesOnOneField(t *testing.T) {
	t.Parallel()
	compareRandomQueries(t, "", textRows(thin(prose(t, "english"), window)), 1500)
}

func TestRandomQueriesOnManyRows(t *testing.T) {
	t.Parallel()
	var lines []string
	for _, text := range append(prose(t, "english"), prose(t, "german")...) {
		lines = append(lines, strings.Split(text, "\n")...)
	}
	compareRandomQueries(t, "", textRows(thin(lines, 100_000)), 1000)
}

func TestRandomQueriesOnSeveralFieldsAndValues(t *testing.T) {
	t.Parallel()
	var rows []row
	for i, text := range thin(prose(t, "english"), window) {
		lines := strings.Split(text, "\n")
		r := row{ID: int64(i) * 1_000_003, Fields: []field{{"title", lines[0]}}}
		for _, line := range lines[1:] {
			r.Fields = append(r.Fields, field{"body", line})
		}
		rows = append(rows, r)
	}
	compareRandomQueries(t, "text-fields=title,body", rows, 1500)
}

func TestSearchesUnderEveryOption(t *testing.T) {
	// Tarn's defaults for these two tokenizers are not the native engine's.
	const ngram, raw = "tokenizer=ngram stem=false remove-stop-words=false ", "tokenizer=raw stem=false remove-stop-words=false "
	filters := []string{
		"", "stem=false", "remove-stop-words=false", "lower-case=false", "ascii-folding=false", "max-token-length=13",
		"with-position=false", "stem=false stop-words=linux;man;то;fichier;数据", "tokenizer=whitespace", raw + "max-token-length=500",
		ngram, ngram + "ngram.min-gram=2 ngram.max-gram=4", ngram + "ngram.max-gram=9 ngram.prefix-only=true",
		ngram + "ngram.min-gram=5 ngram.max-gram=5 stem=true remove-stop-words=true",
	}
	chinese := []string{
		"tokenizer=jieba", "tokenizer=jieba jieba.search-mode=false", "tokenizer=jieba jieba.ordinal-position=false",
		"tokenizer=jieba jieba.search-mode=false jieba.ordinal-position-mode=false", "tokenizer=simple",
		"tokenizer=jieba stem=false lower-case=false stop-words=的;了", ngram + "ngram.min-gram=1 ngram.max-gram=2", ngram, raw + "max-token-length=500",
	}
	for _, language := range []string{"english", "french", "german", "russian", "chinese"} {
		rows, specs, prefix := textRows(thin(prose(t, language), 1000)), filters, "language="+language+" "
		if language == "chinese" {
			specs, prefix = chinese, ""
		}
		for _, spec := range specs {
			t.Run(language+" "+spec, func(t *testing.T) {
				t.Parallel()
				compareRandomQueries(t, prefix+spec, rows, 100)
			})
		}
	}
}

func TestSearchesInEveryLanguage(t *testing.T) {
	for _, language := range languages {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			spec := "language=" + language
			if slices.Contains(noStopList, language) {
				spec += " remove-stop-words=false"
			}
			words := wordList(t, language, 100_000)
			rows := textRows(joinEvery(words, 20))
			compareRandomQueries(t, spec, rows, 200)

			analyzer := analyzerFor(t, spec)
			if allSuffix := slices.DeleteFunc(words, func(word string) bool { return !isAllSuffix(analyzer, word) }); len(allSuffix) > 0 {
				compareWords(t, spec, rows, allSuffix)
			}
		})
	}
}

// TestStopLists would see a word that only one engine drops, as a hit or in the rows' lengths.
func TestStopLists(t *testing.T) {
	for _, language := range languages {
		if slices.Contains(noStopList, language) {
			continue
		}
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			listed := strings.Fields(readFile(t, "../analysis/stopwords/"+language+".txt"))
			texts := joinEvery(append(listed, wordList(t, language, 100_000)...), 10)
			compareWords(t, "stem=false language="+language, textRows(texts), texts)
		})
	}
}

func compareWords(t *testing.T, spec string, rows []row, queries []string) {
	t.Helper()
	r := request{Options: optionMap(spec), Rows: rows}
	for _, words := range queries {
		r.Searches = append(r.Searches, newSearch(t, object{"match": object{"query": words}}, len(rows)+1, nil))
	}
	compareSearches(t, r, sameRanking)
}

// Fuzzy scores differ by design, as do the rows of a stemmed index or of too many expansions.
func TestFuzzyQueriesFindTheSameRows(t *testing.T) {
	for _, language := range []string{"english", "russian"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			r := request{Options: optionMap("stem=false language=" + language), Rows: textRows(thin(prose(t, language), 2000))}
			s := newSampler(must(tokenize.ParseOptions(r.Options))(t), r.Rows, false)
			for range 150 {
				word, _ := s.excerpt(1)
				letters := []rune(word)
				i, j := s.IntN(len(letters)), s.IntN(len(letters))
				letters[i], letters[j] = letters[j], letters[i]
				r.Searches = append(r.Searches, newSearch(t, object{"match": object{
					"query": string(letters), "fuzziness": pick[any](s, 1, 2, "auto"), "prefix_length": s.IntN(3), "max_expansions": 10_000,
				}}, len(r.Rows)+1, nil))
			}
			compareSearches(t, r, sameRows)
		})
	}
}
