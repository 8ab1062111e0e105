package tablefile

import (
	"errors"
	"fmt"
	"strings"
)

const (
	manifestVersion = 2 // of manifests and their lists

	kindAdd    = 0
	kindDelete = 1

	sourceCompaction = 1 // a file's source; the other is a plain write
)

// These are far above any table's. They keep damaged counts from overflowing, and from asking
// for a bitmap that no memory holds.
const (
	MaxRowID    = 1 << 40
	MaxFileRows = 1 << 32
)

// A ListEntry is a record of a manifest list.
type ListEntry struct {
	Version int    `avro:"_VERSION"`
	Name    string `avro:"_FILE_NAME"`
	Size    int64  `avro:"_FILE_SIZE"`
}

// ParseList reads a manifest list.
func ParseList(file []byte) ([]ListEntry, error) {
	return parseEntries(file, func(e *ListEntry) error { return checkEntry(e.Version, manifestVersion, kindAdd, e.Name) })
}

// A DataEntry is a record of a manifest. In JSON it is a part of a split, so those names are fixed.
type DataEntry struct {
	Version   int      `avro:"_VERSION"   json:"-"`
	Kind      int      `avro:"_KIND"      json:"-"`
	Partition []byte   `avro:"_PARTITION" json:"partition"`
	Bucket    int      `avro:"_BUCKET"    json:"bucket,omitempty"`
	File      FileMeta `avro:"_FILE"      json:"file"`
}

// A FileMeta describes a data file.
type FileMeta struct {
	Name         string   `avro:"_FILE_NAME"            json:"name"`
	Size         int64    `avro:"_FILE_SIZE"            json:"size"`
	Rows         int64    `avro:"_ROW_COUNT"            json:"rows"`
	Sequence     int64    `avro:"_MAX_SEQUENCE_NUMBER"  json:"sequence"` // with data evolution, the snapshot that wrote it
	SchemaID     int64    `avro:"_SCHEMA_ID"            json:"schema"`
	Level        int      `avro:"_LEVEL"                json:"level,omitempty"`
	Retractions  int64    `avro:"_DELETE_ROW_COUNT"     json:"retractions,omitempty"`
	Source       int      `avro:"_FILE_SOURCE"          json:"-"`
	ExternalPath string   `avro:"_EXTERNAL_PATH"        json:"external_path,omitempty"`
	FirstRowID   *int64   `avro:"_FIRST_ROW_ID"         json:"first_row_id,omitempty"`
	Columns      []string `avro:"_WRITE_COLS"           json:"columns,omitzero"` // nil: all of its schema's
	Sequences    []int64  `avro:"_WRITE_COLS_SEQUENCES" json:"-"`                // each column's own, after a compaction
	Stats        Stats    `avro:"_VALUE_STATS"          json:"-"`
	StatsColumns []string `avro:"_VALUE_STATS_COLS"     json:"-"`
	ExtraFiles   []string `avro:"_EXTRA_FILES"          json:"extra_files,omitempty"`
	FileIndex    []byte   `avro:"_EMBEDDED_FILE_INDEX"  json:"file_index,omitempty"`
}

// Stats has a field for each of a file's StatsColumns or, if that is nil, for each of its columns.
type Stats struct {
	Min   BinaryRow `avro:"_MIN_VALUES"`
	Max   BinaryRow `avro:"_MAX_VALUES"`
	Nulls []*int64  `avro:"_NULL_COUNTS"`
}

// ParseManifest reads a manifest of data files.
func ParseManifest(file []byte) ([]DataEntry, error) {
	return parseEntries(file, func(e *DataEntry) error {
		if err := checkEntry(e.Version, manifestVersion, e.Kind, e.File.Name); err != nil {
			return err
		}
		return e.File.Check()
	})
}

// Check refuses rows that no file can have.
func (m *FileMeta) Check() error {
	switch first := m.FirstRowID; {
	case m.Rows < 0 || m.Rows > MaxFileRows:
		return fmt.Errorf("%s cannot have %d rows", m.Name, m.Rows)
	case first != nil && (*first < 0 || *first > MaxRowID-m.Rows):
		return fmt.Errorf("%s cannot have %d rows from id %d", m.Name, m.Rows, *first)
	}
	return nil
}

// Compacted reports whether a compaction wrote the file.
func (m *FileMeta) Compacted() bool { return m.Source == sourceCompaction }

// Fields returns the columns that the file holds, given the schema that it was written with.
func (m *FileMeta) Fields(s *Schema) (fields []Field, err error) {
	if m.Columns == nil {
		return s.Fields, nil
	}
	for _, name := range m.Columns {
		if f, err := s.Column(name); err == nil {
			fields = append(fields, *f)
		} else if !strings.HasPrefix(name, "_") { // as Paimon's own do, such as _ROW_ID
			return nil, Unsupportedf("%s holds %q, which is not a whole column of its schema; compact the table with Paimon", m.Name, name)
		}
	}
	return fields, nil
}

// LiveFiles returns the entries of the files that some manifests add and do not delete.
func LiveFiles(manifests [][]DataEntry) []*DataEntry {
	// A file that moves to another level, or gains a file index, is deleted and added in
	// one commit, in either order. So each name counts its additions less its deletions.
	type identity struct {
		partition, name string
		bucket, level   int
	}
	type tally struct {
		newest *DataEntry
		count  int
	}
	tallies := map[identity]tally{}
	for _, entries := range manifests {
		for i := range entries {
			e := &entries[i]
			id := identity{string(e.Partition), e.File.Name, e.Bucket, e.File.Level}
			if old := tallies[id]; e.Kind == kindAdd {
				tallies[id] = tally{e, old.count + 1}
			} else {
				tallies[id] = tally{old.newest, old.count - 1}
			}
		}
	}
	live := make([]*DataEntry, 0, len(tallies))
	for _, t := range tallies {
		if t.count > 0 {
			live = append(live, t.newest)
		}
	}
	return live
}

func parseEntries[T any](file []byte, check func(*T) error) ([]T, error) {
	entries, _, err := decodeAvro[T](file)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = check(&entries[i])
	}
	return entries, err
}

func checkEntry(version, known, kind int, name string) error {
	switch {
	case version != known:
		return Unsupportedf("it has version %d, and Tarn reads version %d; use a newer Tarn, or rewrite the table with Paimon 2", version, known)
	case name == "" || kind != kindAdd && kind != kindDelete:
		return errors.New("an entry lacks its kind or the name of its file")
	}
	return nil
}
