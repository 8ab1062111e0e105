package tablefile

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tarn/tarn/internal/predicate"
)

const schemaVersion = 3

// A Schema is a table's columns and options, from one change to the next.
type Schema struct {
	Version       int               `json:"version"`
	ID            int64             `json:"id"`
	Fields        []Field           `json:"fields"`
	PartitionKeys []string          `json:"partitionKeys"`
	PrimaryKeys   []string          `json:"primaryKeys"`
	Options       map[string]string `json:"options"`
}

// ParseSchema reads the file of the schema with an id.
func ParseSchema(file []byte, id int64) (*Schema, error) {
	s := new(Schema)
	switch err := json.Unmarshal(file, s); {
	case s.Version > schemaVersion:
		return nil, versionError(s.Version, schemaVersion)
	case err != nil:
		return nil, err
	case s.ID != id:
		return nil, fmt.Errorf("it gives its id as %d", s.ID)
	}
	taken := map[any]bool{}
	for _, f := range s.Fields {
		if f.ID < 0 || f.Type.Kind == "" || taken[f.ID] || taken[f.Name] {
			return nil, fmt.Errorf("the column %q lacks a type, or an id and a name of its own", f.Name)
		}
		taken[f.ID], taken[f.Name] = true, true
	}
	for _, name := range s.PartitionKeys {
		if !taken[name] {
			return nil, fmt.Errorf("the partition key %q is not a column", name)
		}
	}
	return s, nil
}

// Enabled reports whether an option is set to true.
func (s *Schema) Enabled(option string) bool { return strings.EqualFold(s.Options[option], "true") }

// HasPrimaryKey reports whether the table is a primary-key table.
func (s *Schema) HasPrimaryKey() bool { return len(s.PrimaryKeys) > 0 }

// Column finds a column by its name.
func (s *Schema) Column(name string) (*Field, error) {
	if i := slices.IndexFunc(s.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return &s.Fields[i], nil
	}
	var names []string
	for _, f := range s.Fields {
		names = append(names, f.Name)
	}
	return nil, fmt.Errorf("there is no column %q; the columns are %s", name, strings.Join(names, ", "))
}

// A Field is a column, or a part of a ROW. Its id outlasts a change of name.
type Field struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
	Type Type   `json:"type"`
}

// FieldWithID returns nil if none of the fields has the id.
func FieldWithID(fields []Field, id int) *Field {
	for i := range fields {
		if fields[i].ID == id {
			return &fields[i]
		}
	}
	return nil
}

// A Type is the type of a field, or of a part of one.
type Type struct {
	Name             string `json:"-"` // such as DECIMAL(10, 2)
	Kind             string `json:"-"` // such as DECIMAL
	Precision, Scale int    `json:"-"` // if the name gives none, the default of a DECIMAL or TIMESTAMP, or zero

	Element *Type   `json:"element"` // of an ARRAY, VECTOR or MULTISET
	Key     *Type   `json:"key"`     // of a MAP
	Value   *Type   `json:"value"`
	Fields  []Field `json:"fields"` // of a ROW
}

// UnmarshalJSON reads a name or, for a nested type, an object.
func (t *Type) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &t.Name) != nil {
		type parts Type
		nested := struct {
			Name *string `json:"type"`
			*parts
		}{&t.Name, (*parts)(t)}
		if err := json.Unmarshal(data, &nested); err != nil {
			return err
		}
		t.Name, _, _ = strings.Cut(t.Name, "<")
	}
	t.Name = strings.TrimSuffix(strings.ToUpper(t.Name), " NOT NULL")
	t.Kind = t.Name
	if end := strings.IndexAny(t.Name, "( "); end >= 0 {
		t.Kind = t.Name[:end]
		_, _ = fmt.Sscanf(t.Name[end:], "(%d,%d", &t.Precision, &t.Scale) // either may be absent
	}
	if strings.HasSuffix(t.Name, "LOCAL TIME ZONE") {
		t.Kind = "TIMESTAMP_LTZ"
	}
	if t.Is("DECIMAL", "TIMESTAMP", "TIMESTAMP_LTZ") && !strings.Contains(t.Name, "(") {
		t.Precision = predicate.TypeOf(t.Name).Precision
	}
	if t.Is("ARRAY", "VECTOR", "MULTISET") && t.Element == nil || t.Is("MAP") && (t.Key == nil || t.Value == nil) {
		return fmt.Errorf("a type %s does not say what it holds", t.Kind)
	}
	return nil
}

// Is reports whether the type is of one of some kinds.
func (t *Type) Is(kinds ...string) bool { return slices.Contains(kinds, t.Kind) }

// IsText reports whether the type's values are strings.
func (t *Type) IsText() bool { return t.Is("STRING", "VARCHAR", "CHAR") }

// IsVector reports whether the type's values are lists of FLOAT.
func (t *Type) IsVector() bool { return t.Is("ARRAY", "VECTOR") && t.Element.Is("FLOAT") }

func (t *Type) isBytes() bool { return t.Is("BYTES", "VARBINARY", "BINARY") }

var integerBits = map[string]int{"TINYINT": 8, "SMALLINT": 16, "INT": 32, "INTEGER": 32, "BIGINT": 64}
