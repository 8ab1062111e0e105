package tablefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"sort"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/variant"

	"github.com/tarn/tarn/internal/parquetfile"
)

// A Cell is a value as text. A Literal is JSON: a number, a boolean, or anything nested.
type Cell struct {
	Text          string
	Literal, Null bool
}

func (c Cell) json() (string, error) {
	switch {
	case c.Null:
		return "null", nil
	case c.Literal:
		return c.Text, nil
	}
	return marshal(c.Text)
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
	*Type
	node                *parquet.Column
	firstLeaf, lastLeaf int
	plain               func(parquet.Value) Cell // for a type that has no parts
	parts               []*shape                 // a ROW's fields, a list's element, or a map's key and value
}

var errLayout = Unsupportedf("its layout in the file, such as a shredded one, is not one that Tarn reads; leave the column out")

// newShape matches the type that is wanted with the type that was written, and its node.
func newShape(want, written *Type, node *parquet.Column) (*shape, error) {
	if node == nil {
		return nil, errors.New("the file lacks it")
	}
	if !readableAs(want, written) {
		return nil, Unsupportedf("its type changed from %s to %s, which Tarn does not convert; leave the column out, or rewrite the table with Paimon", written.Name, want.Name)
	}
	leaves := parquetfile.Leaves(node)
	if len(leaves) == 0 || node.Repeated() {
		return nil, errLayout
	}
	s := &shape{Type: want, node: node, firstLeaf: leaves[0].Index(), lastLeaf: leaves[len(leaves)-1].Index()}
	var err error
	addPart := func(want, written *Type, node *parquet.Column) {
		part, partErr := newShape(want, written, node)
		s.parts, err = append(s.parts, part), errors.Join(err, partErr)
	}
	var entry []*parquet.Column // of a list or map: what its repeated group holds
	if inner := node.Columns(); len(inner) == 1 && inner[0].Repeated() {
		entry = inner[0].Columns()
	}

	switch {
	case node.Leaf() && !want.Is("ROW", "ARRAY", "VECTOR", "MAP", "MULTISET", "VARIANT"):
		s.plain = plainDecoder(want, written, node.Type())
	case want.Is("ROW"):
		for _, f := range want.Fields {
			if old := FieldWithID(written.Fields, f.ID); old != nil {
				addPart(&f.Type, &old.Type, node.Column(old.Name))
			} else {
				s.parts = append(s.parts, nil)
			}
		}
	case want.Is("ARRAY", "VECTOR") && len(entry) == 1:
		addPart(want.Element, written.Element, entry[0])
	case want.Is("MAP") && len(entry) == 2:
		addPart(want.Key, written.Key, entry[0])
		addPart(want.Value, written.Value, entry[1])
	case want.Is("MULTISET") && len(entry) == 2:
		count := &Type{Kind: "INT"}
		addPart(want.Element, written.Element, entry[0])
		addPart(count, count, entry[1])
	case want.Is("VARIANT") && len(node.Columns()) == 2:
		raw := &Type{Kind: "STRING"}
		addPart(raw, raw, node.Column("metadata"))
		addPart(raw, raw, node.Column("value"))
	default:
		return nil, errLayout
	}
	return s, err
}

// decode takes the values of one instance of the shape, which are in the order of their leaves.
func (s *shape) decode(values []parquet.Value) (Cell, error) {
	switch {
	case s == nil || values[0].DefinitionLevel() < s.node.MaxDefinitionLevel():
		return Cell{Null: true}, nil
	case s.plain != nil:
		return s.plain(values[0]), nil
	case s.Is("VARIANT"):
		return s.decodeVariant(values)
	}

	var items []string
	var err error
	add := func(key *Cell, part *shape, values []parquet.Value) {
		value, decodeErr := part.decode(part.own(values))
		item, valueErr := value.json()
		if key != nil {
			name, _ := marshal(key.Text)
			item = name + ":" + item
		}
		items, err = append(items, item), errors.Join(err, decodeErr, valueErr)
	}
	if s.Is("ROW") {
		for i, part := range s.parts {
			add(&Cell{Text: s.Fields[i].Name}, part, values)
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
	if s.Is("ARRAY", "VECTOR") {
		return Cell{Text: "[" + strings.Join(items, ",") + "]", Literal: true}, err
	}
	return Cell{Text: "{" + strings.Join(items, ",") + "}", Literal: true}, err
}

func (s *shape) decodeVariant(values []parquet.Value) (Cell, error) {
	value, err := variant.Unmarshal(s.parts[0].own(values)[0].ByteArray(), s.parts[1].own(values)[0].ByteArray())
	if err != nil {
		return Cell{}, err
	}
	text, err := marshal(value)
	return Cell{Text: text, Literal: true}, err
}

// own picks a part's values from those of the whole.
func (s *shape) own(values []parquet.Value) []parquet.Value {
	if s == nil {
		return nil
	}
	from := sort.Search(len(values), func(i int) bool { return values[i].Column() >= s.firstLeaf })
	to := sort.Search(len(values), func(i int) bool { return values[i].Column() > s.lastLeaf })
	return values[from:to]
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
