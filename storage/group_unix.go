//go:build unix

package storage

import (
	"io/fs"
	"os"
	"syscall"
)

// takeGroup gives a file the group of another, and reports whether the user was allowed to.
func takeGroup(file *os.File, from fs.FileInfo) bool {
	return file.Chown(-1, int(from.Sys().(*syscall.Stat_t).Gid)) == nil
}
