package paimon

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/storage"
)

var (
	// ErrOtherWriters refuses a commit without CommitOptions.NoOtherWriters.
	ErrOtherWriters = errors.New("a commit is safe only while nothing else writes to the table, because Paimon's own writers can overwrite a snapshot")
	// ErrConflict means that the table changed in a way that the commit cannot follow.
	// Nothing was committed.
	ErrConflict = errors.New("the table has changed, and nothing was committed")
	// ErrOverwritten means that another writer replaced the snapshot that Tarn had created.
	ErrOverwritten = errors.New("another writer overwrote the new snapshot, so this change is lost; stop all other writers, check the table, and try again")
)

// CommitOptions name an index, and allow a change to it.
type CommitOptions struct {
	Column string
	Type   string // FullText if empty
	// Partitions, as in OpenOptions, keeps the change to some partitions.
	Partitions []map[string]string
	// NoOtherWriters states that nothing else will write to the table meanwhile, and that no
	// catalog, such as a REST one, keeps its snapshots. No commit is made without it.
	NoOtherWriters bool

	write writeFunc // in place of writeFile, for tests to make writes fail
}

// A Commit is what CreateIndex or DropIndex did.
type Commit struct {
	Snapshot       int64 // the new one, or 0 if there was nothing to do
	Added, Removed int   // index files
	Rows, Bytes    int64 // of the added files
	// HintErr is why snapshot/LATEST could not be updated. The commit stands all the same,
	// since readers look past that hint.
	HintErr error
}

// DropIndex commits a snapshot without an index. Its files stay for the earlier snapshots,
// until Paimon expires those.
func DropIndex(ctx context.Context, location string, opts CommitOptions) (Commit, error) {
	t, err := Open(ctx, location, OpenOptions{Partitions: opts.Partitions})
	if err != nil {
		return Commit{}, err
	}
	c, err := newChange(t, opts)
	if err != nil {
		return Commit{}, t.blame(err)
	}
	if c.removed = t.indexFiles(c.column, c.indexType); len(c.removed) == 0 {
		return Commit{}, t.blame(fmt.Errorf("the column %q has no %s index", c.column.Name, c.indexType))
	}
	if err := c.checkAllowed(ctx); err != nil {
		return Commit{}, t.blame(err)
	}
	defer c.cleanUp(ctx)
	commit, err := c.commit(ctx)
	return commit, t.blame(err)
}

// A change adds files to one index, and removes some.
type change struct {
	opts           CommitOptions
	base           *Table // what it was planned on
	column         *tablefile.Field
	indexType      string
	added, removed []*tablefile.IndexEntry
	rows           int64

	mu     sync.Mutex
	unused []string // the files written that no snapshot refers to
}

func newChange(t *Table, opts CommitOptions) (*change, error) {
	if err := t.checkDataEvolution(); err != nil {
		return nil, err
	}
	if opts.write == nil {
		opts.write = writeFile
	}
	column, err := t.schema.Column(opts.Column)
	return &change{opts: opts, base: t, column: column, indexType: cmp.Or(opts.Type, FullText)}, err
}

// checkAllowed refuses, before any work, a commit that would not be safe.
func (c *change) checkAllowed(ctx context.Context) error {
	w, err := storage.CreateExclusive(ctx, snapshotLocation(c.base.location, c.base.snapshot.ID+1))
	if errors.Is(err, errors.ErrUnsupported) {
		return tablefile.Unsupportedf("Tarn commits only on a local disk or S3, where a snapshot can be created exclusively; use Paimon's own procedure with Tarn's plug-in")
	}
	if err != nil {
		return err
	}
	if w.Discard(); !c.opts.NoOtherWriters {
		return ErrOtherWriters
	}
	return nil
}

