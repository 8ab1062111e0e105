//go:build linux || darwin

package shardset

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// lockFolder marks a local folder as being built in, until unlock is called or
// the process dies. If no other build holds the same lock, it first calls alone.
// It returns the lock's name, or "" if it got none.
func lockFolder(path string, alone func(lock string)) (lock string, unlock func()) {
	folder, err := os.Open(path)
	if err != nil {
		return "", func() {}
	}
	fd, unlock := int(folder.Fd()), func() { folder.Close() }
	if lock = lockName(fd); lock == "" {
		return "", unlock
	}
	if unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB) == nil {
		alone(lock)
	}
	// This waits only for another's call of alone, unless a script holds the folder with flock(1).
	for tries := 0; ; tries++ {
		switch err := unix.Flock(fd, unix.LOCK_SH|unix.LOCK_NB); {
		case err == nil:
			return lock, unlock
		case err != unix.EWOULDBLOCK || tries == 100:
			return "", unlock
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// lockName is the same for two builds only if each sees the other's lock. On a
// network file system, a folder's lock reaches no further than one mount in one kernel.
func lockName(fd int) string {
	var folder unix.Stat_t
	boot, err := bootID()
	if err != nil || boot == "" || unix.Fstat(fd, &folder) != nil {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendln(nil, boot, folder.Dev, folder.Ino))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:10])
}
