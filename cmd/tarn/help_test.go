package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/tarn/tarn/internal/console"
)

// callsIn returns the arguments of each call of tarn in some lines of shell.
func callsIn(lines string) (calls [][]string) {
	word := regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`)
	for line := range strings.Lines(strings.ReplaceAll(lines, "\\\n", " ")) {
		words := word.FindAllString(line, -1)
		for slices.Contains(words, "tarn") {
			var args []string
			words = words[slices.Index(words, "tarn")+1:]
			for ; len(words) > 0 && !slices.Contains([]string{"|", ">", "<", "#"}, words[0]); words = words[1:] {
				arg := words[0]
				if strings.ContainsAny(arg[:1], `'"`) {
					arg = arg[1 : len(arg)-1]
				}
				args = append(args, arg)
			}
			calls = append(calls, args)
		}
	}
	return calls
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	eachCommand(newRoot(console.New()), func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()+" ") {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, args := range callsIn(cmd.Example) {
			root := newRoot(console.New())
			ran := false
			eachCommand(root, func(cmd *cobra.Command) {
				cmd.RunE = func(*cobra.Command, []string) error { ran = true; return nil }
			})
			root.SetArgs(protectQuery(root, args))
			if err := root.Execute(); err != nil || !ran {
				t.Errorf("tarn %q: %v", args, err)
			}
		}
	})
}
