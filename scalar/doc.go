// Package scalar filters rows by the values of their columns, through indexes in Apache
// Paimon's own formats: BTree, bitmap and range bitmap.
//
// A Predicate is built in Go or parsed from SQL's syntax. Bind checks it against the columns'
// types and gives a Filter: a tree of ANDs and ORs over Conditions, each of which is a set of
// values of one column. NOT and SQL's third truth value are gone by then, so a row either
// meets a Condition or does not. A Reader finds the rows that meet one; a Writer makes its file.
//
// A Predicate, a Filter and a Reader never change, and are safe for concurrent use. A Writer
// serves one goroutine. docs/scalar-indexes.md gives the rules in full.
package scalar

import (
	"errors"
	"fmt"
)

// A Kind is a format of index, under the name that Paimon's manifests give it.
type Kind string

const (
	// BTree lists the rows of each value in sorted blocks. It suits many distinct values.
	BTree Kind = "btree"
	// Bitmap has a bitmap for each value. It suits few distinct values.
	Bitmap Kind = "bitmap"
	// RangeBitmap has a bitmap for each bit of the values' ranks. It suits wide ranges.
	RangeBitmap Kind = "range-bitmap"
)

// ErrCorrupt means that an index is damaged, or is not of the given kind and type.
var ErrCorrupt = errors.New("scalar: damaged index")

func corruptf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}

func unsupportedf(format string, args ...any) error {
	return fmt.Errorf("scalar: %s: %w", fmt.Sprintf(format, args...), errors.ErrUnsupported)
}

// Check returns an error unless an index of this kind can hold values of a type.
func (k Kind) Check(t Type) error {
	switch {
	case k != BTree && k != Bitmap && k != RangeBitmap:
		return unsupportedf("the index type %q", k)
	case t.class == opaque, k == RangeBitmap && (t.isWideDecimal() || t.class == timestamp && t.precision > 6):
		return unsupportedf("a %s index of %s", k, t)
	}
	return nil
}
