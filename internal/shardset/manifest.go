// Package shardset reads and writes a folder of shards: archives that hold
// different ranges of one index's row ids.
//
// A manifest lists the shards. A build writes its shards under new names and
// replaces the manifest last, so a reader finds the old index or the new one,
// never a mixture. docs/command.md gives the manifest's format.
package shardset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"github.com/tarn/tarn/storage"
)

// ManifestName is the name of the file that lists a folder's shards.
const ManifestName = "tarn-shards.json"

const (
	version          = 1
	maxManifestBytes = 64 << 20 // half a million shards
)

// A Shard is an archive in a folder.
type Shard struct {
	Name string `json:"name"`
	Span
}

// UnmarshalJSON does not take a missing key for 0, by which a search might pass over the shard.
func (s *Shard) UnmarshalJSON(data []byte) error {
	type plain Shard
	s.Span = Span{-1, -1, -1}
	return json.Unmarshal(data, (*plain)(s))
}

// A Span says which rows an archive holds. With no rows, the ids mean nothing.
type Span struct {
	Rows  int64 `json:"rows"`
	First int64 `json:"first_row_id"`
	Last  int64 `json:"last_row_id"`
}

// Add counts a row in.
func (s *Span) Add(id int64) {
	if s.Rows++; s.Rows == 1 {
		s.First, s.Last = id, id
	}
	s.First, s.Last = min(s.First, id), max(s.Last, id)
}

type manifest struct {
	Version int     `json:"version"`
	Shards  []Shard `json:"shards"`
	// Checksum is left out of a manifest that is written by hand.
	Checksum *uint32 `json:"checksum,omitempty"`
}

// checksum guards the rows and ids, by which a search passes over shards without opening them.
func checksum(shards []Shard) uint32 {
	sum := crc32.NewIEEE()
	for _, s := range shards {
		fmt.Fprintln(sum, s.Name, s.Rows, s.First, s.Last)
	}
	return sum.Sum32()
}

// ReadManifest returns a folder's shards in order of row id, in one request.
// The error matches fs.ErrNotExist if the folder has no manifest.
func ReadManifest(ctx context.Context, folder string) ([]Shard, error) {
	location := storage.Join(folder, ManifestName)
	r, err := storage.Stream(ctx, location)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, maxManifestBytes))
	if err != nil {
		return nil, err
	}
	shards, err := parseManifest(data)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot be read as a manifest of shards: %w", storage.Redact(location), err)
	}
	return shards, nil
}

func parseManifest(data []byte) ([]Shard, error) {
	var m manifest
	err := json.Unmarshal(data, &m)
	if err == nil || m.Version > version { // whose keys may have other types
		err = m.check()
	}
	return m.Shards, err
}

func (m manifest) check() error {
	switch {
	case m.Version != version:
		return fmt.Errorf("it has version %d, and this Tarn reads version %d", m.Version, version)
	case len(m.Shards) == 0:
		return errors.New("it lists no shards")
	case m.Checksum != nil && *m.Checksum != checksum(m.Shards):
		return errors.New(`its checksum does not match; if you have edited it, remove the key "checksum"`)
	}
	last := int64(-1)
	for _, s := range m.Shards {
		switch {
		// A rebuild removes what the old manifest names.
		case !isArchiveName(s.Name) || strings.ContainsAny(s.Name, `/\`):
			return fmt.Errorf("%q is not the name of a %s file in the folder", s.Name, extension)
		case s.Rows == 0:
		case min(s.Rows, s.First, s.Last) < 0:
			return fmt.Errorf(`%q needs "rows", "first_row_id" and "last_row_id", each 0 or more`, s.Name)
		case s.First <= last || s.Last < s.First:
			return fmt.Errorf("the row ids of %q, %d to %d, do not follow those before them", s.Name, s.First, s.Last)
		default:
			last = s.Last
		}
	}
	return nil
}

func writeManifest(ctx context.Context, folder string, shards []Shard) error {
	m := manifest{Version: version, Shards: shards, Checksum: new(checksum(shards))}
	if err := m.check(); err != nil {
		return fmt.Errorf("the manifest cannot be written: %w", err)
	}
	w, err := storage.Create(ctx, storage.Join(folder, ManifestName))
	if err != nil {
		return err
	}
	defer w.Discard()
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(m); err != nil {
		return err
	}
	return w.Commit()
}
