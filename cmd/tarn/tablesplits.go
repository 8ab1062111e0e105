package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/console"
	"github.com/tarn/tarn/paimon"
	"github.com/tarn/tarn/storage"
)

// A splitCommand is plan or scan.
type splitCommand struct {
	*console.Console
	tableSearchFlags
	size      sizeFlag
	splits    string
	skip      int64 // rows still to be skipped
	countOnly bool
	count     int64
}

func newPlan(c *console.Console) *cobra.Command {
	x := &splitCommand{Console: c}
	cmd := &cobra.Command{
		Use:   "plan TABLE",
		Short: "Divide a filter into splits that any machine can scan",
		Long: `Divide a filter into splits, from the table's metadata alone. Each is one line,
which "tarn table scan" runs anywhere that can reach the table. Unless the flags
or the table name a mode, the splits give every row that passes.`,
		Example: `  tarn table plan s3://lake/db.db/articles --where "year >= 2020 AND MATCH(content, 'lake')"`,
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return x.eachPlanned(cmd.Context(), args[0], func(_ context.Context, split *paimon.Split) error { return c.JSON(split) })
		},
	}
	x.addTo(cmd)
	cmd.Flags().Var(&x.size, "split-size", "fill a split with this `SIZE` of data files (default the table's, or 128 MiB)")
	return cmd
}

func newScan(c *console.Console) *cobra.Command {
	x := &splitCommand{Console: c}
	cmd := &cobra.Command{
		Use:   "scan [TABLE | --splits FILE]",
		Short: "Print the rows that pass a filter, of a table or of splits",
		Long: `Print a JSON object for each row of a TABLE that passes a filter. With no TABLE,
run the splits that "tarn table plan" made, from --splits or standard input.`,
		Example: `  tarn table scan warehouse/db.db/articles --where "lang = 'de'" --select id,title
  tarn table plan warehouse/db.db/articles --where "lang = 'de'" | tarn table scan`,
		Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return x.scanAll(cmd.Context(), args) },
	}
	x.addTo(cmd)
	cmd.Flags().StringVar(&x.splits, "splits", "", "run the splits in `FILE`, one a line (default standard input)")
	cmd.Flags().Bool("json", true, "print a JSON object for each row, which is the only form")
	cmd.Flags().Int64Var(&x.skip, "skip", 0, "resume a scan that has printed `N` rows")
	cmd.Flags().BoolVar(&x.countOnly, "count", false, "print only how many rows pass")
	return cmd
}

type splitAction func(context.Context, *paimon.Split) error

func (x *splitCommand) eachPlanned(ctx context.Context, location string, action splitAction) error {
	table, err := paimon.Open(ctx, location, x.OpenOptions)
	if err != nil {
		return err
	}
	splits, err := table.Plan(ctx, paimon.PlanOptions{Where: x.where, Columns: x.projection, Mode: paimon.Mode(x.mode), SplitSize: int64(x.size)})
	for i := 0; i < len(splits) && err == nil; i++ {
		err = action(ctx, splits[i])
	}
	return err
}

// eachListed runs the splits in a file, or on standard input.
func eachListed(ctx context.Context, location string, action splitAction) (err error) {
	var list io.ReadCloser = os.Stdin
	if location != "" && location != "-" {
		if list, err = storage.Stream(ctx, location); err != nil {
			return err
		}
		defer list.Close()
	}
	lines := bufio.NewScanner(list)
	lines.Buffer(nil, math.MaxInt32)
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		split, err := paimon.ParseSplit(line)
		if err == nil {
			err = action(ctx, split)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	return lines.Err()
}

func (x *splitCommand) scanAll(ctx context.Context, args []string) (err error) {
	switch {
	case x.skip < 0:
		return usagef("--skip cannot be negative")
	case len(args) == 1 && x.splits != "":
		return usagef("name a TABLE or --splits, not both")
	case len(args) == 1 && args[0] != "-":
		err = x.eachPlanned(ctx, args[0], x.scan)
	case x.given():
		return usagef("a split has its query in it; give these flags to 'tarn table plan', or name a TABLE")
	default:
		err = eachListed(ctx, x.splits, x.scan)
	}
	if err == nil && x.skip > 0 {
		return fmt.Errorf("--skip is %s past the end", console.Count(x.skip, "row"))
	}
	if err == nil && x.countOnly {
		fmt.Fprintln(x.Out, x.count)
	}
	return err
}

func (x *splitCommand) scan(ctx context.Context, split *paimon.Split) error {
	var opts paimon.ScanOptions
	if x.skip > 0 || x.countOnly {
		rows, err := split.Count(ctx, opts)
		opts.Skip = min(x.skip, rows)
		x.skip, x.count = x.skip-opts.Skip, x.count+rows-opts.Skip
		if err != nil || x.countOnly || opts.Skip == rows {
			return err
		}
	}
	var line []byte
	return split.Scan(ctx, opts, func(row engine.Row) error {
		line = appendLine(line[:0], row, split.Columns())
		return x.JSONLine(line)
	})
}

// appendLine writes a table's row as JSON, with its nulls. Its names never repeat and its
// literals are valid, so it needs none of the passes that a Row's own encoding makes.
func appendLine(line []byte, row engine.Row, columns []string) []byte {
	line = append(line, '{')
	for i, name := range columns {
		if i > 0 {
			line = append(line, ',')
		}
		line, _ = jsontext.AppendQuote(line, name) // the only error is for bytes that it has replaced
		line = append(line, ':')
		switch {
		case len(row) == 0 || row[0].Name != name:
			line = append(line, "null"...)
			continue
		case row[0].Literal:
			line = append(line, row[0].Text...)
		default:
			line, _ = jsontext.AppendQuote(line, row[0].Text)
		}
		row = row[1:]
	}
	return append(line, '}', '\n')
}
