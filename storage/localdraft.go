package storage

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tarn/tarn/internal/unnamed"
)

// A localDraft is a hidden file in the folder of its target. Where the system
// allows, it has no name until it is whole, so a crash leaves it behind only in
// the instant before it replaces another.
type localDraft struct {
	*os.File
	path, target string
	unnamed      bool
	exclusive    bool
}

func (localStore) create(_ context.Context, at place, exclusive bool) (draft, error) {
	target, mode := at.path, fs.FileMode(0o666)
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		target = resolved
	}
	old, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if !exclusive { // to which a link is a name that is taken
			target = endOfLinks(target)
		}
	case err != nil:
		return nil, err
	case old.IsDir():
		return nil, ErrFolder
	case !old.Mode().IsRegular():
		return nil, errors.New("is a device or a pipe, which cannot be written whole or not at all")
	default:
		mode = 0o600 // so that nobody else can open a private file's draft
	}
	folder := folderOf(target)
	d := localDraft{path: joinLocal(folder, draftName()), target: target, exclusive: exclusive}
	if d.File, d.unnamed = unnamed.Create(folder, mode); !d.unnamed {
		if d.File, err = os.OpenFile(d.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
			return nil, err
		}
	}
	if old != nil {
		if mode = old.Mode().Perm(); !takeGroup(d.File, old) {
			mode &= 0o707 | mode<<3 // the new group gets no more than everyone had
		}
		_ = d.Chmod(mode) // not every file system has modes
	}
	return d, nil
}

// endOfLinks returns the name that a link to nothing leads to, and any other path as it is.
func endOfLinks(path string) string {
	const mostLinks = 255
	for range mostLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(next) {
			next = folder + next
		}
		path = next
	}
	return path
}

// folderOf is filepath.Dir without the cleaning, which is wrong for a ".." after a link.
func folderOf(path string) string {
	folder, _ := filepath.Split(path)
	return cmp.Or(folder, ".")
}

func (d localDraft) commit() error {
	if err := d.Sync(); err != nil {
		return err
	}
	if err := d.publish(); err != nil {
		return err
	}
	if folder, err := os.Open(folderOf(d.target)); err == nil {
		_ = folder.Sync() // not every system can, and the file is in place by now
		folder.Close()
	}
	return nil
}

func (d localDraft) publish() error {
	if d.unnamed {
		if unnamed.Link(d.File, d.target) == nil {
			d.Close() // its bytes are on the disk
			return nil
		}
		// Only a rename replaces a file, and that needs a name to start from.
		if err := unnamed.Link(d.File, d.path); err != nil {
			return err
		}
	}
	if err := d.Close(); err != nil {
		return err
	}
	if d.exclusive {
		defer os.Remove(d.path)
		return os.Link(d.path, d.target) // which never replaces
	}
	return os.Rename(d.path, d.target)
}

func (d localDraft) discard() {
	d.Close()
	os.Remove(d.path)
}
