package tokenize

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// plain turns off every filter that changes or drops a word but lower-casing.
const plain = "stem=false remove-stop-words=false ascii-folding=false "

// optionMap reads options written as key=value, separated by spaces. A later value wins.
func optionMap(spec string) map[string]string {
	options := map[string]string{}
	for option := range strings.FieldsSeq(spec) {
		key, value, _ := strings.Cut(option, "=")
		options[key] = value
	}
	return options
}

func mustParse(t testing.TB, options map[string]string) *Options {
	t.Helper()
	o, err := ParseOptions(options)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func analyzerFor(t testing.TB, spec string) *Analyzer {
	t.Helper()
	return mustParse(t, optionMap(spec)).Fields[0].Analyzer
}

// keptTerms lists the kept tokens as position:term.
func keptTerms(a *Analyzer, text string) string {
	var kept []string
	for _, token := range a.Tokens(nil, text) {
		if token.Dropped == Kept {
			kept = append(kept, fmt.Sprintf("%d:%s", token.Position, token.Term))
		}
	}
	return strings.Join(kept, " ")
}

type analysisCase struct{ name, options, text, want string }

func runAnalysisCases(t *testing.T, cases []analysisCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := keptTerms(analyzerFor(t, c.options), c.text); got != c.want {
				t.Errorf("%s of %.80q:\n got %.200q\nwant %.200q", c.options, c.text, got, c.want)
			}
		})
	}
}

func TestTokenizers(t *testing.T) {
	runAnalysisCases(t, []analysisCase{
		{"default cuts at all but letters and digits", plain, "It's 3.5 km_h, naïve—x²", "0:it 1:s 2:3 3:5 4:km 5:h 6:naïve 7:x²"},
		{"simple is default", plain + "tokenizer=simple", "a-b", "0:a 1:b"},
		{"vowel signs are alphabetic", plain, "किताब", "0:किताब"},
		{"letters of Unicode 17", plain, "a\U00010D50b", "0:a\U00010D70b"},
		{"NUL separates", plain, "a\x00b", "0:a 1:b"},
		{"invalid UTF-8 separates", plain, "a\xffb\xe4\xb8", "0:a 1:b"},
		{"no text", "", "", ""},
		{"whitespace", plain + "tokenizer=whitespace", " It's\t3.5\r\nkm\fh ", "0:it's 1:3.5 2:km 3:h"},
		{"whitespace is ASCII, less the vertical tab", plain + "tokenizer=whitespace", "a\vb\u00a0c", "0:a\vb\u00a0c"},
		{"invalid UTF-8 is U+FFFD", "tokenizer=whitespace", "a\xffb", "0:a\uFFFDb"},
		{"raw", "tokenizer=raw", " New York ", "0: new york "},
		{"raw with no text", "tokenizer=raw", "", ""},
		{"ngram", "tokenizer=ngram", "Ab 数据", "0:ab  1:b 数 2: 数据"},
		{"ngram sizes", "tokenizer=ngram ngram.min-gram=1 ngram.max-gram=2", "abc", "0:a 0:ab 1:b 1:bc 2:c"},
		{"ngram of shorter text", "tokenizer=ngram", "ab", ""},
		{"ngram prefixes", "tokenizer=ngram ngram.min-gram=2 ngram.max-gram=4 ngram.prefix-only=true", "lakes", "0:la 0:lak 0:lake"},
		{"jieba", "tokenizer=jieba", "中华人民共和国", "0:中华 1:华人 2:人民 3:共和 4:共和国 5:中华人民共和国"},
		{"jieba without search mode", "tokenizer=jieba jieba.search-mode=false", "我来到北京清华大学", "0:我 1:来到 2:北京 3:清华大学"},
		{"jieba by character", "tokenizer=jieba jieba.ordinal-position=false", "我，清华大学", "0:我 2:清华大学 2:清华 3:华大 4:大学"},
		{"jieba filters Latin words", "tokenizer=jieba", "The Lakes很大", "2:lake 3:很大"},
		{"jieba without user words", "tokenizer=jieba jieba.search-mode=false", "湖仓一体架构", "0:湖仓 1:一体 2:架构"},
		{"jieba with user words", "tokenizer=jieba jieba.search-mode=false jieba.user-words=湖仓一体", "湖仓一体架构", "0:湖仓一体 1:架构"},
	})
}

