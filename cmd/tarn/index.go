package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/console"
	"github.com/tarn/tarn/internal/input"
	"github.com/tarn/tarn/internal/shardset"
	"github.com/tarn/tarn/tokenize"
)

type indexCommand struct {
	*console.Console
	writingFlags
	options   optionsFlag
	input     input.Options
	noStore   bool
	separator string
	part      tableFlags

	rowsPerShard, firstID int64
	// fieldsInOptions says that an option, not --column, named the columns.
	fieldsInOptions bool
	// inputHasIDs says that the rows come with their ids, and are not to be numbered.
	inputHasIDs bool
}

func newIndex(c *console.Console) *cobra.Command {
	x := &indexCommand{Console: c}
	cmd := &cobra.Command{
		Use:   "index INPUT... -o ARCHIVE",
		Short: "Build an archive from files",
		Long: `Build an archive from JSON Lines, CSV, TSV, Parquet or plain lines, which may
be compressed with gzip or zstd. "-" is standard input. A folder gives a row
for each text file in it, with the columns path and text. A Paimon table gives
its rows, and is not changed.

Rows are numbered from 0, and every column that holds text is indexed and
stored, unless the flags say otherwise.`,
		Example: `  tarn index "$(go env GOROOT)" -o go.tarn
  tarn index posts.csv -o posts.tarn --column title --column body --id-column id
  tarn index parts/*.jsonl.zst -o zh.tarn --option tokenizer=jieba --store title,url
  tarn index posts.parquet -o s3://bucket/index/ --rows-per-shard 100000
  journalctl | tarn index - -o log.tarn --option stem=false`,
		Args: takes(1, math.MaxInt),
		RunE: interruptible(x.run),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	x.addOutputTo(cmd)
	flags.StringSliceVar(&x.input.Text, "column", nil, "index the column `NAME` (repeatable; default: all that hold text)")
	flags.StringVar(&x.input.ID, "id-column", "", "take row ids from the column `NAME`")
	flags.StringSliceVar(&x.input.Store, "store", nil, "store these columns (`NAMES`, with commas) in place of the indexed ones")
	flags.BoolVar(&x.noStore, "no-store", false, "store no columns: hits are only row ids and scores")
	x.options.addTo(cmd)
	flags.Func("rows-per-shard", "make -o a folder, with a shard for every `N` rows", x.setRowsPerShard)
	flags.Func("first-id", "number the rows from `ID` instead of 0", x.setFirstID)
	flags.StringVar((*string)(&x.input.Format), "format", "", "read as `FORMAT`: "+strings.Join(formatNames(), ", ")+" (default: by name or content)")
	flags.StringVar(&x.separator, "separator", "", "the `CHARACTER` between the fields of CSV (default: whichever of , ; | and tab fits)")
	flags.IntVar(&x.input.HeaderLine, "header-line", 0, "the line `N` of CSV or TSV that names the columns")
	flags.BoolVar(&x.input.NoHeader, "no-header", false, "CSV or TSV has no header: its columns are column1, column2, …")
	flags.BoolVar(&x.input.NoQuotes, "no-quotes", false, "CSV or TSV quotes no field: a quote is text wherever it stands")
	x.part.addTo(cmd)
	x.addTo(cmd)
	return cmd
}

func formatNames() (names []string) {
	for _, format := range input.Formats {
		names = append(names, string(format))
	}
	return names
}

func (x *indexCommand) setRowsPerShard(text string) (err error) {
	if x.rowsPerShard, err = strconv.ParseInt(text, 10, 64); err != nil || x.rowsPerShard < 1 {
		return errors.New("give a whole number above 0")
	}
	return nil
}

func (x *indexCommand) setFirstID(text string) (err error) {
	x.firstID, err = input.ParseRowID(text)
	return err
}

func (x *indexCommand) run(ctx context.Context, paths []string) error {
	if err := cmp.Or(checkOneStdin(paths...), x.checkFlags(), x.checkOutsideTables(ctx, paths)); err != nil {
		return err
	}
	start := time.Now()
	x.input.Stdin, x.input.TempDir, x.input.Skip = os.Stdin, x.tempDir, x.output
	x.input.Table = x.part.OpenOptions
	x.input.Remark = func(text string) { x.Remark("%s", text) }
	stop := x.Progress(func() console.Status { return console.Status{Action: "Reading"} })
	in, err := input.Open(ctx, paths, x.input)
	if stop(); err != nil {
		return err
	}
	defer in.Close()
	if err := x.fitToTables(in, paths); err != nil {
		return err
	}
	for err = input.ErrNewColumns; errors.Is(err, input.ErrNewColumns); {
		err = x.build(ctx, in, paths, start)
	}
	return err
}

func (x *indexCommand) build(ctx context.Context, in *input.Input, paths []string, start time.Time) error {
	out, err := x.createDestination(ctx, paths)
	if err != nil {
		return err
	}
	defer out.Discard()
	if text, _ := in.Columns(); len(x.input.Text) == 0 {
		x.Remark("indexing %s", console.List(text))
	}
	b := &build{indexCommand: x, in: in, out: out}
	stop := x.Progress(b.status)
	err = b.run(ctx)
	if stop(); err == nil {
		b.report(time.Since(start))
	}
	return err
}

func (x *indexCommand) createDestination(ctx context.Context, inputs []string) (destination, error) {
	if x.rowsPerShard > 0 {
		return shardset.NewBuilder(ctx, x.output)
	}
	out, err := createOutput(ctx, x.Console, x.output, inputs)
	return oneArchive{out}, err
}

func (x *indexCommand) checkFlags() error {
	if x.separator == `\t` || x.separator == "tab" {
		x.separator = "\t"
	}
	x.input.Format = input.Format(strings.ToLower(string(x.input.Format)))
	switch {
	case x.noStore && len(x.input.Store) > 0:
		return usagef("--store and --no-store cannot go together")
	case x.firstID > 0 && x.input.ID != "":
		return usagef("--first-id and --id-column cannot go together")
	case x.rowsPerShard > 0 && x.output == stdout:
		return usagef("--rows-per-shard writes a folder, which cannot go to standard output")
	case x.input.Format != "" && !slices.Contains(input.Formats, x.input.Format):
		return usagef("unknown --format %q; the formats are %s", x.input.Format, strings.Join(formatNames(), ", "))
	case len(x.separator) > 1 || strings.ContainsAny(x.separator, "\" \r\n"):
		return usagef(`--separator must be one ASCII character other than a space or a quote, or \t`)
	case x.input.HeaderLine < 0 || x.input.HeaderLine > 0 && x.input.NoHeader:
		return usagef("--header-line counts from 1, and cannot go with --no-header")
	case x.separator != "":
		x.input.Separator = x.separator[0]
	}

	// Options for single fields cannot be checked until the columns are known.
	general := maps.Clone(x.options)
	maps.DeleteFunc(general, func(key, _ string) bool { return strings.Contains(strings.ToLower(key), "fields.") })
	parsed, err := tokenize.ParseOptions(general)
	switch {
	case err != nil:
		return usageError{err}
	case !parsed.Unnamed && len(x.input.Text) > 0:
		return usagef("name the columns with --column or with the option text-fields, not both")
	case !parsed.Unnamed:
		x.fieldsInOptions = true
		for _, field := range parsed.Fields {
			x.input.Text = append(x.input.Text, field.Name)
		}
	}
	return x.apply()
}

// writerOptions returns the user's options, with the input's columns as their fields.
func (x *indexCommand) writerOptions(text, stored []string) (engine.WriterOptions, error) {
	options := maps.Clone(x.options)
	if !x.fieldsInOptions {
		options["text-fields"] = strings.Join(text, ",")
	}
	if _, err := tokenize.ParseOptions(options); err != nil {
		return engine.WriterOptions{}, usageError{err}
	}
	if len(stored) == 0 && !x.noStore {
		stored = text
	}
	return engine.WriterOptions{Options: options, Store: stored, Threads: x.threads, Memory: int64(x.memory), TempDir: x.tempDir}, nil
}
