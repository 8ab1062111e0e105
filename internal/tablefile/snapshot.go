package tablefile

import (
	"encoding/json"
	"errors"
	"math"
	"time"

	"github.com/google/uuid"
)

const (
	snapshotVersion = 3
	tarnWriter      = "tarn"
)

// A Snapshot holds what Tarn uses of a snapshot's file. The zero value is that of a table
// with no commit.
type Snapshot struct {
	Version    int    `json:"version"`
	ID         int64  `json:"id"`
	SchemaID   int64  `json:"schemaId"`
	TimeMillis int64  `json:"timeMillis"`
	Writer     string `json:"writerVersion"`
	Manifests

	File []byte `json:"-"` // all of it
}

// Manifests names the files of the manifest folder that a snapshot starts from. A size is zero
// if the writer did not record it.
type Manifests struct {
	BaseList      string `json:"baseManifestList"`
	BaseListSize  int64  `json:"baseManifestListSize"`
	DeltaList     string `json:"deltaManifestList"`
	DeltaListSize int64  `json:"deltaManifestListSize"`
	Index         string `json:"indexManifest"`
}

// ParseSnapshot reads the file of a snapshot or of a tag.
func ParseSnapshot(file []byte) (*Snapshot, error) {
	s := &Snapshot{File: file}
	switch err := json.Unmarshal(file, s); {
	case s.Version > snapshotVersion:
		return nil, versionError(s.Version, snapshotVersion)
	case err != nil:
		return nil, err
	case s.ID < 1 || s.BaseList == "" || s.DeltaList == "":
		return nil, errors.New("it lacks its id or its manifest lists")
	}
	return s, nil
}

// ByTarn reports whether Next made the snapshot.
func (s *Snapshot) ByTarn() bool { return s.Writer == tarnWriter }

// Next returns the file of a snapshot that follows this one and changes no data. It keeps the
// keys that Tarn does not know.
func (s *Snapshot) Next(schemaID int64, m Manifests) ([]byte, error) {
	var before map[string]json.RawMessage
	if err := json.Unmarshal(s.File, &before); err != nil {
		return nil, err
	}
	// These tell of the commit before alone. A changelog that was kept would be read twice.
	for _, key := range []string{"changelogManifestList", "changelogManifestListSize", "changelogRecordCount", "operation"} {
		delete(before, key)
	}
	if schemaID != s.SchemaID {
		delete(before, "statistics") // they belong to the old schema
	}
	next := map[string]any{
		"version": snapshotVersion, "id": s.ID + 1, "uuid": uuid.NewString(), "schemaId": schemaID,
		"baseManifestList": m.BaseList, "baseManifestListSize": m.BaseListSize,
		"deltaManifestList": m.DeltaList, "deltaManifestListSize": m.DeltaListSize, "deltaRecordCount": 0,
		"indexManifest": m.Index,
		"commitUser":    uuid.NewString(), "commitIdentifier": int64(math.MaxInt64), "commitKind": "APPEND", "writerVersion": tarnWriter,
		"timeMillis": max(time.Now().UnixMilli(), s.TimeMillis), // time travel searches by it
	}
	for key, value := range before {
		if next[key] == nil {
			next[key] = value
		}
	}
	return json.MarshalIndent(next, "", "  ")
}
