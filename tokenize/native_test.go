package tokenize

import "testing"

func TestNativeAnalysis(t *testing.T) {
	const native = "native-analysis=true "
	runAnalysisCases(t, []analysisCase{
		{"stems meet the stop list", native, "willing being the lakes", "3:lake"},
		{"a stop word with another stem stays", native + "language=german", "für", "0:fur"},
		{"stop words are taken as typed", native + "stop-words=Lake;pond", "Lake Ponds", "0:lake"},
		{"no NFC", native + plain, "cafe\u0301s", "0:cafe 1:s"},
		{"two sigmas", native + plain, "ΟΔΟΣ Οδος", "0:οδοσ 1:οδος"},
		{"grams share a position", native + "tokenizer=ngram", "Lakes", "0:lak 0:ake 0:kes"},
		{"grams of several sizes too", native + "tokenizer=ngram ngram.min-gram=2", "abc", "0:ab 0:abc 0:bc"},
		{"jieba keeps punctuation", native + "tokenizer=jieba", "你好, 世界", "0:你好 1:, 2:  3:世界"},
		{"an empty value is a term", native + "tokenizer=raw", "", "0:" + EmptyNativeTerm},
		{"invalid UTF-8 is still replaced", native + "tokenizer=raw", "a\xff", "0:a\ufffd"},
	})
}

func TestNativeAnalysisIsStored(t *testing.T) {
	stored := mustParse(t, optionMap("native-analysis=true stop-words=Lake")).Map()
	if got := keptTerms(mustParse(t, stored).Fields[0].Analyzer, "lake willing"); got != "0:lake" {
		t.Errorf("the options %v keep %q", stored, got)
	}
}
