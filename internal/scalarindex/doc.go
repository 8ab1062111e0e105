// Package scalarindex reads and writes Apache Paimon's BTree, bitmap and range-bitmap indexes.
// A Reader finds the rows that meet a predicate.Condition, and a Writer makes its file.
//
// A Reader never changes, and is safe for concurrent use. A Writer serves one goroutine.
package scalarindex

import (
	"errors"
	"fmt"

	"github.com/tarn/tarn/internal/predicate"
)

// A Kind is a format of index, under the name that Paimon's manifests give it.
type Kind string

// The formats. Package scalar says what each suits.
const (
	BTree       Kind = "btree"
	Bitmap      Kind = "bitmap"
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
func (k Kind) Check(t predicate.Type) error {
	switch {
	case k != BTree && k != Bitmap && k != RangeBitmap:
		return unsupportedf("the index type %q; use btree, bitmap or range-bitmap", k)
	case t.Class == predicate.ClassOpaque, k == RangeBitmap && (t.Class == predicate.ClassDecimal && t.Size == 0 || t.Class == predicate.ClassTimestamp && t.Precision > 6):
		return unsupportedf("a %s index of %s", k, t)
	}
	return nil
}
