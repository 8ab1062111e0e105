// Package paimon searches and indexes Apache Paimon tables, with no JVM.
//
// Open reads one snapshot of the table at a path or URL. Table.Text and Table.Vector search a
// column of it, Table.Where filters it, and Table.Rows fetches the hits. Table.Plan divides a
// filter into splits for other machines. CreateIndex and DropIndex commit a new snapshot.
// docs/paimon-tables.md gives the rules in full.
//
// Every row has an id. In a data-evolution table it is Paimon's own _ROW_ID. Other tables
// have none, so their rows are numbered by partition, bucket, file name and position, and
// such an id means nothing outside the Table that gave it.
//
// A Table, its indexes and its splits never change, are safe for concurrent use, and hold
// nothing that needs closing. What Tarn cannot read gives an error that matches
// errors.ErrUnsupported, never a partial answer.
package paimon

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tarn/tarn/internal/parallel"
	"github.com/tarn/tarn/internal/tablefile"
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
	snapshot   *tablefile.Snapshot
	schema     *tablefile.Schema
	partitions partitions
	groups     []*rowGroup             // in the order of their ids
	indexes    []*tablefile.IndexEntry // of the chosen partitions
	everyIndex []tablefile.IndexEntry  // of all partitions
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
	l := newLoader(t.location)
	if t.schema, err = l.lastSchemaFrom(ctx, t.snapshot.SchemaID); err != nil { // A change of schema makes no snapshot.
		return err
	}
	if opts.Snapshot != 0 || opts.Tag != "" {
		then, err := l.schema(ctx, t.snapshot.SchemaID)
		if err != nil {
			return err
		}
		t.schema = withLatestOptions(then, t.schema)
	}
	if err := t.checkReadable(); err != nil {
		return err
	}
	if t.partitions, err = newPartitions(t.schema, opts.Partitions); err != nil {
		return err
	}

	var manifests [][]tablefile.DataEntry
	group, reading := parallel.NewGroup(ctx, -1)
	group.Go(func() (err error) { manifests, err = l.manifests(reading, t.snapshot); return err })
	group.Go(func() (err error) { t.everyIndex, err = readIndexManifest(reading, t.location, t.snapshot); return err })
	if err := group.Wait(); err != nil {
		return err
	}
	return t.arrange(ctx, l, tablefile.LiveFiles(manifests))
}

// Snapshot returns the snapshot's id, or 0 if nothing has been committed yet.
func (t *Table) Snapshot() int64 { return t.snapshot.ID }

// HasRowIDs reports whether the rows' ids are Paimon's own, which last.
func (t *Table) HasRowIDs() bool { return t.schema.Enabled(optionDataEvolution) }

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
		columns[i] = Column{f.Name, f.Type.Name, f.Type.IsText()}
	}
	return columns
}

// blame names the table in an error, unless the error names it already.
func (t *Table) blame(err error) error {
	name := storage.Redact(t.location)
	if err == nil || strings.Contains(err.Error(), strings.TrimSuffix(name, "/")+"/") {
		return err
	}
	return blameFile(t.location, err)
}

// blameFile names a file in an error, if there is one.
func blameFile(location string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", storage.Redact(location), err)
}

// readsAtOnce is how many files are read at a time: enough to hide a store's latency.
const readsAtOnce = 32
