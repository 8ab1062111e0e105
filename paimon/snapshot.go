package paimon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/tarn/tarn/storage"
)

const (
	snapshotVersion = 3
	snapshotPrefix  = "snapshot-"
	latestHint      = "snapshot/LATEST"
)

// A snapshot holds what Tarn uses of a snapshot file. The zero value is that of a table
// with no commit.
type snapshot struct {
	Version           int    `json:"version"`
	ID                int64  `json:"id"`
	SchemaID          int64  `json:"schemaId"`
	BaseManifestList  string `json:"baseManifestList"`
	DeltaManifestList string `json:"deltaManifestList"`
	IndexManifest     string `json:"indexManifest"`
	TimeMillis        int64  `json:"timeMillis"`

	file []byte // all of it, for a commit to carry over
}

func snapshotLocation(table string, id int64) string {
	return storage.Join(table, fmt.Sprint("snapshot/", snapshotPrefix, id))
}

func findSnapshot(ctx context.Context, table string, opts OpenOptions) (*snapshot, error) {
	var location, name string
	switch {
	case opts.Snapshot != 0 && opts.Tag != "":
		return nil, errors.New("choose a snapshot by its id or by a tag, not both")
	case opts.Tag != "":
		location, name = storage.Join(table, "tag/tag-"+opts.Tag), fmt.Sprintf("tag %q", opts.Tag)
	case opts.Snapshot != 0:
		location, name = snapshotLocation(table, opts.Snapshot), fmt.Sprintf("snapshot %d, or it has expired", opts.Snapshot)
	default:
		return latestSnapshot(ctx, table)
	}
	s, err := readSnapshot(ctx, location)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s: %w", name, fs.ErrNotExist)
	}
	return s, err
}

func readSnapshot(ctx context.Context, location string) (*snapshot, error) {
	s := new(snapshot)
	var err error
	if s.file, err = readJSON(ctx, location, s); err != nil {
		return nil, err
	}
	if s.Version > snapshotVersion {
		return nil, unsupportedf("snapshot %d has version %d, and Tarn reads up to %d; use a newer Tarn", s.ID, s.Version, snapshotVersion)
	}
	if s.ID < 1 || s.BaseManifestList == "" || s.DeltaManifestList == "" {
		return nil, fmt.Errorf("%s lacks its id or its manifest lists", storage.Redact(location))
	}
	return s, nil
}

// latestSnapshot starts from the hint, which is written after a commit and so may be
// behind, missing or half written. Only when that leads nowhere is the folder listed.
func latestSnapshot(ctx context.Context, table string) (*snapshot, error) {
	hint, _ := storage.ReadFile(ctx, storage.Join(table, latestHint))
	if id, err := strconv.ParseInt(strings.TrimSpace(string(hint)), 10, 64); err == nil {
		if s, err := lastSnapshotFrom(ctx, table, id); !errors.Is(err, fs.ErrNotExist) {
			return s, err
		}
	}
	entries, err := storage.List(ctx, storage.Join(table, "snapshot"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var highest int64
	for _, entry := range entries {
		number, isSnapshot := strings.CutPrefix(entry.Name, snapshotPrefix)
		if id, err := strconv.ParseInt(number, 10, 64); isSnapshot && err == nil {
			highest = max(highest, id)
		}
	}
	if highest == 0 {
		return new(snapshot), nil
	}
	return lastSnapshotFrom(ctx, table, highest)
}

func lastSnapshotFrom(ctx context.Context, table string, id int64) (*snapshot, error) {
	id, err := lastInSequence(ctx, id, func(id int64) string { return snapshotLocation(table, id) })
	if err != nil {
		return nil, err
	}
	s, err := readSnapshot(ctx, snapshotLocation(table, id))
	if err == nil && s.ID != id {
		return nil, fmt.Errorf("the file of snapshot %d gives its id as %d", id, s.ID)
	}
	return s, err
}

// lastInSequence counts up from id for as long as there is a next file.
func lastInSequence(ctx context.Context, id int64, location func(int64) string) (int64, error) {
	for ; ; id++ {
		switch _, err := storage.Stat(ctx, location(id+1)); {
		case errors.Is(err, fs.ErrNotExist):
			return id, nil
		case err != nil:
			return 0, err
		}
	}
}

func readJSON(ctx context.Context, location string, value any) (file []byte, err error) {
	if file, err = storage.ReadFile(ctx, location); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(file, value); err != nil {
		return nil, fmt.Errorf("%s: %w", storage.Redact(location), err)
	}
	return file, nil
}
