package paimon_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/tabletest"
	"github.com/tarn/tarn/paimon"
	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/scalar"
	"github.com/tarn/tarn/vector"
)

func Example() {
	ctx := context.Background()
	location := sampleTable()
	defer os.RemoveAll(location)

	_, err := paimon.CreateIndex(ctx, location, paimon.CreateOptions{
		CommitOptions:  paimon.CommitOptions{Column: "content", NoOtherWriters: true},
		ReadersUseTarn: true,
	})
	check(err)

	table, err := paimon.Open(ctx, location, paimon.OpenOptions{})
	check(err)
	content, err := table.Text(ctx, paimon.TextOptions{Column: "content"})
	check(err)
	hits, err := content.Search(ctx, query.AnyWord("", "data lake"), engine.SearchOptions{Limit: 10})
	check(err)
	rows, err := table.Rows(ctx, hits, "id", "content")
	check(err)
	for _, row := range rows {
		fmt.Println(row.Text("id"), row.Text("content"))
	}
	// Output:
	// 1 A data lake holds tables of data.
	// 0 A tarn is a mountain lake.
}

func ExampleHybrid() {
	ctx := context.Background()
	location := sampleTable()
	defer os.RemoveAll(location)

	table, err := paimon.Open(ctx, location, paimon.OpenOptions{})
	check(err)
	content, err := table.Text(ctx, paimon.TextOptions{Column: "content", Mode: paimon.Full})
	check(err)
	emb, err := table.Vector(ctx, paimon.VectorOptions{Column: "emb", Mode: paimon.Full})
	check(err)
	hits, err := paimon.Hybrid(ctx, engine.RRF, 2,
		content.Route(query.AnyWord("", "lake"), engine.SearchOptions{Limit: 100}, 2),
		emb.Route([]float32{1, 0}, vector.SearchOptions{Limit: 100}, 1))
	check(err)
	for _, hit := range hits {
		fmt.Println(hit.RowID)
	}
	// Output:
	// 0
	// 1
}

func ExampleTable_Plan() {
	ctx := context.Background()
	location := sampleTable()
	defer os.RemoveAll(location)

	table, err := paimon.Open(ctx, location, paimon.OpenOptions{})
	check(err)
	splits, err := table.Plan(ctx, paimon.PlanOptions{Where: scalar.Greater("id", 1), Columns: []string{"content"}})
	check(err)
	for _, planned := range splits {
		line, err := planned.MarshalJSON()
		check(err)

		// Any machine that can reach the table can do the rest.
		split, err := paimon.ParseSplit(line)
		check(err)
		check(split.Scan(ctx, paimon.ScanOptions{}, func(row engine.Row) error {
			fmt.Println(row.Text("content"))
			return nil
		}))
	}
	// Output: Rivers run to the sea.
}

// sampleTable stands for a table that Flink, Spark or PyPaimon wrote. Row i has the id i and the
// vector [i, 1].
func sampleTable() (location string) {
	location, err := os.MkdirTemp("", "tarn-example")
	check(err)
	tabletest.Sample(location, "A tarn is a mountain lake.", "A data lake holds tables of data.", "Rivers run to the sea.")
	return location
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
