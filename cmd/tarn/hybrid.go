package main

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/paimon"
	"github.com/tarn/tarn/vector"
)

// leastCandidates lets a row that is good in both routes, but best in neither, reach the top.
const leastCandidates = 100

// hybridFlags add a vector to the search of a table.
type hybridFlags struct {
	query      []float32
	column     string
	ranker     engine.Ranker
	weight     float32
	probes     uint32
	candidates uint32
}

func (f *hybridFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("vector", "in a table, also find the rows nearest to `VECTOR`, and fuse both lists", func(text string) (err error) {
		f.query, err = vector.Parse(text)
		return err
	})
	flags.StringVar(&f.column, "vector-column", "", "look for the vector in the column `NAME`")
	flags.Func("vector-weight", "weigh the vector's list by `W`, against 1 for the query's", func(text string) error {
		weight, err := strconv.ParseFloat(text, 32)
		if f.weight = float32(weight); err != nil || math.IsNaN(weight) || math.IsInf(weight, 0) || weight <= 0 {
			return errors.New("a weight is a number above 0")
		}
		return nil
	})
	flags.Uint32Var(&f.probes, "nprobe", 0, probesUsage)
	flags.Func("ranker", "fuse the lists by `NAME`: rrf (the default), mrr or weighted_score", func(name string) error {
		f.ranker = engine.Ranker(name)
		_, err := f.ranker.Fuse(nil, 0)
		return err
	})
	flags.Uint32Var(&f.candidates, "candidates", 0, "fuse the best `N` rows of each list (default 100, or --limit if more)")
}

func (f *hybridFlags) tuned() bool {
	return f.column != "" || f.ranker != "" || f.weight != 0 || f.probes != 0 || f.candidates != 0
}

// runHybrid is run for a table and a vector.
func (a *answer) runHybrid(ctx context.Context, text string) error {
	if err := a.readQuery(text); err != nil {
		return err
	}
	words, f := a.index.(*searchedTable), a.hybrid
	vectors, err := a.openVectors(ctx, words.table, f.column)
	if err != nil {
		return err
	}
	options := a.options
	options.Limit = cmp.Or(int(f.candidates), max(options.Limit, leastCandidates))
	hits, err := paimon.Hybrid(ctx, f.ranker, a.options.Limit,
		words.Route(a.query, options, 1), vectors.Route(f.query, a.vectorOptions(options.Limit, f.probes), f.weight))
	if err != nil {
		return err
	}
	elapsed := time.Since(a.start)
	if err := a.printHits(ctx, hits); err != nil {
		return err
	}
	a.summarize(len(hits), elapsed)
	return nil
}
