package paimon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/tarn/tarn/internal/parallel"
	"github.com/tarn/tarn/internal/tablefile"
	"github.com/tarn/tarn/storage"
)

// readFile reads and parses a whole file. If another file records its size, it is held to that,
// since an Avro file that is cut between two blocks looks whole.
func readFile[T any](ctx context.Context, location string, size int64, parse func([]byte) (T, error)) (parsed T, err error) {
	file, err := storage.ReadFile(ctx, location)
	if err != nil {
		return parsed, err
	}
	if int64(len(file)) < size {
		return parsed, blameFile(location, fmt.Errorf("it is cut short: it has %d bytes of %d", len(file), size))
	}
	parsed, err = parse(file)
	return parsed, blameFile(location, err)
}

func schemaLocation(table string, id int64) string {
	return storage.Join(table, fmt.Sprint("schema/schema-", id))
}

func manifestLocation(table, name string) string { return storage.Join(table, "manifest/"+name) }

// A loader reads a table's schemas and manifests, which never change, and each only once.
// It serves one goroutine.
type loader struct {
	table   string
	schemas map[int64]*tablefile.Schema
	entries map[string][]tablefile.DataEntry
}

func newLoader(table string) *loader {
	return &loader{table, map[int64]*tablefile.Schema{}, map[string][]tablefile.DataEntry{}}
}

func (l *loader) schema(ctx context.Context, id int64) (*tablefile.Schema, error) {
	if s := l.schemas[id]; s != nil {
		return s, nil
	}
	s, err := readFile(ctx, schemaLocation(l.table, id), 0, func(file []byte) (*tablefile.Schema, error) { return tablefile.ParseSchema(file, id) })
	if id == 0 && errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotTable
	}
	l.schemas[id] = s
	return s, err
}

func (l *loader) lastSchemaFrom(ctx context.Context, id int64) (*tablefile.Schema, error) {
	id, err := lastInSequence(ctx, l.table, id, schemaLocation)
	if err != nil {
		return nil, err
	}
	return l.schema(ctx, id)
}

// manifests returns the entries of each of a snapshot's manifests, oldest first.
func (l *loader) manifests(ctx context.Context, s *tablefile.Snapshot) ([][]tablefile.DataEntry, error) {
	if s.ID == 0 {
		return nil, nil
	}
	lists, err := readManifestFolder(ctx, l.table, listsOf(s), tablefile.ParseList)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(lists...)
	unread := slices.DeleteFunc(slices.Clone(all), func(m tablefile.ListEntry) bool { return l.entries[m.Name] != nil })
	manifests, err := readManifestFolder(ctx, l.table, unread, tablefile.ParseManifest)
	if err != nil {
		return nil, err
	}
	for i, m := range unread {
		l.entries[m.Name] = manifests[i]
	}
	manifests = manifests[:0]
	for _, m := range all {
		manifests = append(manifests, l.entries[m.Name])
	}
	return manifests, nil
}

func listsOf(s *tablefile.Snapshot) []tablefile.ListEntry {
	return []tablefile.ListEntry{{Name: s.BaseList, Size: s.BaseListSize}, {Name: s.DeltaList, Size: s.DeltaListSize}}
}

func readManifestFolder[T any](ctx context.Context, table string, files []tablefile.ListEntry, parse func([]byte) (T, error)) ([]T, error) {
	parsed := make([]T, len(files))
	return parsed, parallel.Each(ctx, len(files), readsAtOnce, func(ctx context.Context, i int) (err error) {
		parsed[i], err = readFile(ctx, manifestLocation(table, files[i].Name), files[i].Size, parse)
		return err
	})
}

func readIndexManifest(ctx context.Context, table string, s *tablefile.Snapshot) ([]tablefile.IndexEntry, error) {
	if s.Index == "" {
		return nil, nil
	}
	return readFile(ctx, manifestLocation(table, s.Index), 0, tablefile.ParseIndexManifest)
}
