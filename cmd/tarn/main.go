// Tarn builds and searches full-text indexes. "tarn --help" lists its
// commands, and docs/command.md describes them.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tarn/tarn/internal/console"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130 // as shells report Ctrl-C
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	signal.Ignore(syscall.SIGPIPE)
	c := console.New()
	root := newRoot(c)
	root.SetArgs(protectQuery(root, args))
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	cmd, err := root.ExecuteC()
	flushErr := c.Out.Flush()
	switch err = cmp.Or(err, flushErr); {
	case err == nil, errors.Is(flushErr, syscall.EPIPE) && errors.Is(err, flushErr): // as after "| head"
		return 0
	case errors.Is(err, context.Canceled):
		c.Error(errors.New("interrupted"))
		return exitInterrupted
	case !started, errors.As(err, new(usageError)):
		c.Error(err)
		c.Remark("Run '%s --help' for usage.", cmd.CommandPath())
		return exitUsage
	}
	c.Error(err)
	return exitFailure
}

// interruptible is for the commands that write: the first signal lets them
// remove their unfinished files, and a second kills them. The others need no warning.
func interruptible(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), interruptions()...)
		defer stop()
		context.AfterFunc(ctx, stop)
		err := run(ctx, args)
		if err != nil && ctx.Err() != nil {
			return context.Canceled
		}
		return err
	}
}

func interruptions() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) { // under nohup
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

func newRoot(c *console.Console) *cobra.Command {
	root := &cobra.Command{
		Use:   "tarn",
		Short: "Build and search full-text indexes",
		Long: `Tarn builds a full-text index as one file, an archive, and searches it.
A SOURCE is an archive or a folder of them. Wherever a command takes a path it
also takes an http, https, s3 or hdfs URL.`,
		Example: `  tarn index articles.jsonl -o articles.tarn
  tarn search '"data lake" +paimon' articles.tarn`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          refuseUnknownCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },

		SuggestionsMinimumDistance: 2,
	}
	root.SetOut(c.Out)
	root.AddCommand(newIndex(c), newSearch(c), newNearest(c), newInspect(c), newVerify(c), newAnalyze(c), newMerge(c), newTable(c), newConvert(c))
	return root
}

func refuseUnknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return fmt.Errorf("unknown command %q", args[0])
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(unknown)"
}
