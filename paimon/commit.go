package paimon

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/storage"
)

// commitAttempts is how often a commit may find its snapshot's id taken.
const commitAttempts = 10

var errTaken = errors.New("another snapshot came first")

// commit writes only new files, and then the snapshot that refers to them. Until that exists
// the table is as it was, and from then on it is complete.
func (c *change) commit(ctx context.Context) (Commit, error) {
	indexFiles := len(c.unused)
	for range commitAttempts {
		latest, err := Open(ctx, c.base.location, OpenOptions{})
		if err != nil {
			return Commit{}, err
		}
		if err := c.checkAgainst(ctx, latest); err != nil {
			return Commit{}, err
		}
		file, err := c.nextSnapshot(ctx, latest)
		if err != nil {
			return Commit{}, err
		}
		if commit, err := c.publish(ctx, latest.snapshot.ID+1, file); !errors.Is(err, errTaken) {
			return commit, err
		}
		c.removeUnused(ctx, indexFiles)
	}
	return Commit{}, conflictf("another writer came first %d times", commitAttempts)
}

// nextSnapshot writes the manifests of the snapshot after the latest, and returns its file.
func (c *change) nextSnapshot(ctx context.Context, latest *Table) ([]byte, error) {
	names := listsOf(latest.snapshot)
	if latest.snapshot.Index != "" {
		names = append(names, tablefile.ListEntry{Name: latest.snapshot.Index})
	}
	old, err := readManifestFolder(ctx, latest.location, names, func(file []byte) ([]byte, error) { return file, nil })
	if err != nil {
		return nil, err
	}
	base, delta, err := tablefile.NextLists(old[0], old[1])
	if err != nil {
		return nil, err
	}
	index, err := tablefile.NextIndexManifest(slices.Concat(old[2:]...), c.added, c.removed)
	if err != nil {
		return nil, err
	}

	unique := uuid.NewString()
	m := tablefile.Manifests{
		BaseList: "manifest-list-" + unique + "-0", BaseListSize: int64(len(base)),
		DeltaList: "manifest-list-" + unique + "-1", DeltaListSize: int64(len(delta)),
		Index: "index-manifest-" + unique + "-0",
	}
	for name, file := range map[string][]byte{m.BaseList: base, m.DeltaList: delta, m.Index: index} {
		if _, err := c.writeNew(ctx, manifestLocation(latest.location, name), bytes.NewReader(file)); err != nil {
			return nil, err
		}
	}
	return latest.snapshot.Next(latest.schema.ID, m)
}

// publish creates a snapshot's file. What is read back decides what happened, because a write
// can fail after it took effect, and one that succeeded can be overwritten.
func (c *change) publish(ctx context.Context, id int64, file []byte) (Commit, error) {
	if err := ctx.Err(); err != nil {
		return Commit{}, err
	}
	ctx = context.WithoutCancel(ctx)
	location := snapshotLocation(c.base.location, id)
	_, writeErr := c.opts.write(ctx, location, bytes.NewReader(file), true)
	found, readErr := storage.ReadFile(ctx, location)
	if errors.Is(writeErr, fs.ErrExist) && readErr == nil && !bytes.Equal(found, file) {
		return Commit{}, errTaken
	}
	_, local := storage.LocalPath(location)
	if writeErr != nil && local && errors.Is(readErr, fs.ErrNotExist) {
		return Commit{}, writeErr
	}

	// From here on the snapshot exists, did, or may yet: a remote write that seemed to fail
	// can still arrive. So its files must stay.
	c.unused = nil
	commit := Commit{Snapshot: id, Added: len(c.added), Removed: len(c.removed), Rows: c.rows}
	for _, e := range c.added {
		commit.Bytes += e.Size
	}
	if readErr == nil && bytes.Equal(found, file) {
		commit.HintErr = c.updateHint(ctx, id)
		found, readErr = storage.ReadFile(ctx, location)
	}
	switch {
	case readErr != nil:
		return Commit{}, fmt.Errorf("snapshot %d may or may not have been committed, and the table is valid either way: %w", id, errors.Join(writeErr, readErr))
	case !bytes.Equal(found, file):
		return Commit{}, fmt.Errorf("snapshot %d: %w", id, errors.Join(ErrOverwritten, writeErr))
	}
	return commit, nil
}

// updateHint leaves the hint alone if a later commit has been made.
func (c *change) updateHint(ctx context.Context, id int64) error {
	if _, err := storage.Stat(ctx, snapshotLocation(c.base.location, id+1)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_, err := c.opts.write(ctx, storage.Join(c.base.location, latestHint), strings.NewReader(strconv.FormatInt(id, 10)), false)
	return err
}
