package storage

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/unnamed"
)

func TestAFullDiskLeavesTheOldFile(t *testing.T) {
	folder := t.TempDir()
	faulttest.NoLeaks(t, folder)
	location := Join(folder, "file")
	put(t, location, content)

	var usual syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}))
	err := finish(mustCreate(t, location), make([]byte, 2<<20))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))

	wantError(t, err, syscall.EFBIG)
	wantMessage(t, err, location)
	wantContent(t, location, content)
	wantNames(t, folder, "file")
	put(t, location, make([]byte, 2<<20))
}

func TestACrashWouldLeaveNoDraft(t *testing.T) {
	folder := t.TempDir()
	f, possible := unnamed.Create(folder, 0o600)
	if !possible {
		t.Skip("the file system has no unnamed files")
	}
	f.Close()
	_, err := mustCreate(t, Join(folder, "file")).Write(content)
	check(t, err)
	wantNames(t, folder)
}

func TestASilentPipeHoldsNobodyUp(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	check(t, syscall.Mkfifo(pipe, 0o600))
	wantError(t, firstRead(t.Context(), pipe), errors.ErrUnsupported)

	silent, err := os.OpenFile(pipe, os.O_RDWR, 0)
	check(t, err)
	defer silent.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = ReadFile(ctx, pipe)
	wantError(t, err, context.DeadlineExceeded)
}

func TestAReplacedFileKeepsItsGroup(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(t, errors.Join(os.WriteFile(file, content, 0o600), os.Chmod(file, 0o640)))
	groups, err := os.Getgroups()
	check(t, err)
	groups = append(groups, os.Getegid()+1) // root may choose any
	i := slices.IndexFunc(groups, func(group int) bool { return group != os.Getegid() && os.Chown(file, -1, group) == nil })
	if i < 0 {
		t.Skip("the user has only one group")
	}
	put(t, file, content)
	info, err := os.Stat(file)
	check(t, err)
	if got := info.Sys().(*syscall.Stat_t).Gid; int(got) != groups[i] || info.Mode()&0o040 == 0 {
		t.Errorf("the file has the group %d and the mode %v, and not %d with leave to read", got, info.Mode(), groups[i])
	}
}
