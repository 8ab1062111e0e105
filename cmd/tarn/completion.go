package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func newCompletion() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print a script for shell completion",
		Long: `Print a script that completes commands, flags and their values. Load it from the
shell's start-up file. Bash needs the package bash-completion, and zsh compinit.`,
		Example: `  tarn completion bash > ~/.local/share/bash-completion/completions/tarn
  tarn completion zsh > "${fpath[1]}/_tarn"
  tarn completion fish > ~/.config/fish/completions/tarn.fish`,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args:      cobra.MatchAll(takes(1, 1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			root, out := cmd.Root(), cmd.OutOrStdout()
			switch args[0] {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, true)
			}
			return root.GenPowerShellCompletionWithDesc(out)
		},
	}
}

// completeFlag says what a flag's value may be, by the word that stands for it in
// the help. A flag that has a completion of its own keeps it.
func completeFlag(cmd *cobra.Command, flag *pflag.Flag) {
	complete := cobra.NoFileCompletions
	switch word, _ := pflag.UnquoteUsage(flag); word {
	case "", "FILE", "ARCHIVE":
		return
	case "DIR":
		complete = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case "FORMAT":
		complete = oneOf(formatNames()...)
	case "MODE":
		complete = oneOf("fast", "full", "detail")
	}
	_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete)
}

func oneOf(values ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
}

// textThenFiles completes the arguments of a command whose first is no file.
func textThenFiles(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveDefault
}
