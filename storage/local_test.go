package storage

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/tarn/tarn/internal/faulttest"
)

func TestLocal(t *testing.T) {
	root := t.TempDir()
	faulttest.NoLeaks(t, root)
	testStore(t, root)
	testExclusive(t, Join(root, "exclusive"), 8)
}

func TestCreateNamesTheTargetWhenItsFolderIsMissing(t *testing.T) {
	location := filepath.Join(t.TempDir(), "no", "file")
	_, err := Create(t.Context(), location)
	wantError(t, err, fs.ErrNotExist)
	wantMessage(t, err, location)
}

func TestReplacingKeepsLinksAndModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and modes")
	}
	folder := t.TempDir()
	file, link := filepath.Join(folder, "file"), filepath.Join(folder, "link")
	check(t, os.WriteFile(file, []byte("old"), 0o600))
	check(t, os.Symlink(file, link))
	put(t, link, []byte("new"))
	wantContent(t, file, []byte("new"))
	if info, err := os.Stat(file); err != nil || info.Mode() != 0o600 {
		t.Fatalf("the file is %v, %v; want it private still", info, err)
	}
}

func symlink(t *testing.T, target, link string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	check(t, os.Symlink(target, link))
}

func TestWritingFollowsALinkToAFileThatIsYetToBe(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.Mkdir("disk", 0o700))
	symlink(t, "disk/next", "link")
	symlink(t, "file", "disk/next")
	put(t, "link", content)
	wantContent(t, "disk/file", content)

	symlink(t, "unmounted/file", "astray")
	_, err := Create(t.Context(), "astray")
	wantError(t, err, fs.ErrNotExist)
}

func TestDotsAfterALinkLeadWhereTheSystemSays(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.MkdirAll("disk/work", 0o700))
	check(t, os.Mkdir("disk/data", 0o700))
	symlink(t, "disk/work", "link")
	check(t, os.WriteFile("disk/data/old", content, 0o600))
	wantNames(t, "link/../data", "old")
	wantContent(t, Join("link/../data", "old"), content)
	put(t, "link/../data/new", content)
	wantContent(t, "disk/data/new", content)
}
