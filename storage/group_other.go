//go:build !unix

package storage

import (
	"io/fs"
	"os"
)

func takeGroup(*os.File, fs.FileInfo) bool { return true }
