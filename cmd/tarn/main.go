// Tarn builds and searches full-text indexes. "tarn --help" lists its
// commands, and docs/command.md describes them.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tarn/tarn/internal/console"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130 // as shells report Ctrl-C
)

func main() {
	delayCollection()
	os.Exit(run(os.Args[1:]))
}

// delayCollection puts the first garbage collection off from 4 MB to 64 MB, which
// most searches never reach. The later ones come as usual.
func delayCollection() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(1600)
		runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}

func run(args []string) int {
	signal.Ignore(syscall.SIGPIPE)
	c := console.New()
	root := newRoot(c)
	root.SetArgs(protectQuery(root, args))
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteC()
	flushErr := c.Out.Flush()
	var interrupted interruption
	switch err = cmp.Or(err, flushErr); {
	case err == nil, errors.Is(flushErr, syscall.EPIPE) && errors.Is(err, flushErr): // as after "| head"
		return 0
	case errors.As(err, &interrupted):
		c.Error(err)
		interrupted.raise()
		return exitInterrupted
	case !started, errors.As(err, new(usageError)):
		c.Error(withoutSecrets(err))
		c.Remark("Run '%s --help' for usage.", cmd.CommandPath())
		return exitUsage
	}
	c.Error(err)
	return exitFailure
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
		Version:       currentVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          refuseUnknownCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },

		SuggestionsMinimumDistance: 2,
	}
	root.SetOut(c.Out)
	root.AddCommand(newIndex(c), newSearch(c), newNearest(c), newInspect(c), newVerify(c), newAnalyze(c), newMerge(c), newTable(c), newConvert(c), newCompletion())
	root.Flags().Bool("version", false, "print the version") // with no -v
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args, help.Example = refuseUnknownTopic, "  tarn help table create-index"
	eachCommand(root, func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			guardFlag(flag)
			completeFlag(cmd, flag)
		})
	})
	return root
}

func refuseUnknownCommand(root *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case args[0] == "version":
		return errors.New(`unknown command "version"; did you mean --version?`)
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return fmt.Errorf("unknown command %q", args[0])
}

// refuseUnknownTopic checks the arguments of "tarn help".
func refuseUnknownTopic(help *cobra.Command, args []string) error {
	cmd, rest, err := help.Root().Find(args)
	if err != nil {
		return err
	}
	return refuseUnknownCommand(cmd, rest)
}

// eachCommand visits a command and all those below it.
func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, below := range cmd.Commands() {
		eachCommand(below, visit)
	}
}