func TestFilters(t *testing.T) {
	repeat := strings.Repeat
	runAnalysisCases(t, []analysisCase{
		{"defaults", "", "The Cafés of running LAKES", "1:cafe 3:run 4:lake"},
		{"40 bytes are too long", "", repeat("x", 39) + " " + repeat("x", 40) + " y", "0:" + repeat("x", 39) + " 2:y"},
		{"length is in bytes, before folding", "max-token-length=4", "abc abcd éé", "0:abc"},
		{"the longest term", "tokenizer=raw", repeat("x", MaxTermBytes), "0:" + repeat("x", MaxTermBytes)},
		{"past the longest term", "tokenizer=raw", repeat("x", MaxTermBytes+1), ""},
		{"folded down to the longest term", "tokenizer=raw", repeat("ｘ", MaxTermBytes), "0:" + repeat("x", MaxTermBytes)},
		{"lower-case", plain, "ÉCOLE Москва İ", "0:école 1:москва 2:i\u0307"},
		{"lower-case off", plain + "lower-case=false", "École ΟΔΟΣ οδος", "0:École 1:ΟΔΟΣ 2:οδος"},
		{"stop words need lower case", "lower-case=false stem=false", "The the", "0:The"},
		{"words that are all suffix share a term", "language=turkish", "ları leri", "0:∅ 1:∅"},
		{"stem off", "stem=false", "running lakes", "0:running 1:lakes"},
		{"stop words kept", "remove-stop-words=false", "to be", "0:to 1:be"},
		{"more stop words", "stop-words=Lakes;;ÉTÉ", "the lakes lake été", "2:lake"},
		{"stop words come before folding", "stem=false", "thé", "0:the"},
		{"folding", "stem=false", "Straße Æon łódź ﬁn ①", "0:strasse 1:aeon 2:lodz 3:fin 4:1"},
		{"folding of punctuation", "tokenizer=raw", "“a”–b’s", `0:"a"-b's`},
		{"folding spares other scripts", "stem=false", "йод ά が", "0:йод 1:ά 2:が"},
		{"a stem is folded though its word was ASCII", "language=turkish", "surec süreci", "0:surec 1:surec"},
		{"folding off", "ascii-folding=false", "café", "0:café"},
	})
}

func TestDifferencesFromTheNativeEngine(t *testing.T) {
	runAnalysisCases(t, []analysisCase{
		{"a word whose stem is a stop word is kept", "", "willing being will be", "0:will 1:be"},
		{"a stop word whose stem is not one is dropped", "language=de", "für aber dieselbe Haus", "3:haus"},
		{"grams are neither stopped nor stemmed", "tokenizer=ngram", "thes ads", "0:the 1:hes 2:es  3:s a 4: ad 5:ads"},
		{"grams are stopped on request", "tokenizer=ngram remove-stop-words=true", "then", "1:hen"},
		{"raw values are not stopped", "tokenizer=raw", "NO", "0:no"},
		{"raw values are not stemmed", "tokenizer=raw", "lakes", "0:lakes"},
		{"raw values are stemmed on request", "tokenizer=raw stem=true", "lakes", "0:lake"},
		{"raw values may be long", "tokenizer=raw", strings.Repeat("x", 40), "0:" + strings.Repeat("x", 40)},
		{"a gram stands at its first character", "tokenizer=ngram ngram.min-gram=2 ngram.max-gram=3", "数据湖", "0:数据 0:数据湖 1:据湖"},
		{"jieba drops spaces and punctuation", "tokenizer=jieba", "你好， 世界 ...", "0:你好 3:世界"},
		{"decomposed accents", plain, "cafe\u0301s", "0:cafés"},
		{"final sigma", plain, "ΟΔΟΣ οδος", "0:οδοσ 1:οδοσ"},
		{"a language with no stop list", "language=turkish", "ve kitaplar", "0:ve 1:kitap"},
	})
}

func TestTokensSayWhatBecameOfEachWord(t *testing.T) {
	got := analyzerFor(t, "max-token-length=9").Tokens(nil, "The Cafe\u0301s\xff being enormously")
	want := []Token{
		{Term: "the", Written: "the", Position: 0, Start: 0, End: 3, Dropped: StopWord},
		{Term: "cafe", Written: "cafes", Position: 1, Start: 4, End: 11, Counted: true},
		{Term: "be", Written: "being", Position: 2, Start: 13, End: 18},
		{Term: "enormously", Written: "enormously", Position: 3, Start: 19, End: 29, Dropped: TooLong},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestLengthsAreThoseOfTheNativeEngine(t *testing.T) {
	for _, c := range []struct {
		options, text string
		want          int
	}{
		{"", "the lake", 1},
		{"", "willing being", 0},
		{"language=de", "für", 1},
		{"max-token-length=4", "big lake", 1},
		{"tokenizer=jieba", "你好， 世界", 4},
		{"tokenizer=raw", "", 1},
	} {
		uncounted := func(token Token) bool { return !token.Counted }
		if got := len(slices.DeleteFunc(analyzerFor(t, c.options).Tokens(nil, c.text), uncounted)); got != c.want {
			t.Errorf("%s: %q has length %d, want %d", c.options, c.text, got, c.want)
		}
	}
}

func TestNormalizeNeitherCutsNorStems(t *testing.T) {
	for options, want := range map[string]string{
		"":                    "the cafes*",
		"lower-case=false":    "The Cafes*",
		"ascii-folding=false": "the cafés*",
	} {
		if got := analyzerFor(t, options).Normalize("The Cafe\u0301s*"); got != want {
			t.Errorf("%s: got %q, want %q", options, got, want)
		}
	}
}

func TestPlainQueriesAllocateNothing(t *testing.T) {
	a, room := analyzerFor(t, plain), make([]Token, 0, 8)
	if n := testing.AllocsPerRun(10, func() { a.Tokens(room, "search the data lake") }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkTokens(b *testing.B) {
	for _, c := range []struct{ name, options, text string }{
		{"plain", plain, "griffith observatory hours"},
		{"default", "", "griffith observatory hours"},
		{"jieba", "tokenizer=jieba", "北京清华大学图书馆"},
	} {
		b.Run(c.name, func(b *testing.B) {
			a, room := analyzerFor(b, c.options), make([]Token, 0, 16)
			a.Tokens(room, c.text)
			b.ReportAllocs()
			for b.Loop() {
				a.Tokens(room, c.text)
			}
		})
	}
}
