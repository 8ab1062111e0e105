package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

type localStore struct{}

// A localObject has no ReadAtContext, so that readers take it to be near.
type localObject struct {
	*os.File
	size int64
}

func (o localObject) Size() (int64, error) { return o.size, nil }

func (localStore) open(_ context.Context, at place) (Object, error) {
	if info, err := os.Stat(at.path); err == nil && info.Mode()&fs.ModeNamedPipe != 0 { // opening it might never return
		return nil, unsupported("is a pipe, which cannot be read in parts; save it to a file first")
	}
	f, info, err := openLocal(at.path)
	if err != nil {
		return nil, err
	}
	return localObject{f, info.Size()}, nil
}

func (localStore) stream(ctx context.Context, at place) (io.ReadCloser, error) {
	f, _, err := openLocal(at.path)
	if err != nil {
		return nil, err
	}
	// Only a pipe or a terminal has deadlines, and only their reads can wait for ever.
	return localStream{f, ctx, context.AfterFunc(ctx, func() { _ = f.SetReadDeadline(time.Now()) })}, nil
}

// A localStream ends with its context.
type localStream struct {
	file *os.File
	ctx  context.Context
	stop func() bool
}

func (s localStream) Read(p []byte) (int, error) {
	n, err := s.file.Read(p)
	if s.ctx.Err() != nil {
		err = &fs.PathError{Op: "read", Path: s.file.Name(), Err: s.ctx.Err()}
	}
	return n, err
}

func (s localStream) Close() error {
	s.stop()
	return s.file.Close()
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
		switch info, err := os.Stat(joinLocal(at.path, f.Name())); {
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
