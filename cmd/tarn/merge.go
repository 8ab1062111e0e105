package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/spf13/cobra"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/console"
)

type mergeCommand struct {
	*console.Console
	writingFlags
	deleted  []string
	shiftIDs bool
}

func newMerge(c *console.Console) *cobra.Command {
	m := &mergeCommand{Console: c}
	cmd := &cobra.Command{
		Use:   "merge SOURCE... -o ARCHIVE",
		Short: "Join archives into one, and drop deleted rows",
		Long: `Join archives that have the same options into one, without their source
files. Rows keep their ids, which must then differ, unless --shift-ids is given.`,
		Example: `  tarn merge monday.tarn tuesday.tarn -o week.tarn --shift-ids
  tarn merge posts.tarn --deleted spam.txt -o clean.tarn`,
		Args: takes(1, math.MaxInt),
		RunE: interruptible(m.run),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	m.addOutputTo(cmd)
	flags.StringArrayVar(&m.deleted, "deleted", nil, "drop the row ids in `FILE`: give it once for all the sources, or once for each")
	flags.BoolVar(&m.shiftIDs, "shift-ids", false, "add to each source's ids one more than the last id before it")
	m.addTo(cmd)
	return cmd
}

func (m *mergeCommand) run(ctx context.Context, locations []string) error {
	switch {
	case len(m.deleted) > 1 && len(m.deleted) != len(locations):
		return usagef("give --deleted once for all the sources, or once for each")
	case slices.Contains(m.deleted, ""):
		return usagef("--deleted has an empty name; for no deletions, name an empty file")
	}
	if err := cmp.Or(checkOneStdin(slices.Concat(locations, m.deleted)...), m.apply()); err != nil {
		return err
	}
	start := time.Now()
	o := opener{keepAll: true}
	defer o.Close()
	sources, err := inParallel(ctx, locations, o.resolve)
	if err != nil {
		return err
	}
	inputs, err := m.openInputs(ctx, &o, sources)
	if err != nil {
		return err
	}
	read := slices.Concat(locations, m.deleted)
	for _, shard := range allShards(sources) {
		read = append(read, shard.Name)
	}
	size, err := m.rewrite(ctx, m.Console, "Merging", read, func(out io.Writer, opts engine.BuildOptions) (int64, error) {
		return engine.Merge(ctx, out, inputs, opts)
	})
	if errors.As(err, new(*engine.DuplicateRowError)) {
		return fmt.Errorf("%w; --shift-ids puts each source's rows after those before it", err)
	}
	if err != nil {
		return err
	}
	m.Remark("%s: %s merged into %s in %s", outputName(m.output), console.Count(int64(len(inputs)), "archive"), console.Size(size), console.Duration(time.Since(start)))
	return nil
}

func (m *mergeCommand) openInputs(ctx context.Context, o *opener, sources []source) (inputs []engine.MergeInput, err error) {
	var deleted *roaring64.Bitmap
	last := int64(-1) // of the ids so far
	for i, src := range sources {
		if i < len(m.deleted) {
			if deleted, err = readRowIDs(ctx, m.deleted[i]); err != nil {
				return nil, err
			}
		}
		readers, err := o.heads(ctx, src.shards)
		if err != nil {
			return nil, err
		}
		before := int64(-1)
		if m.shiftIDs {
			before = last
		}
		for j, shard := range src.shards {
			if before >= 0 && shard.Last >= math.MaxInt64-before {
				return nil, fmt.Errorf("%s: shifting its row ids would take them past 2^63", shard.Name)
			}
			last = max(last, before+1+shard.Last)
			inputs = append(inputs, engine.MergeInput{Reader: readers[j], Deleted: deleted, Offset: before + 1 + shard.Offset})
		}
	}
	return inputs, nil
}
