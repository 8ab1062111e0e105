// Package paimon searches and indexes Apache Paimon tables, with no JVM.
//
// Open reads one snapshot of the table at a path or URL. Table.Text searches a column of
// it, and Table.Rows fetches the hits. CreateIndex and DropIndex commit a new snapshot.
// docs/paimon-tables.md gives the rules in full.
//
// Every row has an id. In a data-evolution table it is Paimon's own _ROW_ID. Other tables
// have none, so their rows are numbered by partition, bucket, file name and position, and
// such an id means nothing outside the Table that gave it.
//
// A Table and a TextIndex never change, are safe for concurrent use, and hold nothing that
// needs closing. What Tarn cannot read gives an error that matches errors.ErrUnsupported,
// never a partial answer.
package paimon

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tarn/tarn/storage"
)

// ErrNotTable means that no table is at a location.
var ErrNotTable = errors.New("not a Paimon table: it has no schema/schema-0")

// OpenOptions choose a part of a table. The zero value is all of its latest snapshot.
type OpenOptions struct {
	Snapshot int64  // a snapshot's id
	Tag      string // or a tag's name
	// Partitions keeps the partitions that fit any of its elements. An element gives values,
	// as text, for some or all of the partition keys.
	Partitions []map[string]string
}

// A Table is one snapshot of a table.
type Table struct {
	location   string
	snapshot   *snapshot
	schema     *schema
	groups     []*rowGroup  // in the order of their ids
	indexes    []indexEntry // of the chosen partitions
	everyIndex []indexEntry // of all partitions
}

// IsTable reports whether a location is the folder of a table.
func IsTable(ctx context.Context, location string) bool {
	entry, err := storage.Stat(ctx, schemaLocation(location, 0))
	return err == nil && !entry.Folder
}

// Open reads a table's metadata. The location is the table's own folder, such as
// warehouse/db.db/articles, whichever catalog it belongs to.
func Open(ctx context.Context, location string, opts OpenOptions) (*Table, error) {
	t := &Table{location: location}
	if err := t.load(ctx, opts); err != nil {
		return nil, t.blame(err)
	}
	return t, nil
}

func (t *Table) load(ctx context.Context, opts OpenOptions) (err error) {
	if t.snapshot, err = findSnapshot(ctx, t.location, opts); err != nil {
		return err
	}
	// A change of schema makes no snapshot, so the latest schema may be the newer.
	latest := opts.Snapshot == 0 && opts.Tag == ""
	if t.schema, err = findSchema(ctx, t.location, t.snapshot.SchemaID, latest); err != nil {
		return err
	}
	if err := t.schema.checkReadable(); err != nil {
		return err
	}
	partitions, err := newPartitions(t.schema, opts.Partitions)
	if err != nil {
		return err
	}

	var entries []dataEntry
	var group errgroup.Group
	group.Go(func() (err error) { entries, err = t.readDataManifests(ctx); return err })
	group.Go(func() (err error) { t.everyIndex, err = t.readIndexManifest(ctx); return err })
	if err := group.Wait(); err != nil {
		return err
	}
	for _, e := range t.everyIndex {
		if e.partition, err = partitions.decode(e.Partition); err != nil {
			return err
		}
		if e.partition.chosen {
			t.indexes = append(t.indexes, e)
		}
	}
	return t.placeFiles(ctx, entries, partitions)
}

// Snapshot returns the snapshot's id, or 0 if nothing has been committed yet.
func (t *Table) Snapshot() int64 { return t.snapshot.ID }

// Options returns the table's options.
func (t *Table) Options() map[string]string { return maps.Clone(t.schema.Options) }

// HasRowIDs reports whether the rows' ids are Paimon's own, which last.
func (t *Table) HasRowIDs() bool { return t.schema.enabled(optionDataEvolution) }

// A Column describes a column of a table.
type Column struct {
	Name string
	Type string // as in SQL, without NOT NULL; a nested type is just ARRAY, MAP, ROW and so on
	Text bool   // it can have a full-text index
}

// Columns returns the table's columns, in order.
func (t *Table) Columns() []Column {
	columns := make([]Column, len(t.schema.Fields))
	for i, f := range t.schema.Fields {
		columns[i] = Column{f.Name, f.Type.name, f.Type.isText()}
	}
	return columns
}

// path returns the location of one of the table's files.
func (t *Table) path(names ...string) string {
	return storage.Join(t.location, strings.Join(names, "/"))
}

// blame names the table in an error, unless the error names it already.
func (t *Table) blame(err error) error {
	name := storage.Redact(t.location)
	if err == nil || strings.Contains(err.Error(), strings.TrimSuffix(name, "/")+"/") {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// An unsupportedError matches errors.ErrUnsupported without repeating its words.
type unsupportedError string

func (e unsupportedError) Error() string        { return string(e) }
func (e unsupportedError) Is(target error) bool { return target == errors.ErrUnsupported }

func unsupportedf(format string, args ...any) error {
	return unsupportedError(fmt.Sprintf(format, args...))
}

// readsAtOnce is how many files are read at a time: enough to hide a store's latency.
const readsAtOnce = 32

// inParallel calls do for each item, up to limit at a time, until one fails.
func inParallel[T any](ctx context.Context, limit int, items []T, do func(context.Context, int, T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for i, item := range items {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return do(ctx, i, item)
		})
	}
	return group.Wait()
}
