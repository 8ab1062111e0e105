// Package tablefile decodes and encodes the files of an Apache Paimon table: snapshots, schemas,
// manifests, deletion vectors and the values in data files. It knows no location, and leaves
// it to the caller to name the file in an error.
package tablefile

import (
	"errors"
	"fmt"
)

// An unsupportedError matches errors.ErrUnsupported without repeating its words.
type unsupportedError string

func (e unsupportedError) Error() string        { return string(e) }
func (e unsupportedError) Is(target error) bool { return target == errors.ErrUnsupported }

// Unsupportedf describes what is valid in Paimon, but beyond Tarn.
func Unsupportedf(format string, args ...any) error {
	return unsupportedError(fmt.Sprintf(format, args...))
}

func versionError(got, known int) error {
	return Unsupportedf("it has version %d, and Tarn reads up to %d; use a newer Tarn", got, known)
}
