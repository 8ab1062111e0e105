package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/console"
)

func newInspect(c *console.Console) *cobra.Command {
	var top int
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect SOURCE",
		Short: "Show an archive's options, rows, terms and bytes",
		Long: `Show an archive's options, rows, fields, bytes by section and commonest terms,
or a folder's shards.`,
		Example: `  tarn inspect posts.tarn
  tarn inspect s3://bucket/posts.tarn --top 0 --json`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if top < 0 {
				return usagef("--top cannot be negative")
			}
			found, err := inspect(cmd.Context(), args[0], top)
			switch {
			case err != nil:
				return err
			case asJSON:
				return c.JSON(found)
			}
			found.print(c)
			return nil
		},
	}
	cmd.Flags().IntVar(&top, "top", 10, "list each field's `N` commonest terms; 0 spares reading the dictionary")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func inspect(ctx context.Context, location string, top int) (*inspection, error) {
	var o opener
	defer o.Close()
	src, err := o.resolve(ctx, location)
	if err != nil {
		return nil, err
	}
	readers, err := o.heads(ctx, src.shards)
	if err != nil {
		return nil, err
	}
	first := readers[0]
	found := &inspection{Options: first.Options().Map(), Stored: append([]string{}, first.Info().Stored...)}
	for i, r := range readers {
		found.add(r.Info())
		if src.folder {
			found.Shards = append(found.Shards, inspectedShard{Name: src.shards[i].Name})
			found.Shards[i].add(r.Info())
		}
	}
	if src.folder {
		return found, nil
	}
	return found, blame(src.name, found.addContents(ctx, first, top))
}

func (found *inspection) addContents(ctx context.Context, r *engine.Reader, top int) error {
	for _, field := range r.Info().Fields {
		commonest, err := commonestTerms(ctx, r, field.Name, top)
		if err != nil {
			return err
		}
		found.Fields = append(found.Fields, inspectedField{field.Name, field.Terms, field.Tokens, commonest})
	}
	for _, section := range r.Info().Sections {
		found.Sections = append(found.Sections, inspectedSection{section.Name, section.Size})
	}
	return nil
}

// commonestTerms returns the terms that the most rows hold, ties in byte order.
func commonestTerms(ctx context.Context, r *engine.Reader, field string, top int) ([]termCount, error) {
	terms := []termCount{}
	if top == 0 {
		return terms, nil
	}
	floor := int64(0)
	prune := func() {
		slices.SortStableFunc(terms, func(a, b termCount) int { return cmp.Compare(b.Rows, a.Rows) })
		if len(terms) >= top {
			terms, floor = terms[:top], terms[top-1].Rows
		}
	}
	err := r.Terms(ctx, field, func(term string, rows int64) bool {
		if rows > floor {
			if terms = append(terms, termCount{strings.Clone(term), rows}); len(terms)/2 >= top {
				prune()
			}
		}
		return true
	})
	prune()
	return terms, err
}
