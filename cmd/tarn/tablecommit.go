package main

import (
	"bufio"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tarn/tarn/internal/console"
	"github.com/tarn/tarn/paimon"
	"github.com/tarn/tarn/vector"
)

// A commitCommand is create-index or drop-index.
type commitCommand struct {
	*console.Console
	paimon.CreateOptions
	resourceFlags
	part    tableFlags
	options optionsFlag
}

func (x *commitCommand) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&x.Column, "column", "", "the index's column, by `NAME`")
	flags.StringVar(&x.Type, "type", paimon.FullText, "the index's `TYPE`: full-text, btree, bitmap, ivf-flat, ivf-sq or ivf-pq")
	x.part.addPartitionsTo(cmd)
	flags.BoolVar(&x.NoOtherWriters, "no-other-writers", false, "state that nothing else writes to the table, and that no catalog keeps its snapshots")
}

func newCreateIndex(c *console.Console) *cobra.Command {
	x := &commitCommand{Console: c}
	cmd := &cobra.Command{
		Use:   "create-index TABLE --column NAME",
		Short: "Index the rows that a table's index does not cover yet",
		Long: `Index the rows of a column that its index does not cover yet, and commit one
snapshot. The options are the table's own, under those of the flags.

Paimon's writers can overwrite a snapshot, so the commit is safe only while none
of them runs. Once a table has a full-text index that Tarn wrote, its other
readers need Tarn's library or plug-in.`,
		Example: `  tarn table create-index warehouse/db.db/articles --column content --no-other-writers --readers-use-tarn`,
		Args:    takes(1, 1),
		RunE:    func(cmd *cobra.Command, args []string) error { return x.run(cmd, args, x.create) },
	}
	x.addFlags(cmd)
	cmd.Flags().BoolVar(&x.ReadersUseTarn, "readers-use-tarn", false, "state that the table's other readers have Tarn's library or plug-in")
	x.options.addTo(cmd)
	x.addTo(cmd)
	return cmd
}

func newDropIndex(c *console.Console) *cobra.Command {
	x := &commitCommand{Console: c}
	cmd := &cobra.Command{
		Use:   "drop-index TABLE --column NAME",
		Short: "Commit a snapshot without an index",
		Long: `Commit a snapshot without an index. Its files stay until Paimon expires the
snapshots before. The commit is safe only while no other writer runs.`,
		Example: `  tarn table drop-index warehouse/db.db/articles --column year --type btree --no-other-writers`,
		Args:    takes(1, 1),
		RunE:    func(cmd *cobra.Command, args []string) error { return x.run(cmd, args, x.drop) },
	}
	x.addFlags(cmd)
	return cmd
}

// run tries an action, which refuses before any work if the user has something to state. It
// asks between two tries, where Ctrl-C still ends the process at once.
func (x *commitCommand) run(cmd *cobra.Command, args []string, action func(context.Context, []string) error) error {
	if x.Column == "" {
		return usagef("name the column with --column")
	}
	x.Partitions = x.part.Partitions
	refusal := interruptible(action)(cmd, args)
	if !errors.Is(refusal, paimon.ErrOtherWriters) && !errors.Is(refusal, paimon.ErrOtherReaders) {
		return refusal
	}

	answers := bufio.NewScanner(os.Stdin)
	asking := x.Stderr.Terminal && term.IsTerminal(int(os.Stdin.Fd()))
	var missing []string
	for _, s := range []struct {
		reason         error
		stated         *bool
		flag, question string
	}{
		{paimon.ErrOtherWriters, &x.NoOtherWriters, "--no-other-writers", "Is every other writer stopped, and does no catalog, such as a REST one, keep the table's snapshots?"},
		{paimon.ErrOtherReaders, &x.ReadersUseTarn, "--readers-use-tarn", "Do all of the table's other readers have Tarn?"},
	} {
		if !errors.Is(refusal, s.reason) {
			continue
		}
		if x.Remark("%s: %v", s.flag, s.reason); asking {
			x.Remark("%s [y/N]", s.question)
			answers.Scan()
			answer := strings.ToLower(strings.TrimSpace(answers.Text()))
			*s.stated = answer == "y" || answer == "yes"
			asking = *s.stated
		}
		if !*s.stated {
			missing = append(missing, s.flag)
		}
	}
	if len(missing) == 0 {
		return interruptible(action)(cmd, args)
	}
	if cmd.Name() == "drop-index" {
		x.Remark("Paimon's own procedure, sys.drop_global_index, needs no such statement.")
	} else if x.Type != paimon.FullText {
		x.Remark("Paimon's own procedure, sys.create_global_index, needs no such statement.")
	} else {
		x.Remark("Two ways need neither flag: Paimon's own sys.create_global_index with Tarn's plug-in, and")
		x.Remark("'tarn index TABLE -o FOLDER', which builds an index elsewhere and changes nothing in the table.")
	}
	return errors.New("nothing was changed; if it is true, state " + strings.Join(missing, " and "))
}

func (x *commitCommand) create(ctx context.Context, args []string) error {
	if err := x.apply(); err != nil {
		return err
	}
	start, rows := time.Now(), new(paimon.Progress)
	opts := x.CreateOptions
	opts.Options, opts.Threads, opts.Memory, opts.TempDir, opts.Progress = x.options, x.threads, int64(x.memory), x.tempDir, rows
	stop := x.Console.Progress(func() console.Status {
		return console.Status{Action: "Indexing", Done: rows.Done.Load(), Total: rows.Total.Load(), Detail: console.Count(rows.Done.Load(), "row")}
	})
	commit, err := paimon.CreateIndex(ctx, args[0], opts)
	switch stop(); {
	case err != nil:
		return err
	case commit.Snapshot == 0:
		x.Remark("%s: there are no rows left to index, so nothing was committed", displayName(args[0]))
		return nil
	case commit.Removed > 0:
		x.Remark("replaced %s whose rows were rewritten, or may have been", console.Count(int64(commit.Removed), "file"))
	}
	x.Remark("%s: snapshot %d indexes %s more, in %s of %s in all, in %s", displayName(args[0]), commit.Snapshot, console.Count(commit.Rows, "row"),
		console.Count(int64(commit.Added), "file"), console.Size(commit.Bytes), console.Duration(time.Since(start)))
	if x.Type != paimon.FullText && vector.Type(x.Type).Check() != nil {
		x.Remark("Paimon's own filters on %s will now leave out rows that are appended later, until those are indexed too;", x.Column)
		x.Remark("set the table's scalar-index.search-mode to full to prevent that")
	}
	x.remarkOnHint(commit)
	return nil
}

func (x *commitCommand) drop(ctx context.Context, args []string) error {
	commit, err := paimon.DropIndex(ctx, args[0], x.CommitOptions)
	if err == nil {
		x.Remark("%s: snapshot %d drops %s", displayName(args[0]), commit.Snapshot, console.Count(int64(commit.Removed), "index file"))
		x.remarkOnHint(commit)
	}
	return err
}

func (x *commitCommand) remarkOnHint(commit paimon.Commit) {
	if commit.HintErr != nil {
		x.Remark("warning: the commit stands, but the hint snapshot/LATEST is out of date: %v", commit.HintErr)
	}
}
