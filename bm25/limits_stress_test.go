//go:build stress

package bm25_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/query"
)

// numbered returns n different words that start with a prefix.
func numbered(prefix string, n int) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(prefix + strconv.FormatInt(int64(i), 36) + " ")
	}
	return text.String()
}

var plain = map[string]string{"stem": "false", "remove-stop-words": "false"}

func TestTheLimitOnClauses(t *testing.T) {
	r := indexOf(t, plain, numbered("w", query.MaxClauses+1))
	atAndPast(query.MaxClauses, "limit of 65536 clauses", func(n int, refusal string) {
		checkLimit(t, "text", r, asText(r, numbered("+w", n)), 512, refusal)
		// Whole clauses of JSON would pass the limit on bytes first.
		checkLimit(t, "JSON", r, asJSON(`{"multi_match": {"query": "w0", "columns": [`+strings.Repeat(`"text",`, n-1)+`"text"]}}`), 512, refusal)
		for name, clause := range map[string]query.Query{"words": query.AnyWord("", "w0"), "phrases": query.ExactPhrase("", "w0 w1")} {
			checkLimit(t, name, r, asValue(&query.Boolean{Should: slices.Repeat([]query.Query{clause}, n)}), 512, refusal)
		}
	})
}

func TestTheLimitOnTokens(t *testing.T) {
	r := indexOf(t, plain, strings.Repeat("x ", 1<<18+1))
	atAndPast(1<<18, "limit of 262144 tokens", func(n int, refusal string) {
		text := strings.Repeat("x ", n)
		checkLimit(t, "JSON", r, asJSON(`{"match": {"query": "`+text+`", "minimum_should_match": 2}}`), 1024, refusal)
		checkLimit(t, "value", r, asValue(query.AllWords("", text)), 256, refusal)
		checkLimit(t, "text", r, asText(r, strings.Repeat("x/x/x/x/x/x/x/x ", n/8)+strings.Repeat("x", n%8)), 512, refusal)
	})
	grams := indexOf(t, map[string]string{"tokenizer": "ngram", "ngram.min-gram": "1", "ngram.max-gram": "255"}, "x")
	checkLimit(t, "grams", grams, asValue(query.AnyWord("", strings.Repeat("x", query.MaxBytes))), 128, "limit of 262144 tokens")
	checkLimit(t, "grams as text", grams, asText(grams, strings.Repeat("x", query.MaxBytes)), 256, "limit of 262144 tokens")
}

func TestTheLimitOnExpansions(t *testing.T) {
	const near = 1 << 10
	var row strings.Builder
	for i := range near {
		row.WriteString("x" + string(rune('一'+i)) + " ")
	}
	r := indexOf(t, plain, row.String())
	atAndPast(1<<20/near, "limit of 1048576 terms", func(n int, refusal string) {
		clause := `{"match": {"query": "x", "fuzziness": 1, "max_expansions": 5000}}`
		checkLimit(t, "JSON", r, asJSON(`{"boolean": {"must": [`+strings.Repeat(clause+",", n-1)+clause+`]}}`), 2048, refusal)
	})
	atAndPast(1<<20/query.DefaultMaxExpansions, "limit of 1048576 terms", func(n int, refusal string) {
		few := indexOf(t, plain, row.String()[:query.DefaultMaxExpansions*len("x一 ")])
		checkLimit(t, "text", few, asText(few, strings.Repeat("x~1 ", n)), 2048, refusal)
	})
}

func TestTheLimitOnTheRowsOfPatterns(t *testing.T) {
	const containers = 4
	r := indexOf(t, plain, slices.Repeat(append([]string{"x"}, make([]string, 1<<16-1)...), containers)...)
	atAndPast(1<<30/(containers<<13), "limit of 1 GiB", func(n int, refusal string) {
		checkLimit(t, "text", r, asText(r, strings.Repeat("+x* ", n)), 2048, refusal)
		checkLimit(t, "value", r, asValue(&query.Boolean{Must: slices.Repeat([]query.Query{query.FitsPattern("", "?")}, n)}), 2048, refusal)
	})
}

func TestTheLimitOnWaysToPlaceAPhrase(t *testing.T) {
	r := indexOf(t, map[string]string{"tokenizer": "ngram", "ngram.min-gram": "1", "ngram.max-gram": "2"}, strings.Repeat("xxyy", 20))
	for repeats, refusal := range map[int]string{2: "", 8: "limit of 1048576 ways"} {
		text := `"` + strings.Repeat("xxy", repeats) + `"~10`
		checkLimit(t, text, r, asText(r, text), 16, refusal)
	}
}

func TestTheLimitOnTokensCountsEveryField(t *testing.T) {
	const fields = 1024
	r := index(t, map[string]string{"text-fields": strings.Join(strings.Fields(numbered("f", fields)), ",")}, func(w *engine.Writer) error {
		return w.AppendFields(engine.Field{Name: "f0", Text: "lake"})
	})
	atAndPast(query.MaxTokens/fields, "limit of 262144 tokens", func(n int, refusal string) {
		checkLimit(t, "text", r, asText(r, strings.Repeat("+lake ", n)), 256, refusal)
	})
	checkLimit(t, "far past", r, asText(r, strings.Repeat("+lake ", query.MaxClauses)), 256, "limit of 262144 tokens")
}
