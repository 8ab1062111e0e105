package unnamed

import (
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// Create makes a file that has no name, if the folder's file system can.
func Create(folder string, mode fs.FileMode) (*os.File, bool) {
	f, err := os.OpenFile(folder, os.O_RDWR|unix.O_TMPFILE, mode)
	if err != nil {
		return nil, false
	}
	if _, err := os.Stat(handlePath(f)); err != nil { // without /proc it could never get one
		f.Close()
		return nil, false
	}
	return f, true
}

// Link gives such a file a name that no other has.
func Link(f *os.File, path string) error {
	return unix.Linkat(unix.AT_FDCWD, handlePath(f), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}

func handlePath(f *os.File) string { return fmt.Sprint("/proc/self/fd/", f.Fd()) }
