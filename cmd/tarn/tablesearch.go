package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/highlight"
	"github.com/tarn/tarn/internal/console"
	"github.com/tarn/tarn/paimon"
	"github.com/tarn/tarn/query"
	"github.com/tarn/tarn/scalar"
	"github.com/tarn/tarn/tokenize"
)

// errTable is what resolving a SOURCE as archives gives for a table.
var errTable = errors.New("is a Paimon table, which only 'tarn search' takes as its one SOURCE; see also 'tarn table indexes'")

// tableSearchFlags are the flags of a query that only a table takes.
type tableSearchFlags struct {
	tableFlags
	mode       string
	projection []string
	where      scalar.Predicate
	filtered   bool
}

func (f *tableSearchFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().Func("where", "take only a table's rows that pass `FILTER`, as in SQL (repeatable)", func(text string) error {
		where, err := scalar.Parse(text)
		if f.filtered {
			where = scalar.And(f.where, where)
		}
		f.where, f.filtered = where, true
		return err
	})
	modes := []string{string(paimon.Fast), string(paimon.Full), string(paimon.Detail)}
	cmd.Flags().Func("mode", "in a table, leave out unindexed rows (`MODE` fast) or search them too (full, detail)", func(mode string) error {
		if f.mode = strings.ToLower(mode); !slices.Contains(modes, f.mode) {
			return errors.New("the modes are " + strings.Join(modes, ", "))
		}
		return nil
	})
	_ = cmd.RegisterFlagCompletionFunc("mode", cobra.FixedCompletions(modes, cobra.ShellCompDirectiveNoFileComp))
	cmd.Flags().StringSliceVar(&f.projection, "select", nil, "show only these columns of a table (`NAMES`, with commas)")
	f.tableFlags.addTo(cmd)
}

func (f *tableSearchFlags) given() bool {
	return f.tableFlags.given() || f.filtered || f.mode != "" || len(f.projection) > 0
}

// A searchedTable is one column of a table, ready to be searched.
type searchedTable struct {
	*paimon.TextIndex
	table      *paimon.Table
	options    *tokenize.Options
	projection []string
	withNulls  bool
}

// headroom puts off the first collection, and is never touched. The search of a table allocates
// some megabytes, in which a new process would collect four times, for a seventh of its time.
var headroom []byte //nolint:unused // it works by being there

func (s *searchCommand) openTable(ctx context.Context, location, text string) (searchable, error) {
	headroom = make([]byte, 32<<20)
	table, err := paimon.Open(ctx, location, s.table.OpenOptions)
	if err != nil {
		return nil, err
	}
	if !table.HasRowIDs() && (s.options.PreFilter != nil || s.options.Deleted != nil) {
		return nil, usagef("--pre-filter and --deleted need row ids, which only a data-evolution table has")
	}
	t := &searchedTable{table: table, withNulls: s.asJSON}
	if t.projection, err = table.Projection(s.table.projection...); err != nil {
		return nil, err
	}
	column, err := searchedColumn(table, s.column, text)
	if err != nil {
		return nil, err
	}
	stop := s.Progress(func() console.Status { return console.Status{Action: "Reading the table"} })
	if err = s.applyWhere(ctx, table); err == nil {
		t.TextIndex, err = table.Text(ctx, paimon.TextOptions{Column: column, Mode: paimon.Mode(s.table.mode)})
	}
	if stop(); err != nil {
		return nil, err
	}
	if t.options, err = t.TextIndex.Options(ctx); err != nil {
		return nil, err
	}
	s.remarkOnCoverage(table, t.Coverage(), "tarn table create-index")
	return t, nil
}

// remarkOnCoverage tells of the rows that are missed or slow, and of the command that indexes them.
func (s *searchCommand) remarkOnCoverage(table *paimon.Table, c paimon.Coverage, command string) {
	if c.Reindexed > 0 {
		s.Remark("indexed again in memory: %s that may have changed; run '%s' to make searches quick again", console.Count(c.Reindexed, "row"), command)
	}
	switch left := console.Count(c.Unsearched, "row"); {
	case c.Unsearched == 0:
	case table.HasRowIDs():
		s.Remark("not searched: %s that no index covers; add --mode full, or run '%s'", left, command)
	default:
		s.Remark("not searched: %s that no index covers; compact the table with Paimon to include them", left)
	}
}

