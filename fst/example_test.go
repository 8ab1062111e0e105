package fst_test

import (
	"fmt"
	"log"

	"github.com/tarn/tarn/fst"
)

func Example() {
	builder := fst.NewBuilder()
	for i, word := range []string{"lake", "lakes", "leak", "tarn"} {
		if err := builder.Add([]byte(word), uint64(10*i)); err != nil {
			log.Fatal(err)
		}
	}
	data, err := builder.Finish(nil)
	if err != nil {
		log.Fatal(err)
	}
	words, err := fst.Load(data)
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(words.Get("tarn"))
	err = words.Walk(fst.Fuzzy("laek", 1, 0), func(key []byte, value uint64, edits int) bool {
		fmt.Println(string(key), value, edits)
		return true
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 30 true
	// lake 0 1
	// leak 20 1
}

func ExampleDirectory() {
	directory, err := fst.LoadDirectory(fst.AppendDirectory(nil, [][]byte{
		nil,
		fst.Separator([]byte("lagoon"), []byte("lake")),
		fst.Separator([]byte("pond"), []byte("tarn")),
	}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(directory.Find("loch"), directory.Candidates(nil, fst.Prefix("la")))
	// Output: 1 [0 1]
}
