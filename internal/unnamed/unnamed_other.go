//go:build !linux

package unnamed

import (
	"errors"
	"io/fs"
	"os"
)

// Create reports that it cannot.
func Create(string, fs.FileMode) (*os.File, bool) { return nil, false }

// Link is never needed.
func Link(*os.File, string) error { return errors.ErrUnsupported }
