package tablefile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
)

const (
	indexManifestVersion = 1
	deletionVectorsType  = "DELETION_VECTORS"
)

// An IndexEntry is a record of the index manifest. In JSON it is a part of a split, so those
// names are fixed.
type IndexEntry struct {
	Version      int              `avro:"_VERSION"                  json:"-"`
	Kind         int              `avro:"_KIND"                     json:"-"`
	Partition    []byte           `avro:"_PARTITION"                json:"partition"`
	Bucket       int              `avro:"_BUCKET"                   json:"bucket,omitempty"`
	Type         string           `avro:"_INDEX_TYPE"               json:"type"`
	Name         string           `avro:"_FILE_NAME"                json:"name"`
	Size         int64            `avro:"_FILE_SIZE"                json:"size"`
	Rows         int64            `avro:"_ROW_COUNT"                json:"-"`
	Vectors      []DeletionVector `avro:"_DELETIONS_VECTORS_RANGES" json:"vectors,omitempty"`
	ExternalPath string           `avro:"_EXTERNAL_PATH"            json:"external_path,omitempty"`
	Global       *GlobalIndex     `avro:"_GLOBAL_INDEX"             json:"global,omitempty"`
}

// A GlobalIndex describes a file that indexes a column for a range of rows.
type GlobalIndex struct {
	First       int64  `avro:"_ROW_RANGE_START" json:"first"`
	Last        int64  `avro:"_ROW_RANGE_END"   json:"last"`
	FieldID     int    `avro:"_INDEX_FIELD_ID"  json:"-"`
	ExtraFields []int  `avro:"_EXTRA_FIELD_IDS" json:"-"`
	Meta        []byte `avro:"_INDEX_META"      json:"meta,omitempty"`
	Source      []byte `avro:"_SOURCE_META"     json:"-"`
}

// ParseIndexManifest returns the files that an index manifest adds.
func ParseIndexManifest(file []byte) ([]IndexEntry, error) {
	entries, err := parseEntries(file, func(e *IndexEntry) error {
		if err := checkEntry(e.Version, indexManifestVersion, e.Kind, e.Name); err != nil {
			return err
		}
		return e.Check()
	})
	return slices.DeleteFunc(entries, func(e IndexEntry) bool { return e.Kind != kindAdd }), err
}

// Check refuses what no index file can hold.
func (e *IndexEntry) Check() error {
	switch g := e.Global; {
	case g != nil && (g.First < 0 || g.Last < g.First || g.Last >= MaxRowID):
		return fmt.Errorf("the index file %s cannot cover the rows %d to %d", e.Name, g.First, g.Last)
	case e.Type == deletionVectorsType && e.Rows > 0 && len(e.Vectors) == 0:
		return fmt.Errorf("it does not say where the deletion vectors of %s are", e.Name)
	}
	return nil
}

// scanMarker starts the source metadata of a data-evolution table's index: a magic number and
// a version. The id of the snapshot that the index scanned follows.
const scanMarker = "DEIX\x00\x00\x00\x01"

// ScanRecord returns the Source of an index that holds the rows of a snapshot.
func ScanRecord(snapshot int64) []byte {
	return binary.BigEndian.AppendUint64([]byte(scanMarker), uint64(snapshot))
}

// Scanned returns the snapshot whose rows the index holds. PyPaimon does not record it.
func (g *GlobalIndex) Scanned() (snapshot int64, known bool) {
	id, marked := bytes.CutPrefix(g.Source, []byte(scanMarker))
	if !marked || len(id) != 8 {
		return 0, false
	}
	return int64(binary.BigEndian.Uint64(id)), true
}

const sourceListVersion = 1

// SourceList returns the Source of a primary-key table's index of exactly some files of a level.
func SourceList(level int, files []*FileMeta) []byte {
	var list []byte
	for _, n := range []int{sourceListVersion, level, len(files)} {
		list = binary.BigEndian.AppendUint32(list, uint32(n))
	}
	for _, f := range files {
		list = append(binary.BigEndian.AppendUint16(list, uint16(len(f.Name))), f.Name...)
		list = binary.BigEndian.AppendUint64(list, uint64(f.Rows))
	}
	return list
}

// CheckSourceList refuses a Source that SourceList could not match because it is newer.
func (g *GlobalIndex) CheckSourceList() error {
	if len(g.Source) >= 4 && binary.BigEndian.Uint32(g.Source) != sourceListVersion {
		return versionError(int(binary.BigEndian.Uint32(g.Source)), sourceListVersion)
	}
	return nil
}
