package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/tarn/tarn/internal/console"
	"github.com/tarn/tarn/paimon"
)

func newTable(c *console.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "table",
		Short: "Manage the indexes of a Paimon table, or filter its rows",
		Long: `Manage the indexes of an Apache Paimon table. A TABLE is the table's own folder,
such as warehouse/db.db/articles, as a path or URL. "tarn search" takes one as
its SOURCE, and "tarn index" as its INPUT.`,
		Example: `  tarn table indexes warehouse/db.db/articles
  tarn table scan warehouse/db.db/articles --where "lang = 'de'"`,
		Args: refuseUnknownCommand,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },

		SuggestionsMinimumDistance: 2,
	}
	cmd.AddCommand(newIndexes(c), newCreateIndex(c), newDropIndex(c), newPlan(c), newScan(c))
	return cmd
}

// tableFlags choose the part of a table that is read.
type tableFlags struct{ paimon.OpenOptions }

func (f *tableFlags) addTo(cmd *cobra.Command) {
	f.addPartitionsTo(cmd)
	cmd.Flags().Func("snapshot", "read a table as of the snapshot `ID`", f.setSnapshot)
	cmd.Flags().StringVar(&f.Tag, "tag", "", "read a table as of the tag `NAME`")
	cmd.MarkFlagsMutuallyExclusive("snapshot", "tag")
}

// setSnapshot refuses 0, which the options would take for the latest.
func (f *tableFlags) setSnapshot(text string) (err error) {
	if f.Snapshot, err = strconv.ParseInt(text, 10, 64); err != nil || f.Snapshot < 1 {
		return errors.New("a snapshot's id is a whole number, from 1")
	}
	return nil
}

func (f *tableFlags) addPartitionsTo(cmd *cobra.Command) {
	cmd.Flags().Func("partition", "take only a table's partition `KEY=VALUE`[,KEY=VALUE] (repeatable)", f.addPartition)
}

// addPartition takes a comma for a part of the value unless another key follows it.
func (f *tableFlags) addPartition(text string) error {
	values, key := map[string]string{}, ""
	for part := range strings.SplitSeq(text, ",") {
		name, value, startsKey := strings.Cut(part, "=")
		name = strings.TrimSpace(name)
		switch _, repeated := values[name]; {
		case startsKey && repeated:
			return fmt.Errorf("%s has two values; give the flag once for each partition", name)
		case startsKey:
			key, values[name] = name, value
		case key == "":
			return errors.New("the form is KEY=VALUE")
		default:
			values[key] += "," + part
		}
	}
	f.Partitions = append(f.Partitions, values)
	return nil
}

func (f *tableFlags) given() bool { return f.Snapshot != 0 || f.Tag != "" || len(f.Partitions) > 0 }

func newIndexes(c *console.Console) *cobra.Command {
	var part tableFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "indexes TABLE",
		Short:   "Show each index's coverage, size and options",
		Example: `  tarn table indexes warehouse/db.db/articles --partition dt=2026-01-31`,
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return showIndexes(cmd.Context(), c, args[0], part, asJSON)
		},
	}
	part.addTo(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object for each index")
	return cmd
}

func showIndexes(ctx context.Context, c *console.Console, location string, part tableFlags, asJSON bool) error {
	table, err := paimon.Open(ctx, location, part.OpenOptions)
	if err != nil {
		return err
	}
	indexes, err := table.Indexes(ctx)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, index := range indexes {
		if asJSON {
			err = errors.Join(err, c.JSON(index))
			continue
		}
		var options []string
		for _, key := range slices.Sorted(maps.Keys(index.Options)) {
			options = append(options, key+"="+index.Options[key])
		}
		rows = append(rows, []string{
			console.Clean(index.Column), console.Clean(index.Type), humanize.Comma(index.Indexed), humanize.Comma(index.Unindexed),
			humanize.Comma(int64(index.Files)), console.Size(index.Bytes), console.Clean(strings.Join(options, " ")),
		})
	}
	if len(rows) > 0 {
		c.Table("llrrrrl", []string{"column", "type", "indexed rows", "unindexed", "files", "size", "options"}, rows)
	}
	if len(indexes) == 0 {
		c.Remark("%s has no index", displayName(location))
	}
	return err
}
