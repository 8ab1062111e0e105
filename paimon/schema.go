package paimon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/tarn/tarn/storage"
)

const (
	schemaVersion = 3

	optionDataEvolution   = "data-evolution.enabled"
	optionRowTracking     = "row-tracking.enabled"
	optionDeletionVectors = "deletion-vectors.enabled"
)

type schema struct {
	Version       int               `json:"version"`
	ID            int64             `json:"id"`
	Fields        []field           `json:"fields"`
	PartitionKeys []string          `json:"partitionKeys"`
	PrimaryKeys   []string          `json:"primaryKeys"`
	Options       map[string]string `json:"options"`
}

// A field is a column, or a part of a ROW. Its id outlasts a change of name.
type field struct {
	ID   int      `json:"id"`
	Name string   `json:"name"`
	Type dataType `json:"type"`
}

type dataType struct {
	name             string // such as DECIMAL(10, 2)
	kind             string // such as DECIMAL
	precision, scale int    // zero if the name gives none

	Element *dataType `json:"element"` // of an ARRAY, VECTOR or MULTISET
	Key     *dataType `json:"key"`     // of a MAP
	Value   *dataType `json:"value"`
	Fields  []field   `json:"fields"` // of a ROW
}

// UnmarshalJSON reads a name or, for a nested type, an object.
func (t *dataType) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &t.name) != nil {
		type parts dataType
		nested := struct {
			Name *string `json:"type"`
			*parts
		}{&t.name, (*parts)(t)}
		if err := json.Unmarshal(data, &nested); err != nil {
			return err
		}
		t.name, _, _ = strings.Cut(t.name, "<")
	}
	t.name = strings.TrimSuffix(strings.ToUpper(t.name), " NOT NULL")
	t.kind = t.name
	if end := strings.IndexAny(t.name, "( "); end >= 0 {
		t.kind = t.name[:end]
		_, _ = fmt.Sscanf(t.name[end:], "(%d,%d", &t.precision, &t.scale) // either may be absent
	}
	if strings.HasSuffix(t.name, "LOCAL TIME ZONE") {
		t.kind = "TIMESTAMP_LTZ"
	}
	return nil
}

func (t *dataType) is(kinds ...string) bool { return slices.Contains(kinds, t.kind) }
func (t *dataType) isText() bool            { return t.is("STRING", "VARCHAR", "CHAR") }
func (t *dataType) isBytes() bool           { return t.is("BYTES", "VARBINARY", "BINARY") }

func fieldWithID(fields []field, id int) *field {
	if i := slices.IndexFunc(fields, func(f field) bool { return f.ID == id }); i >= 0 {
		return &fields[i]
	}
	return nil
}

func schemaLocation(table string, id int64) string {
	return storage.Join(table, fmt.Sprint("schema/schema-", id))
}

// findSchema returns the schema with an id or, if latest is set, the last from there on.
func findSchema(ctx context.Context, table string, id int64, latest bool) (s *schema, err error) {
	if latest {
		if id, err = lastInSequence(ctx, id, func(id int64) string { return schemaLocation(table, id) }); err != nil {
			return nil, err
		}
	}
	s = new(schema)
	switch _, err = readJSON(ctx, schemaLocation(table, id), s); {
	case id == 0 && errors.Is(err, fs.ErrNotExist):
		return nil, ErrNotTable
	case err == nil && s.Version > schemaVersion:
		return nil, unsupportedf("schema %d has version %d, and Tarn reads up to %d; use a newer Tarn", id, s.Version, schemaVersion)
	}
	return s, err
}

func (s *schema) enabled(option string) bool { return strings.EqualFold(s.Options[option], "true") }
func (s *schema) hasPrimaryKey() bool        { return len(s.PrimaryKeys) > 0 }

func (s *schema) column(name string) (*field, error) {
	var names []string
	for i, f := range s.Fields {
		if f.Name == name {
			return &s.Fields[i], nil
		}
		names = append(names, f.Name)
	}
	return nil, fmt.Errorf("there is no column %q; the columns are %s", name, strings.Join(names, ", "))
}

func (s *schema) textColumn(name string) (*field, error) {
	f, err := s.column(name)
	if err == nil && !f.Type.isText() {
		return nil, fmt.Errorf("the column %q has the type %s, and full-text search needs STRING, VARCHAR or CHAR", name, f.Type.name)
	}
	return f, err
}

// checkReadable refuses the tables whose rows are not simply those of their snapshots' files.
func (s *schema) checkReadable() error {
	const otherwise = "read it with Paimon, or copy it to a plain table"
	if kind := strings.ToLower(cmp.Or(s.Options["type"], "table")); kind != "table" && kind != "materialized-table" {
		return unsupportedf("Tarn does not read a table of the type %s; %s", kind, otherwise)
	}
	for _, option := range []string{"branch", "scan.fallback-branch", "scan.primary-branch", "scan.fallback-snapshot-branch", "scan.fallback-delta-branch"} {
		if branch := s.Options[option]; branch != "" && branch != "main" {
			return unsupportedf("Tarn reads only the main branch, and the table sets %s = %s; %s", option, branch, otherwise)
		}
	}
	if s.enabled("query-auth.enabled") {
		return unsupportedf("the table sets query-auth.enabled, so its catalog has to authorise each read; read it with Paimon")
	}
	return nil
}

// checkDataEvolution names the settings that a global index needs and the table lacks.
func (s *schema) checkDataEvolution() error {
	if s.hasPrimaryKey() {
		return unsupportedf("a primary-key table is indexed by Paimon's compaction: set pk-full-text.index.columns and deletion-vectors.enabled, and compact it")
	}
	var missing []string
	if cmp.Or(s.Options["bucket"], "-1") != "-1" {
		missing = append(missing, "bucket = -1")
	}
	for _, option := range []string{optionRowTracking, optionDataEvolution} {
		if !s.enabled(option) {
			missing = append(missing, option+" = true")
		}
	}
	if len(missing) > 0 {
		return unsupportedf("a full-text index needs a table that was created with %s; 'tarn index TABLE -o FOLDER' builds one outside the table", strings.Join(missing, ", "))
	}
	return nil
}
