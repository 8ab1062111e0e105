// Toprows times the top 10 and its rows for table_bench.py: toprows TABLE QUERIES PASSES.
// Each search opens the table anew. It prints the seconds and the number of rows of each.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/paimon"
	"github.com/tarn/tarn/query"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: toprows TABLE QUERIES PASSES")
	}
	ctx, queries := context.Background(), string(must(os.ReadFile(os.Args[2])))
	for text := range strings.Lines(strings.Repeat(queries, must(strconv.Atoi(os.Args[3])))) {
		start := time.Now()
		table := must(paimon.Open(ctx, os.Args[1], paimon.OpenOptions{}))
		index := must(table.Text(ctx, paimon.TextOptions{}))
		hits := must(index.Search(ctx, must(query.ParseJSON([]byte(text))), engine.SearchOptions{}))
		rows := must(table.Rows(ctx, hits))
		fmt.Println(time.Since(start).Seconds(), len(rows))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
