package paimon

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/variant"

	"github.com/tarn/tarn/internal/parquettext"
)

// A cell is a value as text. A literal is JSON: a number, a boolean, or anything nested.
type cell struct {
	text          string
	literal, null bool
}

func (c cell) json() (string, error) {
	switch {
	case c.null:
		return "null", nil
	case c.literal:
		return c.text, nil
	}
	return marshal(c.text)
}

func marshal(value any) (string, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// A shape turns the Parquet values of a column, or of a part of one, into a cell of the type
// that the table now gives it. A nil shape is a part that was added after the file was written.
type shape struct {
	*dataType
	node                *parquet.Column
	firstLeaf, lastLeaf int
	render              parquettext.Renderer // of a plain type
	parts               []*shape             // a ROW's fields, a list's element, or a map's key and value
}

var errLayout = unsupportedf("its layout in the file, such as a shredded one, is not one that Tarn reads; leave the column out")

// newShape matches the type that is wanted with the type that was written, and its node.
func newShape(want, written *dataType, node *parquet.Column) (*shape, error) {
	if node == nil {
		return nil, errors.New("the file lacks it")
	}
	if !readableAs(want, written) {
		return nil, unsupportedf("its type changed from %s to %s, which Tarn does not convert; leave the column out, or rewrite the table with Paimon", written.name, want.name)
	}
	s := &shape{dataType: want, node: node}
	s.firstLeaf, s.lastLeaf = leavesOf(node)
	var err error
	addPart := func(want, written *dataType, node *parquet.Column) {
		part, partErr := newShape(want, written, node)
		s.parts, err = append(s.parts, part), errors.Join(err, partErr)
	}
	var entry []*parquet.Column // of a list or map: what its repeated group holds
	if inner := node.Columns(); len(inner) == 1 && inner[0].Repeated() {
		entry = inner[0].Columns()
	}

	switch {
	case node.Leaf() && !want.is("ROW", "ARRAY", "VECTOR", "MAP", "MULTISET", "VARIANT"):
		s.render = parquettext.RendererOf(node.Type())
	case want.is("ROW"):
		for _, f := range want.Fields {
			if old := fieldWithID(written.Fields, f.ID); old != nil {
				addPart(&f.Type, &old.Type, node.Column(old.Name))
			} else {
				s.parts = append(s.parts, nil)
			}
		}
	case want.is("ARRAY", "VECTOR") && len(entry) == 1:
		addPart(want.Element, written.Element, entry[0])
	case want.is("MAP") && len(entry) == 2:
		addPart(want.Key, written.Key, entry[0])
		addPart(want.Value, written.Value, entry[1])
	case want.is("MULTISET") && len(entry) == 2:
		count := &dataType{kind: "INT"}
		addPart(want.Element, written.Element, entry[0])
		addPart(count, count, entry[1])
	case want.is("VARIANT") && len(node.Columns()) == 2:
		raw := &dataType{kind: "STRING"}
		addPart(raw, raw, node.Column("metadata"))
		addPart(raw, raw, node.Column("value"))
	default:
		return nil, errLayout
	}
	return s, err
}

// leavesOf returns the indexes of the first and the last leaf under a node.
func leavesOf(node *parquet.Column) (first, last int) {
	inner := node.Columns()
	if len(inner) == 0 {
		return node.Index(), node.Index()
	}
	first, _ = leavesOf(inner[0])
	_, last = leavesOf(inner[len(inner)-1])
	return first, last
}

// readableAs reports whether every value that was written means the same in the type wanted.
func readableAs(want, written *dataType) bool {
	if want == nil || written == nil {
		return false
	}
	bits := integerBits[written.kind]
	switch {
	case want.isText() && written.isText(), want.isBytes() && written.isBytes():
		return want.precision == 0 || written.precision != 0 && want.precision >= written.precision
	case want.kind == written.kind:
		return want.scale >= written.scale && want.precision-want.scale >= written.precision-written.scale
	case want.is("STRING"):
		return bits > 0 || written.is("BOOLEAN", "DECIMAL", "DATE")
	case want.is("DOUBLE"):
		return 0 < bits && bits <= 32 || written.is("FLOAT")
	}
	return 0 < bits && bits <= integerBits[want.kind]
}

// decode takes the values of one instance of the shape, which are in the order of their leaves.
func (s *shape) decode(values []parquet.Value) (cell, error) {
	switch {
	case s == nil || values[0].DefinitionLevel() < s.node.MaxDefinitionLevel():
		return cell{null: true}, nil
	case s.render != nil:
		return s.decodePlain(values[0]), nil
	case s.is("VARIANT"):
		return s.decodeVariant(values)
	}

	var items []string
	var err error
	add := func(key *cell, part *shape, values []parquet.Value) {
		value, decodeErr := part.decode(part.own(values))
		item, valueErr := value.json()
		if key != nil {
			name, _ := marshal(key.text)
			item = name + ":" + item
		}
		items, err = append(items, item), errors.Join(err, decodeErr, valueErr)
	}
	if s.is("ROW") {
		for i, part := range s.parts {
			add(&cell{text: s.Fields[i].Name}, part, values)
		}
	} else {
		for _, entry := range s.entries(values) {
			if len(s.parts) == 1 {
				add(nil, s.parts[0], entry)
				continue
			}
			key, keyErr := s.parts[0].decode(s.parts[0].own(entry))
			err = errors.Join(err, keyErr)
			add(&key, s.parts[1], entry)
		}
	}
	if s.is("ARRAY", "VECTOR") {
		return cell{text: "[" + strings.Join(items, ",") + "]", literal: true}, err
	}
	return cell{text: "{" + strings.Join(items, ",") + "}", literal: true}, err
}

func (s *shape) decodePlain(value parquet.Value) cell {
	text, literal := s.render(value)
	switch {
	case s.isText():
		literal = false
	case s.isBytes(), s.is("BLOB", "GEOMETRY", "GEOGRAPHY"):
		text = base64.StdEncoding.EncodeToString(value.ByteArray())
	case s.is("TIMESTAMP"): // Writers do not all record in Parquet whether there is a zone.
		text = strings.TrimSuffix(text, "Z")
	case s.is("TIMESTAMP_LTZ"):
		text = strings.TrimSuffix(text, "Z") + "Z"
	}
	return cell{text: text, literal: literal}
}

func (s *shape) decodeVariant(values []parquet.Value) (cell, error) {
	value, err := variant.Unmarshal(s.parts[0].own(values)[0].ByteArray(), s.parts[1].own(values)[0].ByteArray())
	if err != nil {
		return cell{}, err
	}
	text, err := marshal(value)
	return cell{text: text, literal: true}, err
}

// own picks a part's values from those of the whole.
func (s *shape) own(values []parquet.Value) []parquet.Value {
	if s == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(values), func(v parquet.Value) bool { return v.Column() < s.firstLeaf || v.Column() > s.lastLeaf })
}

// entries deals the values of a list or map out to its entries. In each leaf, a value starts
// an entry unless it repeats something deeper.
func (s *shape) entries(values []parquet.Value) (entries [][]parquet.Value) {
	repeated := s.node.Columns()[0]
	if values[0].DefinitionLevel() < repeated.MaxDefinitionLevel() {
		return nil
	}
	at := 0
	for i, v := range values {
		switch {
		case i == 0 || v.Column() != values[i-1].Column():
			at = 0
		case v.RepetitionLevel() <= repeated.MaxRepetitionLevel():
			at++
		}
		if at == len(entries) {
			entries = append(entries, nil)
		}
		entries[at] = append(entries[at], v)
	}
	return entries
}
