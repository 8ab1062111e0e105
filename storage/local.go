package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

type localStore struct{}

// A localObject has no ReadAtContext, so that readers take it to be near.
type localObject struct {
	*os.File
	size int64
}

func (o localObject) Size() (int64, error) { return o.size, nil }

func (localStore) open(_ context.Context, at place) (Object, error) {
	f, info, err := openLocal(at.path)
	if err != nil {
		return nil, err
	}
	return localObject{f, info.Size()}, nil
}

func (localStore) stream(_ context.Context, at place) (io.ReadCloser, error) {
	f, _, err := openLocal(at.path)
	return f, err
}

func openLocal(path string) (*os.File, fs.FileInfo, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err == nil && info.IsDir() {
		err = ErrFolder
	}
	if err != nil {
		f.Close()
		return nil, nil, err
	}
	return f, info, nil
}

func (localStore) stat(_ context.Context, at place) (Entry, error) {
	info, err := os.Stat(at.path)
	if err != nil {
		return Entry{}, err
	}
	return entryOf(info), nil
}

func entryOf(info fs.FileInfo) Entry {
	if info.IsDir() {
		return Entry{Name: info.Name(), Folder: true}
	}
	return Entry{Name: info.Name(), Size: info.Size()}
}

func (localStore) list(_ context.Context, at place) ([]Entry, error) {
	found, err := os.ReadDir(at.path)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, f := range found {
		switch info, err := os.Stat(filepath.Join(at.path, f.Name())); {
		case err == nil:
			entries = append(entries, entryOf(info))
		case !errors.Is(err, fs.ErrNotExist): // not just removed, nor a link to nothing
			return nil, err
		}
	}
	return entries, nil
}

func (localStore) remove(_ context.Context, at place) error { return os.Remove(at.path) }

func (localStore) makeFolder(_ context.Context, at place) error { return os.MkdirAll(at.path, 0o777) }

// A localDraft is a hidden file in the folder of its target.
type localDraft struct {
	*os.File
	target    string
	exclusive bool
}

func (localStore) create(_ context.Context, at place, exclusive bool) (draft, error) {
	target := at.path
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		target = resolved
	}
	old, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case old.IsDir():
		return nil, ErrFolder
	case !old.Mode().IsRegular():
		return nil, errors.New("is a device or a pipe, which cannot be written whole or not at all")
	}
	f, err := os.OpenFile(filepath.Join(filepath.Dir(target), draftName()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	if old != nil {
		_ = f.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	return localDraft{f, target, exclusive}, nil
}

func (d localDraft) commit() error {
	if err := cmp.Or(d.Sync(), d.Close()); err != nil {
		return err
	}
	publish := os.Rename
	if d.exclusive {
		publish = os.Link // which never replaces
		defer os.Remove(d.Name())
	}
	if err := publish(d.Name(), d.target); err != nil {
		return err
	}
	if folder, err := os.Open(filepath.Dir(d.target)); err == nil {
		_ = folder.Sync() // not every system can, and the file is in place by now
		folder.Close()
	}
	return nil
}

func (d localDraft) discard() {
	d.Close()
	os.Remove(d.Name())
}
