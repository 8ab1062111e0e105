package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tarn/tarn/internal/input"
	"github.com/tarn/tarn/storage"
)

// A usageError is a fault in the command line, rather than in what it names.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// withoutSecrets is for an error that may quote the command line, as those of cobra and pflag do.
func withoutSecrets(err error) error {
	quotedOrWord := regexp.MustCompile(`"(\\.|[^"\\])*"|\S+`)
	return errors.New(quotedOrWord.ReplaceAllStringFunc(err.Error(), func(part string) string {
		if text, err := strconv.Unquote(part); err == nil && part[0] == '"' {
			return strconv.Quote(storage.Redact(text))
		}
		return storage.Redact(part)
	}))
}

// takes checks the number of arguments, and shows them if it is wrong.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("too few arguments; the form is: %s %s", cmd.Parent().CommandPath(), cmd.Use)
		case len(args) > most:
			return fmt.Errorf("too many arguments; the form is: %s %s (put quotes around several words)", cmd.Parent().CommandPath(), cmd.Use)
		}
		return nil
	}
}

// guardFlag makes a flag refuse an empty name, such as an unset variable gives, and a second
// name if it takes one. Either slip would silently lift a filter, or take in every column.
func guardFlag(flag *pflag.Flag) {
	switch flag.Value.Type() {
	case "string":
		flag.Value = &guardedNames{Value: flag.Value, one: true}
	case "stringSlice":
		flag.Value, flag.DefValue = &guardedNames{Value: flag.Value}, "" // or the help would show "[]"
	}
}

type guardedNames struct {
	pflag.Value
	one, given bool
}

func (n *guardedNames) Set(text string) error {
	switch {
	case text == "":
		return errors.New("it is empty")
	case n.one && n.given && text != n.String():
		return fmt.Errorf("the flag takes one value, and already has %q", n.String())
	}
	n.given = true
	return n.Value.Set(text)
}

func checkOneStdin(locations ...string) error {
	if i := slices.Index(locations, input.Stdin); i >= 0 && slices.Contains(locations[i+1:], input.Stdin) {
		return usagef(`standard input ("-") can be read only once`)
	}
	return nil
}

// readRowIDs reads the file that --pre-filter or --deleted names, if any.
func readRowIDs(ctx context.Context, location string) (*roaring64.Bitmap, error) {
	if location == "" {
		return nil, nil
	}
	return input.ReadRowIDs(ctx, location, os.Stdin)
}

// optionsFlag gathers --option KEY=VALUE. A value may hold commas.
type optionsFlag map[string]string

func (o *optionsFlag) addTo(cmd *cobra.Command) {
	*o = optionsFlag{}
	cmd.Flags().Var(o, "option", "set an option of the analyzer or of scoring, such as language=german (repeatable)")
}

func (o *optionsFlag) Type() string   { return "KEY=VALUE" }
func (o *optionsFlag) String() string { return "" }

func (o *optionsFlag) Set(text string) error {
	key, value, ok := strings.Cut(text, "=")
	if !ok {
		return errors.New("the form is KEY=VALUE")
	}
	(*o)[key] = value
	return nil
}

// sizeFlag is a number of bytes.
type sizeFlag int64

func (s *sizeFlag) Type() string   { return "SIZE" }
func (s *sizeFlag) String() string { return humanize.IBytes(uint64(*s)) }

func (s *sizeFlag) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n < 1_000_000 || n > math.MaxInt64/2 {
		return errors.New("give a size of 1MB or more, such as 500MB or 2GiB")
	}
	*s = sizeFlag(n)
	return nil
}

// writingFlags are shared by the commands that write an archive.
type writingFlags struct {
	output string
	resourceFlags
}

// resourceFlags say what a build may use.
type resourceFlags struct {
	threads int
	memory  sizeFlag
	tempDir string
}

const (
	defaultMemory = 256 << 20
	// otherMemory is room, beside the writer's budget, for reading the input
	// and for garbage that the collector has yet to reach.
	otherMemory = 160 << 20
)

func (w *writingFlags) addOutputTo(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&w.output, "output", "o", "", "the `ARCHIVE` to write, or - for standard output")
}

func (w *writingFlags) apply() error {
	if w.output == "" {
		return usagef("name the archive to write with -o")
	}
	return w.resourceFlags.apply()
}

func (w *resourceFlags) addTo(cmd *cobra.Command) {
	w.memory = defaultMemory
	flags := cmd.Flags()
	flags.IntVar(&w.threads, "threads", 0, "work on `N` threads (default: one for each core)")
	flags.Var(&w.memory, "memory", "how much the writer may hold before it spills to disk")
	flags.StringVar(&w.tempDir, "temp-dir", "", "the `DIR` for spilled files (default: the system's)")
}

// apply checks the flags, and holds the process to the memory that they allow.
func (w *resourceFlags) apply() error {
	if w.threads < 0 {
		return usagef("--threads cannot be negative")
	}
	// Otherwise a slip here would come to light only at the first spill.
	if w.tempDir != "" {
		if info, err := os.Stat(w.tempDir); err != nil || !info.IsDir() {
			return usagef("--temp-dir: %s is not a folder", w.tempDir)
		}
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(w.memory) + otherMemory)
	}
	return nil
}
