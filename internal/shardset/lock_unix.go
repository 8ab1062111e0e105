//go:build unix

package shardset

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// lockFolder marks a local folder as being built in, until unlock is called or
// the process dies. If no other build has marked it, it first calls alone.
func lockFolder(path string, alone func()) (unlock func()) {
	folder, err := os.Open(path)
	if err != nil {
		return func() {}
	}
	if unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
		alone()
	}
	// This waits only for another's call of alone, unless a script holds the folder with flock(1).
	for tries := 0; tries < 100 && unix.Flock(int(folder.Fd()), unix.LOCK_SH|unix.LOCK_NB) == unix.EWOULDBLOCK; tries++ {
		time.Sleep(10 * time.Millisecond)
	}
	return func() { folder.Close() }
}
