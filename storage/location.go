package storage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// A place is a location taken apart.
type place struct {
	location string
	store    store
	host     string // the bucket or the name node
	path     string // as the store wants it
}

func locate(location string) (place, error) {
	at := place{location: location}
	if path, ok := LocalPath(location); ok {
		at.store, at.path = localStore{}, path
		return at, nil
	}
	scheme, _ := cutScheme(location)
	return at, fmt.Errorf("unknown scheme %q; the schemes are file, http, https, s3, s3a, oss and hdfs", scheme)
}

// blame puts the operation and the location in front of an error. It drops the
// wrappers that name another path, or a URL with its credentials.
func (at place) blame(op string, err error) error {
	if err == nil || err == io.EOF {
		return err
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	return &fs.PathError{Op: op, Path: Redact(at.location), Err: err}
}

// cutScheme splits a URL at "://". A local path has no scheme.
func cutScheme(location string) (scheme, rest string) {
	scheme, rest, found := strings.Cut(location, "://")
	if !found || len(scheme) < 2 || strings.ContainsAny(scheme, `/\. `) {
		return "", location
	}
	return strings.ToLower(scheme), rest
}

func isWeb(scheme string) bool { return scheme == "http" || scheme == "https" }

// LocalPath returns the path that a location names, if it is on this machine.
// It knows file:///path, and the file:/path that Hadoop writes.
func LocalPath(location string) (path string, ok bool) {
	scheme, rest := cutScheme(location)
	switch {
	case scheme == "file":
		rest = strings.TrimPrefix(rest, "localhost")
	case scheme != "":
		return "", false
	case strings.HasPrefix(location, "file:/"):
		rest = location[len("file:"):]
	default:
		return location, true
	}
	if unescaped, err := url.PathUnescape(rest); err == nil {
		rest = unescaped
	}
	if filepath.VolumeName(strings.TrimPrefix(rest, "/")) != "" {
		rest = strings.TrimPrefix(rest, "/")
	}
	return filepath.FromSlash(rest), true
}

// Join returns the location of a name inside a folder. The name is plain text,
// and may lead through further folders with "/".
func Join(folder, name string) string {
	if path, ok := LocalPath(folder); ok {
		return filepath.Join(path, name)
	}
	query := ""
	if scheme, _ := cutScheme(folder); isWeb(scheme) {
		name = (&url.URL{Path: name}).EscapedPath()
		if i := strings.IndexAny(folder, "?#"); i >= 0 {
			folder, query = folder[:i], folder[i:]
		}
	}
	return strings.TrimSuffix(folder, "/") + "/" + name + query
}

// Redact returns a location as it may be shown: without the user, password and
// query string of a URL.
func Redact(location string) string {
	scheme, rest := cutScheme(location)
	if scheme == "" || scheme == "file" {
		return location
	}
	if i := strings.IndexAny(rest, "?#"); i >= 0 && isWeb(scheme) {
		rest = rest[:i]
	}
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + rest[strings.LastIndexByte(authority, '@')+1:]
}
