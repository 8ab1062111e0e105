//go:build peers

package reference

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/archivetest"
	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/oracle"
)

// native has queries drawn as the native engine analyses them. That engine ignores the key.
const native = "native-analysis=true "

// askForArchive is askNative, and also returns the archive that the native engine searched.
func askForArchive(t *testing.T, r request) ([]answer, []byte) {
	t.Helper()
	r.SaveAs = filepath.Join(t.TempDir(), "native.index")
	answers := askNative(t, r)
	return answers, must(os.ReadFile(r.SaveAs))(t)
}

func openFresh(t *testing.T, data []byte) (*engine.Reader, error) {
	return engine.Open(t.Context(), bytes.NewReader(data), engine.ReaderOptions{Cache: archive.NewCache(64 << 20), ExactReads: true})
}

// compareOnArchive has both engines search the native engine's archive, which it returns.
func compareOnArchive(t *testing.T, r request, check checker) []byte {
	t.Helper()
	answers, data := askForArchive(t, r)
	reader := must(openFresh(t, data))(t)
	if err := reader.Verify(t.Context()); err != nil {
		t.Error(err)
	}
	compareAnswers(t, r, reader, answers, check)
	return data
}

func TestForeignArchivesUnderEveryOption(t *testing.T) {
	const ngram, jieba = "tokenizer=ngram ", "tokenizer=jieba "
	for language, specs := range map[string][]string{
		"english": {
			"", "tokenizer=simple stem=false", "remove-stop-words=false", "lower-case=false stop-words=Linux;man", "stop-words=Linux;comput",
			"max-token-length=7", "with-position=false", "tokenizer=whitespace", "tokenizer=raw max-token-length=100000", "text-field=text",
			ngram, ngram + "ngram.min-gram=1 ngram.max-gram=4", ngram + "ngram.max-gram=9 ngram.prefix-only=true", ngram + "with-position=false",
		},
		"german":  {"language=de", "language=german ascii-folding=false"},
		"russian": {"language=russian", "tokenizer=whitespace language=ru lower-case=false"},
		"chinese": {
			jieba, jieba + "jieba.search-mode=false", jieba + "jieba.ordinal-position=false", jieba + "stop-words=的;了 with-position=false",
			jieba + "jieba.search-mode=false jieba.ordinal-position=false", ngram + "ngram.min-gram=2 ngram.max-gram=2",
		},
	} {
		rows := textRows(thin(prose(t, language), 600))
		for _, spec := range specs {
			t.Run(language+" "+spec, func(t *testing.T) {
				t.Parallel()
				compareOnArchive(t, randomRequest(t, native+spec, rows, 100), sameRanking)
			})
		}
	}
}

// Half of the rows are decomposed, and some are in capitals, which has Greek end in both sigmas.
func TestForeignArchivesInEveryLanguage(t *testing.T) {
	for _, language := range languages {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			texts := joinEvery(wordList(t, language, 10_000), 20)
			for i := range texts {
				texts[i] = []func(string) string{norm.NFD.String, norm.NFC.String, strings.ToUpper}[i%3](texts[i])
			}
			spec := native + "stop-words=unheard language=" + language
			if language == "greek" {
				compareOnArchive(t, randomRequest(t, spec+" stem=false", textRows(texts), 100), sameRanking)
			}
			compareOnArchive(t, randomRequest(t, spec, textRows(texts), 100), sameRanking)
		})
	}
}

func TestForeignEmptyTerms(t *testing.T) {
	for spec, texts := range map[string][]string{
		"tokenizer=raw": {"", "a", "∅", "", "lake"},
		"language=turkish remove-stop-words=false": {"ları göl", "göl leri", "ları", "göl"},
	} {
		t.Run(spec, func(t *testing.T) {
			t.Parallel()
			r := request{Options: optionMap(spec), Rows: textRows(texts)}
			for _, text := range texts {
				for _, kind := range []string{"match", "match_phrase"} {
					r.Searches = append(r.Searches, newSearch(t, object{kind: object{"query": text}}, 10, nil))
				}
			}
			compareOnArchive(t, r, sameRanking)
		})
	}
}

