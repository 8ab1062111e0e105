package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/console"
	"github.com/tarn/tarn/internal/parallel"
)

func newVerify(c *console.Console) *cobra.Command {
	return &cobra.Command{
		Use:   "verify SOURCE...",
		Short: "Check every checksum and stored bound",
		Long: `Read each archive in full, and check its checksums and everything else that a
search trusts. The exit status is 1 if any is damaged.`,
		Example: `  tarn verify posts.tarn s3://bucket/index/`,
		Args:    takes(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkOneStdin(args...); err != nil {
				return err
			}
			v := verification{Console: c}
			for _, location := range args {
				v.checkSource(cmd.Context(), location)
			}
			if v.failed > 0 {
				return fmt.Errorf("%d of %s failed", v.failed, console.Count(v.failed+v.passed, "archive"))
			}
			return nil
		},
	}
}

// A verification goes on past a damaged archive, to report them all.
type verification struct {
	*console.Console
	passed, failed int64
}

func (v *verification) fail(err error) {
	v.failed++
	v.Error(err)
}

func (v *verification) checkSource(ctx context.Context, location string) {
	var o opener
	defer o.Close()
	src, err := o.resolve(ctx, location)
	if err != nil {
		v.fail(err)
		return
	}
	// An archive is checked on one core, so several are checked at once.
	for shards := range slices.Chunk(pointers(src.shards), runtime.GOMAXPROCS(0)) {
		stop := v.Progress(func() console.Status { return console.Status{Action: "Verifying"} })
		infos, errs := make([]engine.Info, len(shards)), make([]error, len(shards))
		err := parallel.Each(ctx, len(shards), len(shards), func(_ context.Context, i int) error {
			infos[i], errs[i] = checkShard(ctx, &o, shards[i])
			return nil
		})
		stop()
		for i, shard := range shards {
			v.report(shard.Name, infos[i], cmp.Or(errs[i], err))
		}
	}
}

func (v *verification) report(name string, info engine.Info, err error) {
	if err != nil {
		v.fail(err)
		return
	}
	v.passed++
	fmt.Fprintf(v.Out, "%s: ok, %s in %s\n", console.Clean(name), console.Count(info.Rows, "row"), console.Size(info.Bytes))
	_ = v.Out.Flush() // a closed pipe must not hide a damaged archive further on
}

func checkShard(ctx context.Context, o *opener, shard *engine.Shard) (engine.Info, error) {
	r, release, err := o.reader(ctx, shard)
	if err != nil {
		return engine.Info{}, err
	}
	defer release()
	info := r.Info()
	if info.Rows > 0 && (info.FirstRowID < shard.First || info.LastRowID > shard.Last) {
		return info, fmt.Errorf("%s: its row ids, %d to %d, are not those that the manifest gives it", shard.Name, info.FirstRowID, info.LastRowID)
	}
	return info, blame(shard.Name, r.Verify(ctx))
}
