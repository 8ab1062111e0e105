package vector

import (
	"errors"
	"fmt"
)

// A Type is an encoding of vectors, under Paimon's name for its index.
type Type string

const (
	// Flat keeps the vectors as they are, so its scores are exact.
	Flat Type = "ivf-flat"
	// SQ keeps a byte for each dimension.
	SQ Type = "ivf-sq"
	// PQ keeps a byte for each subvector, which is a run of dimensions.
	PQ Type = "ivf-pq"
)

// A Metric says which vectors are near, and what they score. A higher score is nearer.
type Metric string

const (
	// L2 scores 1 / (1 + the squared distance).
	L2 Metric = "l2"
	// InnerProduct scores the dot product.
	InnerProduct Metric = "inner_product"
	// Cosine scores the cosine of the angle, and 0 for a vector of zeros.
	Cosine Metric = "cosine"
)

const (
	// MaxDimension is the most values that a vector may have.
	MaxDimension = 1 << 15
	// MaxLists is the most lists that a Writer makes. A Reader takes any number.
	MaxLists = 1 << 16
	// MaxValue is the largest magnitude in a vector. It keeps distances within a float32.
	MaxValue = 1e15
)

var (
	// ErrFormat means that the source is not a vector index that this package knows.
	ErrFormat = errors.New("vector: not an ivf-flat, ivf-sq or ivf-pq index")
	// ErrCorrupt means that the index is damaged or cut short.
	ErrCorrupt = errors.New("vector: damaged index")
	// ErrEmpty means that a Writer was given neither a vector nor a dimension.
	ErrEmpty = errors.New("vector: no vectors to index")
)

func corruptf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}

func unsupportedf(format string, args ...any) error {
	return fmt.Errorf("vector: %s: %w", fmt.Sprintf(format, args...), errors.ErrUnsupported)
}

// Check returns an error that names t and matches errors.ErrUnsupported, unless this package
// reads and writes t.
func (t Type) Check() error {
	if t != Flat && t != SQ && t != PQ {
		return unsupportedf("the index type %q is not %s, %s or %s", t, Flat, SQ, PQ)
	}
	return nil
}

// distance is as paimon-vindex defines it. For Cosine, the vectors have length 1, or 0.
func (m Metric) distance(a, b []float32) float32 {
	switch m {
	case L2:
		return square(a, b)
	case Cosine:
		return 1 - dot(a, b)
	}
	return -dot(a, b)
}

// score turns a distance into a score, as Paimon does.
func (m Metric) score(distance float32) float32 {
	switch m {
	case L2:
		return 1 / (1 + max(distance, 0))
	case Cosine:
		return 1 - distance
	}
	return 0 - distance // which is never -0
}

// checkVector refuses what cannot be indexed or searched for.
func checkVector(v []float32, dimension int) error {
	if len(v) != dimension {
		return fmt.Errorf("it has %d dimensions, not %d", len(v), dimension)
	}
	return checkValues(v, MaxValue)
}

func checkValues(values []float32, limit float32) error {
	if magnitude(values) <= limit {
		return nil
	}
	for i, x := range values {
		if within := -limit <= x && x <= limit; !within {
			return fmt.Errorf("the value at index %d is %v, not a number between %g and %g", i, x, -limit, limit)
		}
	}
	return nil
}
