package main

import (
	"context"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/console"
)

type convertCommand struct {
	*console.Console
	writingFlags
}

func newConvert(c *console.Console) *cobra.Command {
	v := &convertCommand{Console: c}
	cmd := &cobra.Command{
		Use:   "convert FILE -o ARCHIVE",
		Short: "Rewrite an archive of Paimon's native engine as Tarn's",
		Long: `Rewrite an archive of Paimon's native engine, paimon-ftindex 0.1.0, as one of
Tarn's. Every command reads such a file as it is, but converts it anew each time.
The answers stay the same. The native engine cannot read the result.`,
		Example: `  tarn convert full-text-global-index-1f0c.index -o posts.tarn`,
		Args:    takes(1, 1),
		RunE:    interruptible(v.run),
	}
	cmd.Flags().SortFlags = false
	v.addOutputTo(cmd)
	v.addTo(cmd)
	return cmd
}

func (v *convertCommand) run(ctx context.Context, locations []string) error {
	if err := v.apply(); err != nil {
		return err
	}
	start, shard := time.Now(), newShard(locations[0])
	src, err := shard.Open(ctx)
	if err != nil {
		return err
	}
	if closer, ok := src.(io.Closer); ok {
		defer closer.Close()
	}
	size, err := v.rewrite(ctx, v.Console, "Converting", locations, func(out io.Writer, opts engine.BuildOptions) (int64, error) {
		size, err := engine.Convert(ctx, out, src, opts)
		return size, blame(shard.Name, err)
	})
	if err != nil {
		return err
	}
	v.Remark("%s: converted into %s in %s", outputName(v.output), console.Size(size), console.Duration(time.Since(start)))
	return nil
}
