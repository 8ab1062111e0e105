package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/archivetest"
	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/query"
)

// A trial starts from nothing: it reads through a fault, with an empty cache. It returns a
// call that opens what it needs, and that keeps what it has opened for the next time.
type trial struct {
	name  string
	start func(*faulttest.Fault) func(context.Context) (string, error)
}

// distant makes a source one that takes a context.
type distant struct{ io.ReaderAt }

func (d distant) ReadAtContext(_ context.Context, p []byte, offset int64) (int, error) {
	return d.ReadAt(p, offset)
}

func readerTrials() (trials []trial) {
	for _, s := range []archivetest.Sample{archivetest.Samples()[0], archivetest.Samples()[4], archivetest.NativeSamples()[3]} {
		for _, call := range s.Calls {
			for _, kind := range []string{"local", "remote", "exact"} {
				trials = append(trials, trial{fmt.Sprint(s.Name, ", ", kind, ": ", call.Name), func(fault *faulttest.Fault) func(context.Context) (string, error) {
					src, opts := fault.ReaderAt(bytes.NewReader(s.Data)), cold()
					if opts.ExactReads = kind == "exact"; kind == "remote" {
						src = distant{src}
					}
					var r *engine.Reader
					return func(ctx context.Context) (_ string, err error) {
						if r == nil {
							if r, err = engine.Open(ctx, src, opts); err != nil {
								return "", err
							}
						}
						return call.Do(ctx, r)
					}
				}})
			}
		}
	}
	return trials
}

// shardTrials also fail the opening of shards.
func shardTrials(t *testing.T) (trials []trial) {
	s := newSoak(t, 3, 100)
	for _, call := range archivetest.SearchCalls(archivetest.Queries(open(s.shards[0])), s.ids) {
		for _, opts := range []engine.ShardOptions{{}, {SharedStatistics: true}, {SharedStatistics: true, Parallel: 2}} {
			trials = append(trials, trial{fmt.Sprintf("shards with %+v: %s", opts, call.Name), func(fault *faulttest.Fault) func(context.Context) (string, error) {
				opts.Cache = archive.NewCache(1 << 20)
				shards := must(engine.NewShards(s.shardsOver(func(data []byte) (io.ReaderAt, error) {
					return fault.ReaderAt(bytes.NewReader(data)), fault.Call()
				}), opts))
				return func(ctx context.Context) (string, error) {
					got, err := call.Do(ctx, shards)
					if s.open.Load() != 0 {
						return "", fmt.Errorf("%d files are left open", s.open.Load())
					}
					return got, err
				}
			}})
		}
	}
	return trials
}

// convertTrial also fails the writes. Its memory is so little that it needs a temporary file.
func convertTrial(dir string) trial {
	return trial{"Convert", func(fault *faulttest.Fault) func(context.Context) (string, error) {
		return func(ctx context.Context) (string, error) {
			sum, src := crc32.NewIEEE(), fault.ReaderAt(bytes.NewReader(archivetest.NativeSamples()[3].Data))
			_, err := engine.Convert(ctx, fault.Writer(sum), src, engine.BuildOptions{Memory: 1, TempDir: dir})
			if left := must(os.ReadDir(dir)); len(left) > 0 {
				return "", fmt.Errorf("%v are left behind", left)
			}
			return fmt.Sprint(sum.Sum32()), err
		}
	}}
}

// eachTrial calls try with some of the trials, or all under "make stress", and with their answers.
func eachTrial(t *testing.T, try func(trial trial, want string) (runs int)) {
	dir, random, runs := t.TempDir(), seeded(t), 0
	faulttest.NoLeaks(t, dir)
	all := slices.DeleteFunc(append(readerTrials(), shardTrials(t)...), func(trial) bool { return !faulttest.Stress && random.IntN(30) > 0 })
	for _, trial := range append(all, convertTrial(dir)) {
		runs += try(trial, must(trial.start(new(faulttest.Fault))(t.Context())))
	}
	t.Log(runs, "runs of", len(all)+1, "calls")
}

func TestEachReadFailsInTurnAndTheNextCallWorks(t *testing.T) {
	eachTrial(t, func(trial trial, want string) (runs int) {
		faulttest.InTurn(t, func(fault *faulttest.Fault) {
			call := trial.start(fault)
			if got, err := call(t.Context()); fault.Struck() && !errors.Is(err, faulttest.ErrInjected) || archivetest.Blames(err) {
				t.Fatalf("%s: failure %d gives %s, %v", trial.name, runs+1, got, err)
			}
			if runs++; fault.Struck() {
				if got, err := call(t.Context()); err != nil || got != want {
					t.Fatalf("%s: after failure %d, got %s, %v, want %s", trial.name, runs, got, err, want)
				}
			}
		})
		return runs
	})
}

// expiring is a context that ends once it has been asked a number of times.
type expiring struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

func expiringAfter(ctx context.Context, asked int64) *expiring {
	c := new(expiring)
	c.Context, c.cancel = context.WithCancel(ctx)
	c.left.Store(asked)
	return c
}

func (c *expiring) Err() error {
	c.Done()
	return c.Context.Err()
}

func (c *expiring) Done() <-chan struct{} {
	if c.left.Add(-1) < 0 {
		c.cancel()
	}
	return c.Context.Done()
}

func TestCancellingAtAnyMomentLeavesTheNextCallWorking(t *testing.T) {
	random := seeded(t)
	eachTrial(t, func(trial trial, want string) (runs int) {
		for ; runs < 20; runs++ {
			ctx, cancel := impatient(t.Context(), random)
			call := trial.start(new(faulttest.Fault))
			if got, err := call(ctx); err == nil && got != want || err != nil && !errors.Is(err, ctx.Err()) {
				t.Fatalf("%s: got %s, %v, want %s", trial.name, got, err, want)
			}
			cancel()
			if _, err := call(ctx); !errors.Is(err, ctx.Err()) {
				t.Fatalf("%s: with a context that has ended, got %v", trial.name, err)
			}
			if got, err := call(t.Context()); err != nil || got != want {
				t.Fatalf("%s: after cancelling, got %s, %v, want %s", trial.name, got, err, want)
			}
		}
		return runs
	})
}

type panicking struct{}

func (panicking) ReadAt([]byte, int64) (int, error) { panic("a bug in the source") }

func TestAPanicBesideTheCallerBecomesAnError(t *testing.T) {
	shards := []engine.Shard{{Reader: table(nil, "x").Reader}, {First: 1, Last: 1, Open: func(context.Context) (io.ReaderAt, error) { return panicking{}, nil }}}
	_, err := must(engine.NewShards(shards, engine.ShardOptions{})).Count(t.Context(), &query.MatchAll{}, engine.SearchOptions{})
	wantError(t, err, "a bug in the source")
}
