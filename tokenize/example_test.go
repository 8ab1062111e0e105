package tokenize_test

import (
	"fmt"
	"log"

	"github.com/tarn/tarn/tokenize"
)

func ExampleParseOptions() {
	options, err := tokenize.ParseOptions(map[string]string{
		"full-text.columns":    "title, sku",
		"language":             "fr",
		"fields.sku.tokenizer": "raw",
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(options.Map())

	_, err = tokenize.ParseOptions(map[string]string{"tokeniser": "jieba"})
	fmt.Println(err)
	// Output:
	// map[fields.sku.tokenizer:raw fields.title.language:french text-fields:title,sku]
	// unknown option "tokeniser": the nearest is "tokenizer"
}

func ExampleAnalyzer_Tokens() {
	options, err := tokenize.ParseOptions(nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, token := range options.Fields[0].Analyzer.Tokens(nil, "The Frozen Lakes") {
		fmt.Printf("%d %s (%v)\n", token.Position, token.Term, token.Dropped)
	}
	// Output:
	// 0 the (stop word)
	// 1 frozen (kept)
	// 2 lake (kept)
}

func ExampleAnalyzer_TokensSeq() {
	options, err := tokenize.ParseOptions(nil)
	if err != nil {
		log.Fatal(err)
	}
	for token := range options.Fields[0].Analyzer.TokensSeq("Of mountains and lakes") {
		if token.Dropped == tokenize.Kept {
			fmt.Println(token.Term, token.Start, token.End)
			break
		}
	}
	// Output: mountain 3 12
}
