// Package scalar filters rows by the values of their columns.
package scalar

import (
	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/scalarindex"
)

// These names have moved.
type (
	Bounds        = predicate.Bounds
	Condition     = predicate.Condition
	Filter        = predicate.Filter
	Type          = predicate.Type
	Value         = predicate.Value
	Kind          = scalarindex.Kind
	Reader        = scalarindex.Reader
	ReaderOptions = scalarindex.ReaderOptions
	Window        = scalarindex.Window
	Writer        = scalarindex.Writer
	WriterOptions = scalarindex.WriterOptions
)

// These names have moved.
const (
	BTree       = scalarindex.BTree
	Bitmap      = scalarindex.Bitmap
	RangeBitmap = scalarindex.RangeBitmap
)

// These names have moved.
var (
	TypeOf, Int, Float, Text = predicate.TypeOf, predicate.Int, predicate.Float, predicate.Text
	ErrCorrupt, ErrNoIndex   = scalarindex.ErrCorrupt, scalarindex.ErrNoIndex
	NewWriter, ParseMeta     = scalarindex.NewWriter, scalarindex.ParseMeta
	Open, OpenFileIndex      = scalarindex.Open, scalarindex.OpenFileIndex
)

// Bind has moved.
func Bind(p Predicate, columns map[string]Type) (*Filter, error) {
	return predicate.Bind(predicate.Tree(p), columns)
}
