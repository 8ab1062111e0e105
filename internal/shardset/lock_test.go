//go:build linux || darwin

package shardset

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestTheNextBuildClearsWhatAKilledOneLeft(t *testing.T) {
	folder := t.TempDir()
	commit(t, start(t, folder, "a"))
	killed := start(t, folder, "b", "c")
	killed.unlock()
	start(t, folder).Discard()
	wantFolder(t, folder, 2, "a")
	wantError(t, killed.Commit(t.Context()), "has been removed")
	wantFolder(t, folder, 2, "a")
}

func TestABuildOnAnotherMachineKeepsItsShards(t *testing.T) {
	folder, here := t.TempDir(), bootID
	defer func() { bootID = here }()
	for _, elsewhere := range []string{"another machine", ""} {
		bootID = func() (string, error) { return elsewhere, nil }
		running := start(t, folder, "a", "b")
		running.unlock() // its lock does not reach this machine
		bootID = here
		commit(t, start(t, folder, "c"))
		commit(t, running)
		wantFolder(t, folder, 3, "a", "b")
	}
}

func TestABuildThatGotNoLockKeepsItsShards(t *testing.T) {
	folder := t.TempDir()
	script, err := os.Open(folder)
	if err == nil {
		err = unix.Flock(int(script.Fd()), unix.LOCK_EX)
	}
	if err != nil {
		t.Fatal(err)
	}
	running := start(t, folder, "a")
	script.Close()
	start(t, folder).Discard()
	commit(t, running)
	wantFolder(t, folder, 2, "a")
}
