package shardset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tarn/tarn/storage"
)

const (
	// finishTime bounds the steps that cancelling must not cut short.
	finishTime     = time.Minute
	removalsAtOnce = 16
)

// A Builder replaces the index in a folder, whole or not at all. Defer a call
// of Discard as soon as you have one.
type Builder struct {
	folder     string
	id         string
	shards     []Shard
	madeFolder bool
}

// NewBuilder makes the folder if need be. It refuses one whose content a new
// manifest would destroy or hide.
func NewBuilder(ctx context.Context, folder string) (*Builder, error) {
	b := &Builder{folder: folder, id: newBuildID()}
	switch entry, err := storage.Stat(ctx, folder); {
	case errors.Is(err, fs.ErrNotExist):
		b.madeFolder = true
		return b, storage.MakeFolder(ctx, folder)
	case err != nil:
		return nil, err
	case !entry.Folder:
		return nil, fmt.Errorf("%s is a file, and shards need a folder", storage.Redact(folder))
	}
	if _, err := ReadManifest(ctx, folder); !errors.Is(err, fs.ErrNotExist) {
		return b, err
	}
	_, loose, err := listArchives(ctx, folder)
	if len(loose) > 0 {
		return nil, fmt.Errorf("%s holds archives, such as %s, that a manifest of shards would hide; choose another folder", storage.Redact(folder), loose[0])
	}
	return b, err
}

// Add writes the next shard, whose row ids must all follow the last one's.
func (b *Builder) Add(ctx context.Context, span Span, archive io.WriterTo) (size int64, err error) {
	shard := Shard{Name: shardName(b.id, len(b.shards)), Span: span}
	w, err := storage.Create(ctx, storage.Join(b.folder, shard.Name))
	if err != nil {
		return 0, err
	}
	defer w.Discard()
	b.shards = append(b.shards, shard)
	if size, err = archive.WriteTo(w); err != nil {
		return 0, err
	}
	return size, w.Commit()
}

// Commit puts the new shards in use, and then removes those that they replace.
// A failure of that last step leaves files that no search reads, and is no error.
func (b *Builder) Commit(ctx context.Context) error {
	old, err := ReadManifest(ctx, b.folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishTime)
	defer cancel()
	if err := writeManifest(ctx, b.folder, b.shards); err != nil {
		return err
	}
	b.shards, b.madeFolder = nil, false
	b.remove(ctx, old)
	return nil
}

// Discard removes what the Builder wrote. After Commit it does nothing.
func (b *Builder) Discard() {
	ctx, cancel := context.WithTimeout(context.Background(), finishTime)
	defer cancel()
	if len(b.shards) > 0 {
		// A store may have taken the manifest, though its answer was lost.
		inUse, err := ReadManifest(ctx, b.folder)
		if errors.Is(err, fs.ErrNotExist) || err == nil && inUse[0] != b.shards[0] {
			b.remove(ctx, b.shards)
		}
	}
	if b.madeFolder {
		_ = storage.Remove(ctx, b.folder) // only if it is empty
	}
	b.shards, b.madeFolder = nil, false
}

func (b *Builder) remove(ctx context.Context, shards []Shard) {
	var group errgroup.Group
	group.SetLimit(removalsAtOnce)
	for _, shard := range shards {
		group.Go(func() error { return storage.Remove(ctx, storage.Join(b.folder, shard.Name)) })
	}
	_ = group.Wait()
}