func TestForeignFieldsValuesAndIDs(t *testing.T) {
	texts := thin(prose(t, "english"), 1500)
	for i, layout := range oracle.IDLayouts {
		t.Run(layout, func(t *testing.T) {
			t.Parallel()
			var rows []row
			for i, id := range oracle.RandomIDs(rand.New(rand.NewPCG(1, 2)), layout, len(texts)) {
				r := row{ID: id}
				for n, line := range strings.Split(texts[i], "\n") {
					r.Fields = append(r.Fields, field{[]string{"title", "body"}[min(n, 1)], line})
				}
				rows = append(rows, r)
			}
			spec := native + "row-id-field=id text-fields=body,unused,title tokenizer=" + []string{"default", "ngram"}[i%2]
			compareOnArchive(t, randomRequest(t, spec, rows, 100), sameRanking)
		})
	}
}

func TestForeignFuzzyQueriesFindTheSameRows(t *testing.T) {
	t.Parallel()
	r := request{Rows: textRows(thin(prose(t, "english"), 1000)), Options: map[string]string{}}
	for _, word := range []string{"runnign", "computres", "lobve", "universty", "happyness", "peqple"} {
		for _, edits := range []any{1, 2, "auto"} {
			q := object{"match": object{"query": word, "fuzziness": edits, "max_expansions": 10_000}}
			r.Searches = append(r.Searches, newSearch(t, q, len(r.Rows)+1, nil))
		}
	}
	compareOnArchive(t, r, sameRows)
}

// Words that occur once fill the native engine's memory, so that it starts new segments.
func TestForeignSegments(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	texts := thin(prose(t, "english"), window)
	rows := textRows(texts)
	for i, id := range random.Perm(len(rows)) {
		var unique []byte
		for range 250 {
			unique = append(strconv.AppendUint(unique, random.Uint64(), 10), ' ')
		}
		rows[i].ID, rows[i].Fields = int64(3*id), append(rows[i].Fields, field{"serials", string(unique)})
	}
	r := randomRequest(t, native+"text-fields=text", textRows(texts), 200)
	r.Options["text-fields"], r.Rows = "text,serials", rows
	data := compareOnArchive(t, r, sameRanking)
	if n := bytes.Count(data, []byte(`"segment_id"`)); n < 2 {
		t.Errorf("the archive has %d segments", n)
	}
}

func TestForeignArchiveOfNoRows(t *testing.T) {
	t.Parallel()
	_, data := askForArchive(t, request{Options: map[string]string{}, Rows: []row{}, Searches: []search{}})
	if hits := askTarn(t, must(openFresh(t, data))(t), search{Query: `{"match": {"query": "lake"}}`}, 10); len(hits) > 0 {
		t.Errorf("found %v", hits)
	}
}

func TestForeignDamage(t *testing.T) {
	for spec, n := range map[string]int{"": 140, "tokenizer=ngram with-position=false": 10} {
		rows := archivetest.VariedRows(n, func(row int64) int64 { return row * row })
		r := request{Options: optionMap(spec), Searches: []search{}}
		for _, each := range rows {
			r.Rows = append(r.Rows, row{each.ID, []field{{"text", each.Values[0].Text}}})
		}
		_, data := askForArchive(t, r)
		sample, repair, refused := archivetest.NewSample(spec, data, rows), archivetest.Repairer(data), 0
		for damage, damaged := range faulttest.Damaged(data) {
			sample.ConvertAlike(t, damage, damaged)
		}
		for damage, forged := range faulttest.Flips(data) {
			if repair(forged); sample.Survive(t, damage+", repaired", forged) != nil {
				refused++
			}
		}
		t.Logf("%q has %d bytes, and %d repaired flips were refused", spec, len(data), refused)
	}
}