// checkAgainst makes sure that the change is still right for a later snapshot.
func (c *change) checkAgainst(ctx context.Context, latest *Table) error {
	if err := latest.checkDataEvolution(); err != nil {
		return err
	}
	// After a rollback, the same ids can stand for other rows.
	then, err := storage.ReadFile(ctx, snapshotLocation(latest.location, c.base.snapshot.ID))
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case latest.snapshot.ID < c.base.snapshot.ID, err == nil && !bytes.Equal(then, c.base.snapshot.File):
		return conflictf("snapshot %d was rolled back or replaced", c.base.snapshot.ID)
	}
	column := tablefile.FieldWithID(latest.schema.Fields, c.column.ID)
	if column == nil || column.Type.Name != c.column.Type.Name {
		return conflictf("the column %q was dropped, or has another type", c.column.Name)
	}

	standing, gone := latest.indexFiles(column, c.indexType), map[string]bool{}
	for _, e := range c.removed {
		gone[e.Name] = true
	}
	before := len(standing)
	if standing = slices.DeleteFunc(standing, func(e *tablefile.IndexEntry) bool { return gone[e.Name] }); before-len(standing) < len(c.removed) {
		return conflictf("another commit removed some of the index's files")
	}
	return c.checkAdded(ctx, latest, column, standing)
}

func (c *change) checkAdded(ctx context.Context, latest *Table, column *tablefile.Field, standing []*tablefile.IndexEntry) error {
	history := latest.history()
	for _, e := range c.added {
		rows := spanOf(e)
		if slices.ContainsFunc(standing, func(other *tablefile.IndexEntry) bool { return rows.shared(spanOf(other)).rows() > 0 }) {
			return conflictf("another commit indexed some of the rows %d to %d", rows.first, rows.last)
		}
		if !latest.hasAll(rows, bucketOf(e)) {
			return conflictf("some of the rows %d to %d have gone", rows.first, rows.last)
		}
		found := &changes{column: column, index: e}
		switch err := history.checkRows(ctx, found, latest, rows); {
		case errors.Is(err, fs.ErrNotExist), found.unproven:
			return conflictf("the column %q may have been rewritten in the rows %d to %d", column.Name, rows.first, rows.last)
		case err != nil:
			return err
		case len(found.rewritten) > 0:
			return conflictf("the column %q was rewritten in the rows %d to %d", column.Name, found.rewritten[0].first, found.rewritten[0].last)
		}
	}
	return nil
}

func conflictf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrConflict, fmt.Sprintf(format, args...))
}

// A writeFunc writes a file whole or not at all, and returns its size.
type writeFunc func(ctx context.Context, location string, content io.WriterTo, exclusive bool) (int64, error)

func writeFile(ctx context.Context, location string, content io.WriterTo, exclusive bool) (int64, error) {
	create := storage.Create
	if exclusive {
		create = storage.CreateExclusive
	}
	w, err := create(ctx, location)
	if err != nil {
		return 0, err
	}
	defer w.Discard()
	size, err := content.WriteTo(w)
	if err != nil {
		return 0, err
	}
	return size, w.Commit()
}

// writeNew writes a file whose name is unique, and which cleanUp removes unless it is committed.
func (c *change) writeNew(ctx context.Context, location string, content io.WriterTo) (int64, error) {
	c.mu.Lock()
	c.unused = append(c.unused, location)
	c.mu.Unlock()
	return c.opts.write(ctx, location, content, false)
}

// writeIndex writes the file of an entry that the change adds.
func (c *change) writeIndex(ctx context.Context, e *tablefile.IndexEntry, content io.WriterTo) (err error) {
	e.Size, err = c.writeNew(ctx, c.base.indexLocation(e), content)
	return err
}

func (c *change) cleanUp(ctx context.Context) { c.removeUnused(ctx, 0) }

// removeUnused removes all but the first of the unused files, even after an interruption.
func (c *change) removeUnused(ctx context.Context, keep int) {
	for _, location := range c.unused[keep:] {
		_ = storage.Remove(context.WithoutCancel(ctx), location) // what stays is an orphan, which harms nothing
	}
	c.unused = c.unused[:keep]
}
