package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/engine"
	"github.com/tarn/tarn/internal/input"
	"github.com/tarn/tarn/internal/parallel"
	"github.com/tarn/tarn/internal/shardset"
	"github.com/tarn/tarn/storage"
)

const (
	// maxOpenFiles is how many local archives stay open. To open one again costs
	// microseconds, but a remote one a round trip, so all of those stay open.
	maxOpenFiles = 32
	// shardsAtOnce is how many shards may wait on a store at one time.
	shardsAtOnce = 64
)

// An opener opens the archives that a command reads, and closes them at its end.
type opener struct {
	keepAll bool // whatever their number

	mu     sync.Mutex
	files  []io.Closer
	remote []io.Closer
}

func (o *opener) Close() {
	for _, object := range append(o.files, o.remote...) {
		object.Close()
	}
}

// keep takes over the closing of an archive, if there is room.
func (o *opener) keep(object io.ReaderAt) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, remote := object.(archive.ContextReaderAt)
	switch closer, needsClosing := object.(io.Closer); {
	case !needsClosing:
	case remote:
		o.remote = append(o.remote, closer)
	case o.keepAll || len(o.files) < maxOpenFiles:
		o.files = append(o.files, closer)
	default:
		return false
	}
	return true
}

// reader opens a shard, and leaves the reader in it if it can stay open.
func (o *opener) reader(ctx context.Context, shard *engine.Shard) (r *engine.Reader, release func(), err error) {
	release = func() {}
	if shard.Reader != nil {
		return shard.Reader, release, nil
	}
	object, err := shard.Open(ctx)
	if err != nil {
		return nil, nil, err
	}
	kept := o.keep(object)
	if !kept {
		release = func() { object.(io.Closer).Close() }
	}
	if r, err = engine.Open(ctx, object, engine.ReaderOptions{}); err != nil {
		release()
		return nil, nil, blame(shard.Name, err)
	}
	if kept {
		shard.Reader = r
	}
	return r, release, nil
}

// head opens a shard. Unless it stays open, the reader is good only for what
// the archive's head says: its options, fields and Info.
func (o *opener) head(ctx context.Context, shard *engine.Shard) (*engine.Reader, error) {
	r, release, err := o.reader(ctx, shard)
	if err == nil {
		release()
	}
	return r, err
}

func (o *opener) heads(ctx context.Context, shards []engine.Shard) ([]*engine.Reader, error) {
	return inParallel(ctx, pointers(shards), o.head)
}

func pointers(shards []engine.Shard) (all []*engine.Shard) {
	for i := range shards {
		all = append(all, &shards[i])
	}
	return all
}

// newShard describes the archive at a location, without opening it.
func newShard(location string) engine.Shard {
	return engine.Shard{Name: displayName(location), Open: func(ctx context.Context) (io.ReaderAt, error) {
		var data []byte
		var err error
		switch {
		case location == input.Stdin:
			data, err = readStdin()
		case input.IsPipe(location):
			data, err = storage.ReadFile(ctx, location)
		default:
			return storage.Open(ctx, location)
		}
		return bytes.NewReader(data), err
	}}
}

// readStdin keeps what it has read, for a search that starts again.
var readStdin = sync.OnceValues(func() ([]byte, error) { return io.ReadAll(os.Stdin) })

func setRange(shard *engine.Shard, span shardset.Span) {
	if shard.First, shard.Last = span.First, span.Last; span.Rows == 0 {
		shard.First, shard.Last = 0, -1
	}
}

func displayName(location string) string {
	if location == input.Stdin {
		return "standard input"
	}
	return storage.Redact(location)
}

func isLocal(location string) bool {
	_, local := storage.LocalPath(location)
	return local
}

// blame names an archive in an error that does not name it yet.
func blame(name string, err error) error {
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		return named
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// inParallel maps items to results, and starts no more after a failure.
func inParallel[T, R any](ctx context.Context, items []T, do func(context.Context, T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	// What do opens lives as long as its context, so it gets the caller's.
	err := parallel.Each(ctx, len(items), shardsAtOnce, func(_ context.Context, i int) (err error) {
		results[i], err = do(ctx, items[i])
		return err
	})
	return results, err
}
