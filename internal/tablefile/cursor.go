package tablefile

import (
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go"

	"github.com/tarn/tarn/internal/parquetfile"
)

// A Cursor reads one column of a data file, at rising positions. The nil Cursor reads a column
// that was never written.
type Cursor struct {
	shape  *shape
	leaves []*parquetfile.Leaf
	row    []parquet.Value
	floats []float32
	scalar scalarReader

	constant *Constant // in place of all that
}

// Cursor reads a column that has this value in every row, and is not one of vectors.
func (c *Constant) Cursor() *Cursor { return &Cursor{constant: c} }

// NewCursor reads the column that was written in the type that the table now gives it.
// The reading ahead is as in parquetfile.
func NewCursor(file *parquetfile.File, written *Field, want *Type, readAhead int64) (*Cursor, error) {
	node := file.Root().Column(written.Name)
	shape, err := newShape(want, &written.Type, node)
	if err != nil {
		return nil, err
	}
	c := &Cursor{shape: shape, floats: []float32{}, scalar: newScalarReader(shape, &written.Type)}
	for _, leaf := range parquetfile.Leaves(node) {
		c.leaves = append(c.leaves, file.Leaf(leaf, readAhead))
	}
	return c, nil
}

// Close releases the pages.
func (c *Cursor) Close() {
	if c == nil {
		return
	}
	for _, leaf := range c.leaves {
		leaf.Close()
	}
}

// Cell returns a value as text.
func (c *Cursor) Cell(position int64) (value Cell, err error) {
	if c == nil {
		return Cell{Null: true}, nil
	}
	if c.constant != nil {
		return c.constant.Cell, nil
	}
	c.row = c.row[:0]
	for _, leaf := range c.leaves {
		values, err := leaf.Row(position)
		if err != nil {
			return Cell{}, err
		}
		c.row = append(c.row, values...)
	}
	err = parquetfile.Guard(func() error { value, err = c.shape.decode(c.row); return err })
	return value, err
}

// Vector lends a value of a type that IsVector, until the next call. A null is nil.
func (c *Cursor) Vector(position int64) ([]float32, error) {
	if c == nil {
		return nil, nil
	}
	list, element := c.shape.node, c.shape.parts[0].node
	if !element.Leaf() || element.Type().Kind() != parquet.Float {
		return nil, errors.New("its elements are not floats")
	}
	values, err := c.leaves[0].Row(position)
	switch {
	case err != nil, values[0].DefinitionLevel() < list.MaxDefinitionLevel():
		return nil, err
	case values[0].DefinitionLevel() < list.Columns()[0].MaxDefinitionLevel():
		return c.floats[:0], nil
	}
	vector := c.floats[:0]
	for i := range values {
		if values[i].IsNull() {
			return nil, fmt.Errorf("element %d is null", i+1)
		}
		vector = append(vector, values[i].Float())
	}
	c.floats = vector
	return vector, nil
}
