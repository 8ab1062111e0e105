package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/console"
	"github.com/tarn/tarn/paimon"
	"github.com/tarn/tarn/storage"
	"github.com/tarn/tarn/vector"
)

// A nearestCommand shares the filters of a search, and its way of printing hits.
type nearestCommand struct {
	searchCommand
	query  []float32
	probes uint32
	start  time.Time
}

const probesUsage = "search `N` lists of each vector index: more are slower, and miss less"

func newNearest(c *console.Console) *cobra.Command {
	n := &nearestCommand{searchCommand: searchCommand{Console: c}}
	cmd := &cobra.Command{
		Use:   "nearest VECTOR SOURCE...",
		Short: "Find the rows nearest to a vector",
		Long: `Find the rows nearest to a vector, by the metric of the index. The SOURCE is one
Paimon table, or some ivf-flat, ivf-sq or ivf-pq index files.`,
		Example: `  tarn nearest '[0.1, -0.4, 0.7]' warehouse/db.db/articles --column emb --select id,title`,
		Args:    takes(2, math.MaxInt),
		RunE:    func(cmd *cobra.Command, args []string) error { return n.run(cmd.Context(), args[0], args[1:]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.IntVarP(&n.options.Limit, "limit", "n", vector.DefaultLimit, "show the nearest `N` rows")
	flags.StringVar(&n.column, "column", "", "search the table's column `NAME`")
	flags.Uint32Var(&n.probes, "nprobe", 0, probesUsage)
	flags.StringVar(&n.preFilter, "pre-filter", "", "allow only the row ids in `FILE`: one a line, or a .roaring bitmap")
	flags.StringVar(&n.deleted, "deleted", "", "leave out the row ids in `FILE`")
	flags.BoolVar(&n.asJSON, "json", false, "print a JSON object for each hit, with its whole row")
	n.table.addTo(cmd)
	return cmd
}

func (n *nearestCommand) run(ctx context.Context, text string, locations []string) (err error) {
	n.start = time.Now()
	if n.query, err = vector.Parse(text); err != nil {
		return usagef("the VECTOR: %v", err)
	}
	if err := n.prepare(ctx, locations); err != nil {
		return err
	}
	if len(locations) == 1 && paimon.IsTable(ctx, locations[0]) {
		return n.searchTable(ctx, locations[0])
	}
	if n.table.given() || n.column != "" {
		if _, err := storage.Stat(ctx, locations[0]); err != nil { // perhaps a table that is mistyped, or out of reach
			return err
		}
		return usagef("--column, --where, --mode, --select, --partition, --snapshot and --tag are for a SOURCE that is a Paimon table")
	}
	return n.searchFiles(ctx, locations)
}

// fileHits are the hits of one index file.
type fileHits struct {
	metric vector.Metric
	hits   []vector.Hit
}

func (n *nearestCommand) searchFiles(ctx context.Context, locations []string) error {
	files, err := inParallel(ctx, locations, func(ctx context.Context, location string) (fileHits, error) {
		found, err := n.searchFile(ctx, location)
		if err != nil && !errors.As(err, new(*fs.PathError)) { // which has the name already
			err = fmt.Errorf("%s: %w", displayName(location), err)
		}
		return found, err
	})
	if err != nil {
		return err
	}
	var hits []engine.Hit
	for i, file := range files {
		if file.metric != files[0].metric {
			return fmt.Errorf("%s has the metric %s and %s has %s, so their scores cannot be compared",
				displayName(locations[0]), files[0].metric, displayName(locations[i]), file.metric)
		}
		for _, hit := range file.hits {
			hits = append(hits, engine.Hit(hit))
		}
	}
	slices.SortFunc(hits, engine.CompareHits)
	hits = hits[:min(len(hits), n.options.Limit)]
	return n.print(hits, nil, func(hits []engine.Hit) ([]engine.Row, error) { return make([]engine.Row, len(hits)), nil })
}

func (s *searchCommand) vectorOptions(limit int, probes uint32) vector.SearchOptions {
	return vector.SearchOptions{Limit: limit, Probes: int(probes), PreFilter: s.options.PreFilter, Deleted: s.options.Deleted}
}

func (n *nearestCommand) searchFile(ctx context.Context, location string) (fileHits, error) {
	file, err := storage.Open(ctx, location)
	if err != nil {
		return fileHits{}, err
	}
	defer file.Close()
	size, err := file.Size()
	if err != nil {
		return fileHits{}, err
	}
	r, err := vector.Open(ctx, file, size, vector.ReaderOptions{})
	if err != nil {
		return fileHits{}, err
	}
	hits, err := r.Search(ctx, n.query, n.vectorOptions(n.options.Limit, n.probes))
	return fileHits{r.Info().Metric, hits}, err
}

func (n *nearestCommand) searchTable(ctx context.Context, location string) (err error) {
	t := &searchedTable{withNulls: n.asJSON}
	if t.table, err = paimon.Open(ctx, location, n.table.OpenOptions); err != nil {
		return err
	}
	if t.projection, err = t.table.Projection(n.table.projection...); err != nil {
		return err
	}
	index, err := n.openVectors(ctx, t.table, n.column)
	if err != nil {
		return err
	}
	if err := n.applyWhere(ctx, t.table); err != nil {
		return err
	}
	hits, err := index.Search(ctx, n.query, n.vectorOptions(n.options.Limit, n.probes))
	if err != nil {
		return err
	}
	return n.print(hits, t.projection, func(hits []engine.Hit) ([]engine.Row, error) { return t.RowsOf(ctx, hits) })
}

func (s *searchCommand) openVectors(ctx context.Context, table *paimon.Table, column string) (*paimon.VectorIndex, error) {
	index, err := table.Vector(ctx, paimon.VectorOptions{Column: column, Mode: paimon.Mode(s.table.mode)})
	if err == nil {
		s.remarkOnCoverage(table, index.Coverage(), "tarn table create-index --type "+string(vector.Flat))
	}
	return index, err
}

func (n *nearestCommand) print(hits []engine.Hit, columns []string, rowsOf func([]engine.Hit) ([]engine.Row, error)) error {
	elapsed := time.Since(n.start)
	p := hitPrinter{answer: &answer{searchCommand: &n.searchCommand}, stored: columns}
	for batch := range slices.Chunk(hits, rowsAtOnce) {
		rows, err := rowsOf(batch)
		if err != nil {
			return err
		}
		for i, hit := range batch {
			if err := p.print(shownHit{RowID: hit.RowID, Score: hit.Score, Row: rows[i]}, p.snippetsOf(rows[i])); err != nil {
				return err
			}
		}
	}
	n.summarize(len(hits), elapsed)
	return nil
}

// summarize ends a list of hits that has no next page.
func (s *searchCommand) summarize(hits int, elapsed time.Duration) {
	if !s.asJSON || s.Stdout.Terminal {
		s.Aside("%s in %s", console.Count(int64(hits), "hit"), console.Duration(elapsed))
	}
}
