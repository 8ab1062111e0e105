// Package storage turns locations into readers and writers. A location is a
// local path, or a URL whose scheme is file, http, https, s3, s3a, oss or hdfs.
// docs/storage.md says how each store is configured.
//
// Errors are of type *fs.PathError and hold no credentials. They match
// fs.ErrNotExist, fs.ErrExist and fs.ErrPermission in every store, and
// errors.ErrUnsupported where a store cannot do what is asked.
//
// The functions and Objects are safe for concurrent use. A stream or a Writer
// serves one goroutine.
package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
)

var (
	// ErrChanged means that a remote object was replaced while it was being read.
	ErrChanged = errors.New("the object changed while it was being read")
	// ErrFolder means that a folder stands where a file is needed.
	ErrFolder = errors.New("is a folder")
)

// unsupported says why a store cannot do something.
type unsupported string

func (u unsupported) Error() string { return string(u) }
func (unsupported) Unwrap() error   { return errors.ErrUnsupported }

// An Object is a file that is open for positional reads. One that is remote
// also has the method ReadAtContext of archive.ContextReaderAt.
type Object interface {
	io.ReaderAt
	io.Closer
	// Size returns the length. It costs a request only before the first read.
	Size() (int64, error)
}

// An Entry describes a file or a folder.
type Entry struct {
	Name   string // without its folder
	Size   int64  // 0 for a folder, or if a web server does not say
	Folder bool
}

// A store is one kind of place that files are kept in.
type store interface {
	open(ctx context.Context, at place) (Object, error)
	stream(ctx context.Context, at place) (io.ReadCloser, error)
	create(ctx context.Context, at place, exclusive bool) (draft, error)
	stat(ctx context.Context, at place) (Entry, error)
	list(ctx context.Context, at place) ([]Entry, error)
	remove(ctx context.Context, at place) error
	makeFolder(ctx context.Context, at place) error
}

// Open opens a file for positional reads. For a remote one it makes no request:
// the first read finds out whether it exists, and later reads get the same
// version or ErrChanged. Size and ReadAt then work until ctx ends.
func Open(ctx context.Context, location string) (Object, error) {
	return do(ctx, "open", location, func(at place) (Object, error) { return at.store.open(ctx, at) })
}

// Stream opens a file to be read from front to back. A web server need not
// serve ranges for this, and a local file may be a pipe.
func Stream(ctx context.Context, location string) (io.ReadCloser, error) {
	return do(ctx, "open", location, func(at place) (io.ReadCloser, error) { return at.store.stream(ctx, at) })
}

// ReadFile returns the whole of a file.
func ReadFile(ctx context.Context, location string) ([]byte, error) {
	r, err := Stream(ctx, location)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

// Stat describes a file or a folder. In a bucket, a folder exists while it
// holds something.
func Stat(ctx context.Context, location string) (Entry, error) {
	return do(ctx, "stat", location, func(at place) (Entry, error) { return at.store.stat(ctx, at) })
}

// List returns what a folder directly holds, in order of name.
func List(ctx context.Context, folder string) ([]Entry, error) {
	entries, err := do(ctx, "list", folder, func(at place) ([]Entry, error) { return at.store.list(ctx, at) })
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}

// Remove deletes a file or an empty folder. That it is gone already is no error.
func Remove(ctx context.Context, location string) error {
	_, err := do(ctx, "remove", location, func(at place) (any, error) { return nil, at.store.remove(ctx, at) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// MakeFolder makes a folder and those above it, in a store that has folders.
func MakeFolder(ctx context.Context, folder string) error {
	_, err := do(ctx, "make folder", folder, func(at place) (any, error) { return nil, at.store.makeFolder(ctx, at) })
	return err
}

// do finds a location's store, acts on it, and names the location in any error.
func do[T any](ctx context.Context, op, location string, act func(place) (T, error)) (T, error) {
	var result T
	at, err := locate(location)
	if err == nil {
		err = ctx.Err()
	}
	if err == nil {
		result, err = act(at)
	}
	if err != nil {
		return *new(T), at.blame(op, err)
	}
	return result, nil
}
