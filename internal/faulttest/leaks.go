package faulttest

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
)

// NoLeaks fails the test if it ends with more goroutines than it has now, or with
// a file open under dir. Open files are seen only on Linux. The test must not be a parallel one.
func NoLeaks(t testing.TB, dir string) {
	t.Helper()
	running := goleak.IgnoreCurrent()
	// The collector closes a forgotten file, which would hide the leak, so it runs only when it must.
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(1<<30)
	t.Cleanup(func() {
		if open := openFiles(dir); len(open) > 0 {
			t.Errorf("still open: %v", open)
		}
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
		goleak.VerifyNone(t, running)
	})
}

func openFiles(dir string) []string {
	handles, _ := filepath.Glob("/proc/self/fd/*")
	for i, handle := range handles {
		handles[i], _ = os.Readlink(handle)
	}
	return slices.DeleteFunc(handles, func(path string) bool { return !strings.HasPrefix(path, dir) })
}
