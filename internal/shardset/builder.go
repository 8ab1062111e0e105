package shardset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/tarn/tarn/internal/parallel"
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
	unlock     func()
}

// NewBuilder makes the folder if need be. It refuses one whose content a new
// manifest would destroy or hide.
func NewBuilder(ctx context.Context, folder string) (*Builder, error) {
	b := &Builder{folder: folder, unlock: func() {}}
	entry, err := storage.Stat(ctx, folder)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		b.madeFolder, err = true, storage.MakeFolder(ctx, folder)
	case err == nil && !entry.Folder:
		err = fmt.Errorf("%s is a file, and shards need a folder", storage.Redact(folder))
	case err == nil:
		err = checkReplaceable(ctx, folder)
	}
	if err != nil {
		return nil, err
	}
	lock := ""
	if path, local := storage.LocalPath(folder); local {
		lock, b.unlock = lockFolder(path, func(lock string) { b.removeLeftovers(ctx, lock) })
	}
	b.id = newBuildID(lock)
	return b, nil
}

func checkReplaceable(ctx context.Context, folder string) error {
	if _, err := ReadManifest(ctx, folder); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_, loose, err := listArchives(ctx, folder)
	if len(loose) > 0 {
		return fmt.Errorf("%s holds archives, such as %s, that a manifest of shards would hide; choose another folder", storage.Redact(folder), loose[0])
	}
	return err
}

// removeLeftovers removes the shards of killed builds that held a lock, which none may
// hold now. Any other build may still be running, on a machine that shares the folder.
func (b *Builder) removeLeftovers(ctx context.Context, lock string) {
	inUse, err := ReadManifest(ctx, b.folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return
	}
	built, _, _ := listArchives(ctx, b.folder)
	built = slices.DeleteFunc(built, func(name string) bool { return !builtUnder(lock, name) })
	b.remove(ctx, without(built, names(inUse)))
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
	// Somebody who tidies the folder may have taken them for leftovers.
	built, _, err := listArchives(ctx, b.folder)
	if gone := without(names(b.shards), built); err == nil && len(gone) > 0 {
		return fmt.Errorf("%s: the new shard %s has been removed during the build", storage.Redact(b.folder), gone[0])
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishTime)
	defer cancel()
	if err := writeManifest(ctx, b.folder, b.shards); err != nil {
		return err
	}
	b.shards, b.madeFolder = nil, false
	b.remove(ctx, names(old))
	return nil
}

// Discard removes what the Builder wrote and has not committed, and unlocks the folder.
func (b *Builder) Discard() {
	defer b.unlock()
	ctx, cancel := context.WithTimeout(context.Background(), finishTime)
	defer cancel()
	if len(b.shards) > 0 {
		// A store may have taken the manifest, though its answer was lost.
		inUse, err := ReadManifest(ctx, b.folder)
		if errors.Is(err, fs.ErrNotExist) || err == nil && inUse[0] != b.shards[0] {
			b.remove(ctx, names(b.shards))
		}
	}
	if b.madeFolder {
		_ = storage.Remove(ctx, b.folder) // only if it is empty
	}
	b.shards, b.madeFolder = nil, false
}

// remove goes on past a failure, which leaves only a file that no search reads.
func (b *Builder) remove(ctx context.Context, names []string) {
	_ = parallel.Each(ctx, len(names), removalsAtOnce, func(ctx context.Context, i int) error {
		_ = storage.Remove(ctx, storage.Join(b.folder, names[i]))
		return nil
	})
}

func names(shards []Shard) (names []string) {
	for _, shard := range shards {
		names = append(names, shard.Name)
	}
	return names
}

// without returns those of all that are not among others.
func without(all, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		_, found := slices.BinarySearch(others, name)
		return found
	})
}
