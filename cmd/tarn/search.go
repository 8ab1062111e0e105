package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/storage"
)

type searchCommand struct {
	*console.Console
	options                                 engine.SearchOptions
	column, preFilter, deleted              string
	count, explain, stats, asJSON, snippets bool
	nativeScores                            bool
	table                                   tableSearchFlags
	hybrid                                  hybridFlags
}

func newSearch(c *console.Console) *cobra.Command {
	s := &searchCommand{Console: c}
	cmd := &cobra.Command{
		Use:   "search QUERY SOURCE...",
		Short: "Find the best rows for a query",
		Long: `Find the best rows, by BM25. A SOURCE is an archive or a folder of them, and "-"
is standard input. Several archives rank as one of all their rows would. The one
SOURCE may also be a Paimon table, which ranks as it does in Paimon.

A QUERY that starts with { is JSON. Any other is text, in which whatever is
not this syntax is searched for as words:

  lake paimon      either word         "data lake"     a phrase
  +lake -draft     must, must not      "data lake"~2   a loose phrase
  a AND (b OR c)   also NOT            title:lake      in one column
  run*  app?e      patterns            colour~1        one edit away
  lake^2           twice the weight

The QUERY "-" is read from standard input.`,
		Example: `  tarn search 'graceful shutdown' go.tarn
  tarn search '+"data lake" -draft title:paimon^2' s3://bucket/index/ --json
  tarn search 'data lake' warehouse/db.db/articles --mode full --select id,title
  tarn search lake warehouse/db.db/articles --where "year >= 2020 AND lang IN ('en', 'de')"
  tarn search '{"match": {"query": "lake", "fuzziness": 1}}' posts.tarn --count`,
		Args:              takes(2, math.MaxInt),
		ValidArgsFunction: textThenFiles,
		RunE:              func(cmd *cobra.Command, args []string) error { return s.run(cmd.Context(), args[0], args[1:]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.IntVarP(&s.options.Limit, "limit", "n", 10, "show the best `N` rows")
	flags.Func("after", "show the page after the hit `SCORE:ROW_ID`", s.setAfter)
	flags.StringVar(&s.column, "column", "", "search only the column `NAME`")
	flags.Func("min-score", "keep only scores above `S`", s.setMinScore)
	flags.StringVar(&s.preFilter, "pre-filter", "", "allow only the row ids in `FILE`: one a line, or a .roaring bitmap")
	flags.StringVar(&s.deleted, "deleted", "", "leave out the row ids in `FILE`")
	flags.BoolVar(&s.nativeScores, "native-scores", false, "score each archive by its own statistics, as Paimon does")
	flags.BoolVar(&s.count, "count", false, "print only how many rows match")
	flags.BoolVar(&s.explain, "explain", false, "show how the query was read, and what each score is made of")
	flags.BoolVar(&s.stats, "stats", false, "report reads, rounds, bytes and cache hits")
	flags.BoolVar(&s.asJSON, "json", false, "print a JSON object for each hit, with its whole stored row")
	flags.BoolVar(&s.snippets, "snippets", false, "with --json, add each matching column's snippet as HTML")
	s.table.addTo(cmd)
	s.hybrid.addTo(cmd)
	return cmd
}

func parseScore(text string) (float32, error) {
	score, err := strconv.ParseFloat(text, 32)
	if err != nil || math.IsNaN(score) {
		return 0, fmt.Errorf("%q is not a score", text)
	}
	return float32(score), nil
}

func (s *searchCommand) setMinScore(text string) error {
	score, err := parseScore(text)
	s.options.MinScore = &score
	return err
}

func (s *searchCommand) setAfter(cursor string) error {
	scoreText, idText, _ := strings.Cut(cursor, ":")
	score, scoreErr := parseScore(scoreText)
	id, idErr := input.ParseRowID(idText)
	if scoreErr != nil || idErr != nil {
		return errors.New("the form is SCORE:ROW_ID, such as 3.1415927:42")
	}
	s.options.After = &engine.Hit{RowID: id, Score: score}
	return nil
}

// prepare checks the flags, and reads the files that they name.
func (s *searchCommand) prepare(ctx context.Context, locations []string) (err error) {
	if err := s.checkFlags(locations); err != nil {
		return err
	}
	if s.options.PreFilter, err = readRowIDs(ctx, s.preFilter); err != nil {
		return err
	}
	s.options.Deleted, err = readRowIDs(ctx, s.deleted)
	return err
}

func (s *searchCommand) run(ctx context.Context, text string, locations []string) (err error) {
	if text == input.Stdin {
		if text, err = s.readQueryText(locations); err != nil {
			return err
		}
	}
	if err := s.prepare(ctx, locations); err != nil {
		return err
	}
	const attempts = 3
	for range attempts {
		var outdated bool
		if outdated, err = s.attempt(ctx, text, locations); !outdated {
			break
		}
	}
	return err
}

// readQueryText takes a query from standard input, which has room for more than an argument has.
func (s *searchCommand) readQueryText(locations []string) (string, error) {
	if err := checkOneStdin(append([]string{input.Stdin, s.preFilter, s.deleted}, locations...)...); err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(os.Stdin, query.MaxBytes+1))
	if len(text) > query.MaxBytes {
		return "", errors.New("the query is longer than the limit of 1 MiB")
	}
	return strings.TrimPrefix(string(text), "\ufeff"), err
}

// attempt reports as outdated a shard that a rebuild may have removed since its
// manifest was read, while there is still time to start again.
func (s *searchCommand) attempt(ctx context.Context, text string, locations []string) (outdated bool, err error) {
	a := answer{searchCommand: s, start: time.Now()}
	var o opener
	defer o.Close()
	sources, err := inParallel(ctx, locations, o.resolve)
	switch {
	case errors.Is(err, errTable) && len(locations) == 1:
		if a.index, err = s.openTable(ctx, locations[0], text); err != nil {
			return false, err
		}
		a.column = "" // the table has taken it into account
		if s.hybrid.query != nil {
			return false, a.runHybrid(ctx, text)
		}
		return false, a.run(ctx, text)
	case errors.Is(err, fs.ErrNotExist) && (len(locations) > 1 || strings.HasSuffix(text, ".tarn")) && !strings.ContainsAny(locations[0], "./"):
		return false, fmt.Errorf("%w; the QUERY comes first, with quotes around several words", err)
	case err != nil:
		return false, err
	case s.table.given(), s.hybrid.query != nil:
		return false, usagef("--where, --mode, --select, --partition, --snapshot, --tag and --vector are for a SOURCE that is a Paimon table")
	}
	archives, err := o.openSearchable(ctx, allShards(sources), s.options.PreFilter, s.nativeScores)
	if err == nil {
		a.index, a.unlike = archives, archives.unlike
		err = a.run(ctx, text)
	}
	return (errors.Is(err, fs.ErrNotExist) || errors.Is(err, storage.ErrChanged)) && !a.printed, err
}

func (s *searchCommand) checkFlags(locations []string) error {
	switch {
	case s.options.Limit < 1:
		return usagef("--limit must be above 0")
	case s.count && (s.explain || s.snippets || s.options.After != nil):
		return usagef("--count cannot go with --explain, --snippets or --after")
	case s.snippets && !s.asJSON:
		return usagef("--snippets needs --json")
	case s.hybrid.query == nil && s.hybrid.tuned():
		return usagef("--vector-column, --vector-weight, --nprobe, --ranker and --candidates need --vector")
	case s.hybrid.query != nil && (s.count || s.explain || s.stats || s.options.After != nil || s.options.MinScore != nil):
		return usagef("--vector cannot go with --count, --explain, --stats, --after or --min-score")
	}
	return checkOneStdin(append([]string{s.preFilter, s.deleted}, locations...)...)
}

// protectQuery keeps a query that starts with an exclusion, such as
// "-draft lake", or a vector that starts below 0, from being taken for flags:
// it puts a space in front.
func protectQuery(root *cobra.Command, args []string) []string {
	if len(args) == 0 || args[0] != "search" && args[0] != "nearest" {
		return args
	}
	search, _, _ := root.Find(args[:1])
	for i := 1; i < len(args) && args[i] != "--"; i++ {
		name, isLong := strings.CutPrefix(args[i], "--")
		switch flag := search.Flags().Lookup(name); {
		case isLong && flag != nil && flag.NoOptDefVal == "", args[i] == "-n":
			i++ // its value
		case isLong, args[i] == "-h", strings.TrimRight(args[i], "=0123456789") == "-n":
		case args[i] == input.Stdin, strings.HasPrefix(args[i], "-") && search.Flags().Lookup(args[i][1:]) != nil: // such as -json
			return args
		case strings.HasPrefix(args[i], "-"):
			return slices.Concat(args[:i], []string{" " + args[i]}, args[i+1:])
		default:
			return args
		}
	}
	return args
}
