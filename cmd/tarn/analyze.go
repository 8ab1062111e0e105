package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tarn/tarn/internal/console"
	"github.com/tarn/tarn/tokenize"
)

type analyzeCommand struct {
	*console.Console
	options optionsFlag
	column  string
	asJSON  bool
}

type shownToken struct {
	Position int    `json:"position"`
	Start    int    `json:"start"`
	End      int    `json:"end"`
	Text     string `json:"text"`
	Term     string `json:"term,omitempty"`
	Dropped  string `json:"dropped,omitempty"`
}

func newAnalyze(c *console.Console) *cobra.Command {
	a := &analyzeCommand{Console: c}
	cmd := &cobra.Command{
		Use:   "analyze TEXT [SOURCE]",
		Short: "Show the tokens of a text, and why any is dropped",
		Long:  `Show what an archive's analyzer, or one made from --option, makes of a text.`,
		Example: `  tarn analyze 'The lakes of Åland'
  tarn analyze '我来到北京清华大学' --option tokenizer=jieba
  tarn analyze 'os.Open' go.tarn --column path`,
		Args:              takes(1, 2),
		ValidArgsFunction: textThenFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			options, err := a.findOptions(cmd.Context(), args[1:])
			if err != nil {
				return err
			}
			return a.print(args[0], options)
		},
	}
	a.options.addTo(cmd)
	cmd.Flags().StringVar(&a.column, "column", "", "use the analyzer of the column `NAME` (default: the first)")
	cmd.Flags().BoolVar(&a.asJSON, "json", false, "print a JSON object for each token")
	return cmd
}

func (a *analyzeCommand) findOptions(ctx context.Context, sources []string) (*tokenize.Options, error) {
	if len(sources) == 0 {
		options, err := tokenize.ParseOptions(a.options)
		if err != nil {
			return nil, usageError{err}
		}
		return options, nil
	}
	if len(a.options) > 0 {
		return nil, usagef("an archive has its own options, so --option cannot go with one")
	}
	var o opener
	defer o.Close()
	src, err := o.resolve(ctx, sources[0])
	if err != nil {
		return nil, err
	}
	r, err := o.head(ctx, &src.shards[0])
	if err != nil {
		return nil, err
	}
	return r.Options(), nil
}

func (a *analyzeCommand) print(text string, options *tokenize.Options) (err error) {
	field := options.Fields[0]
	if a.column != "" {
		if field, err = findField(options, a.column); err != nil {
			return err
		}
	} else if len(options.Fields) > 1 {
		a.Remark("as the column %q reads it; --column chooses another", field.Name)
	}

	var rows [][]string
	for token := range field.Analyzer.TokensSeq(text) {
		shown := shownToken{Position: token.Position, Start: token.Start, End: token.End, Text: text[token.Start:token.End], Term: token.Term}
		outcome := showTerm(token.Term)
		if token.Dropped != tokenize.Kept {
			shown.Term, shown.Dropped = "", token.Dropped.String()
			outcome = a.Stdout.Paint(console.Faint, "(dropped: "+shown.Dropped+")")
		}
		if !a.asJSON {
			rows = append(rows, []string{strconv.Itoa(shown.Position), fmt.Sprintf("%d-%d", shown.Start, shown.End), showTerm(shown.Text), outcome})
		} else if err := a.JSON(shown); err != nil {
			return err
		}
	}
	if !a.asJSON {
		a.Table("rlll", []string{"position", "bytes", "text", "term"}, rows)
	}
	return nil
}