// applyWhere narrows the rows that the search may rank.
func (s *searchCommand) applyWhere(ctx context.Context, table *paimon.Table) error {
	if !s.table.filtered {
		return nil
	}
	rows, err := table.Where(ctx, s.table.where, nil)
	if err == nil && s.options.PreFilter != nil {
		rows.And(s.options.PreFilter)
	}
	s.options.PreFilter = rows
	return err
}

// searchedColumn returns the one column that the flag and the query name, if they name any.
func searchedColumn(table *paimon.Table, flag, text string) (string, error) {
	var columns []string
	for _, column := range table.Columns() {
		if column.Text {
			columns = append(columns, column.Name)
		}
	}
	named, err := namedColumns(text, columns)
	if !slices.Contains(columns, "text") { // queries for Paimon's own engine call every column that
		named = slices.DeleteFunc(named, func(name string) bool { return name == "text" })
	}
	for _, name := range named {
		if flag = cmp.Or(flag, name); flag != name {
			return "", fmt.Errorf("a table is searched one column at a time, not in both %s and %s", flag, name)
		}
	}
	return flag, err
}

// namedColumns returns the columns that a query names. In the text syntax, a word with no
// column gives a clause for every field, so one that nobody can type counts those clauses.
func namedColumns(text string, columns []string) (named []string, err error) {
	const untypable = "\x00"
	var q query.Query
	if !isJSON(text) {
		q = query.ParseLenient(text, fieldNames(append(columns, untypable)))
	} else if q, err = query.ParseJSON([]byte(text)); err != nil {
		return nil, err
	}
	clauses := map[string]int{}
	eachClause(q, func(_ query.Query, column *string) { clauses[*column]++ })
	for _, name := range slices.Sorted(maps.Keys(clauses)) {
		if name != "" && clauses[name] > clauses[untypable] {
			named = append(named, name)
		}
	}
	return named, nil
}

// fieldNames is a schema whose fields keep every word.
type fieldNames []string

func (f fieldNames) Fields() []string              { return f }
func (f fieldNames) HasTokens(_, text string) bool { return strings.TrimSpace(text) != "" }

func (t *searchedTable) Options() *tokenize.Options { return t.options }
func (t *searchedTable) Archives() int              { return t.Coverage().Files }
func (t *searchedTable) Stored() []string           { return t.projection }

// Fields gives the column's name to the one field of its archives, which has none of its own.
func (t *searchedTable) Fields() []string {
	if t.options.Unnamed {
		return []string{t.Coverage().Column}
	}
	return []string{t.options.Fields[0].Name}
}

func (t *searchedTable) HasTokens(_, text string) bool {
	for token := range t.options.Fields[0].Analyzer.TokensSeq(text) {
		if token.Dropped == tokenize.Kept {
			return true
		}
	}
	return false
}

func (t *searchedTable) RowsOf(ctx context.Context, hits []engine.Hit) ([]engine.Row, error) {
	rows, err := t.table.Rows(ctx, hits, t.projection...)
	for i := 0; t.withNulls && i < len(rows); i++ {
		rows[i] = withNulls(rows[i], t.projection)
	}
	return rows, err
}

// withNulls puts in the columns that a row leaves out.
func withNulls(row engine.Row, columns []string) engine.Row {
	for at, name := range columns {
		if at == len(row) || row[at].Name != name {
			row = slices.Insert(row, at, engine.Field{Name: name, Text: "null", Literal: true})
		}
	}
	return row
}

func (t *searchedTable) SpanFinder(ctx context.Context, q query.Query) (spanFinder, error) {
	spans, err := t.Highlighter(ctx, q)
	return func(_, text string) []highlight.Span { return spans(text) }, err
}
