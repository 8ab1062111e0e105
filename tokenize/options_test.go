package tokenize

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestOptionsHaveOneCanonicalForm(t *testing.T) {
	for given, want := range map[string]string{
		"": "",
		"tokenizer=simple stem=TRUE language=en bm25.b=0.75":                 "",
		"full-text.stem=false fulltext.lower-case=false tantivy.language=DE": "stem=false lower-case=false language=german",
		"FULL-TEXT.Tokenizer=JIEBA jieba.ordinal-position-mode=false":        "tokenizer=jieba jieba.ordinal-position=false",
		"stem=false tantivy.stem=false":                                      "stem=false",
		"ngram.min-gram=2 jieba.search-mode=false":                           "",
		"tokenizer=ngram ngram.max-gram=255 stem=false language=fr":          "tokenizer=ngram ngram.max-gram=255",
		"tokenizer=raw stem=true max-token-length=40":                        "tokenizer=raw stem=true max-token-length=40",
		"tokenizer=raw max-token-length=99999999999":                         "tokenizer=raw",
		"stop-words=B;a;b": "stop-words=a;b",
		"tokenizer=jieba jieba.user-words=湖仓一体;湖仓": "tokenizer=jieba jieba.user-words=湖仓;湖仓一体",
		"with-position=false ascii-folding=false":  "with-position=false ascii-folding=false",
		"columns=a;b,a":                     "text-fields=a,b",
		"text_fields=text":                  "text-fields=text",
		"text_field=a,b":                    "text-field=a,b",
		"text-field=a text-fields=b":        "text-fields=b",
		"row-id-field=id":                   "",
		"row_id_field=id text-field=row_id": "row-id-field=id text-fields=row_id",
		"bm25.k1=0 bm25.b=1":                "bm25.k1=0 bm25.b=1",
		"fields.text.stem=false":            "stem=false",
		"columns=a,B.c stem=false Fields.B.c.Tokenizer=ngram fields.B.c.ngram.min-gram=2": "text-fields=a,B.c " +
			"fields.a.stem=false fields.B.c.tokenizer=ngram fields.B.c.ngram.min-gram=2",
	} {
		got := mustParse(t, optionMap(given)).Map()
		if !maps.Equal(got, optionMap(want)) {
			t.Errorf("%s: got %v, want %s", given, got, want)
		}
		if again := mustParse(t, got).Map(); !maps.Equal(again, got) {
			t.Errorf("%s: %v reads back as %v", given, got, again)
		}
	}
}

func TestSpacesAroundOptionsAreIgnored(t *testing.T) {
	got := mustParse(t, map[string]string{" stem ": " false\n", "columns": " a , b ;", "stop-words": " x ; y "}).Map()
	if want := optionMap("stem=false text-fields=a,b stop-words=x;y"); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBadOptionsAreRefusedWithTheCause(t *testing.T) {
	tooMany := make([]string, maxFields+1)
	for i := range tooMany {
		tooMany[i] = fmt.Sprint("f", i)
	}
	for given, want := range map[string]string{
		"tokeniser=jieba":                       `unknown option "tokeniser": the nearest is "tokenizer"`,
		"full-text.min-gram=2":                  `the nearest is "ngram.min-gram"`,
		"fields.text.stemm=true":                `the nearest is "fields.text.stem"`,
		"fields.text.bm25.b=1":                  `unknown option "fields.text.bm25.b"`,
		"fields.title.stem=true":                `no field "title"`,
		"tokenizer=chinese":                     `option tokenizer: "chinese" is not one of`,
		"language=klingon":                      `option language: "klingon" is not one of arabic`,
		"language=":                             `option language: "" is not one of`,
		"stem=yes":                              `option stem: "yes" is neither true nor false`,
		"columns=a,b fields.b.stem=1":           `field "b": option stem`,
		"stem=true fulltext.stem=false":         "option stem is given twice",
		"ngram.min-gram=0":                      `option ngram.min-gram: "0" is not a whole number above 0`,
		"ngram.min-gram=4":                      "4 is above ngram.max-gram, which is 3",
		"ngram.max-gram=256":                    "256 is above the limit of 255",
		"max-token-length=-1":                   `option max-token-length: "-1" is not`,
		"stop-words=a remove-stop-words=false":  "stop-words needs remove-stop-words=true",
		"stop-words=a tokenizer=raw":            "stop-words needs remove-stop-words=true",
		"stop-words=\xff":                       "option stop-words: the value is not UTF-8",
		"jieba.user-words=你好，世界":                `jieba always cuts at '，'`,
		"columns=,":                             "no field is named",
		"columns=a,row_id":                      `"row_id" is the name of the row id`,
		"row-id-field=text":                     `"text" is the name of the row id`,
		"row-id-field=":                         "the name is empty",
		"columns=" + strings.Join(tooMany, ","): "more than 1024 fields",
		"bm25.b=1.5":                            `option bm25.b: "1.5" is not a number from 0 to 1`,
		"bm25.k1=NaN":                           `option bm25.k1: "NaN" is not a number`,
	} {
		if _, err := ParseOptions(optionMap(given)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %s", given, err, want)
		}
	}
}

func TestKnownOptionsLeavesOutPaimonsOwn(t *testing.T) {
	got := KnownOptions(optionMap("full-text.stem=false bucket=4 fields.a.language=de fields.a.aggregate-function=sum"))
	if want := optionMap("full-text.stem=false fields.a.language=de"); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEachFieldHasItsOwnAnalyzer(t *testing.T) {
	o := mustParse(t, optionMap("columns=body,sku,titel stop-words=big fields.sku.tokenizer=raw "+
		"fields.titel.language=de fields.titel.with-position=false"))
	var got []string
	for _, f := range o.Fields {
		got = append(got, fmt.Sprint(f.Name, " ", f.Analyzer.WithPositions(), " ", keptTerms(f.Analyzer, "die big Katzen")))
	}
	want := []string{"body true 0:die 2:katzen", "sku true 0:die big katzen", "titel false 2:katz"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnyColumnMeansAnUnnamedField(t *testing.T) {
	if i, err := mustParse(t, nil).Field("content"); i != 0 || err != nil {
		t.Errorf("unnamed: got %d, %v", i, err)
	}
	named := mustParse(t, optionMap("columns=title,text"))
	if i, err := named.Field("text"); i != 1 || err != nil {
		t.Errorf("named: got %d, %v", i, err)
	}
	if _, err := named.Field("content"); err == nil || !strings.Contains(err.Error(), `["title" "text"]`) {
		t.Errorf("unknown: got %v", err)
	}
}

func TestBM25Parameters(t *testing.T) {
	for given, want := range map[string][2]float32{"": {1.2, 0.75}, "bm25.k1=2 bm25.b=0.5": {2, 0.5}} {
		if o := mustParse(t, optionMap(given)); [2]float32{o.K1, o.B} != want {
			t.Errorf("%s: got %v and %v, want %v", given, o.K1, o.B, want)
		}
	}
}

func BenchmarkParseOptions(b *testing.B) {
	for name, spec := range map[string]string{"default": "", "plain": plain + "text-fields=text"} {
		b.Run(name, func(b *testing.B) {
			options := optionMap(spec)
			b.ReportAllocs()
			for b.Loop() {
				mustParse(b, options)
			}
		})
	}
}
