package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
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
	if location == "" {
		return at, fmt.Errorf("the location is empty: %w", fs.ErrNotExist)
	}
	if local, ok := LocalPath(location); ok {
		at.store, at.path = localStore{}, local
		return at, nil
	}
	scheme, rest := cutScheme(location)
	at.host, at.path, _ = strings.Cut(rest, "/")
	switch scheme {
	case "http", "https":
		at.store = webStore{}
		return at, nil
	case "s3", "s3a", "oss":
		at.store = s3Store{oss: scheme == "oss"}
	case "hdfs":
		at.store, at.path = hdfsStore{}, path.Clean("/"+at.path)
	default:
		return at, fmt.Errorf("unknown scheme %q; the schemes are file, http, https, s3, s3a, oss and hdfs", scheme)
	}
	if withoutUser(rest) != rest {
		return at, fmt.Errorf("%s takes its credentials from the environment, not from the URL", scheme)
	}
	return at, nil
}

// blame puts the operation and the location in front of an error.
func (at place) blame(op string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: Redact(at.location), Err: cause(err)}
}

// cause drops the wrappers that name a draft's path, or a URL with its credentials.
func cause(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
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
func LocalPath(location string) (string, bool) {
	scheme, rest := cutScheme(location)
	switch {
	case scheme == "file":
		if strings.HasPrefix(rest, "localhost/") {
			rest = rest[len("localhost"):]
		}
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
	if local, ok := LocalPath(folder); ok {
		return joinLocal(local, name)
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

// joinLocal leaves a ".." in the folder to the system, since the name before it may be a link.
func joinLocal(folder, name string) string {
	if slashed := filepath.ToSlash(folder); slices.Contains(strings.Split(slashed, "/"), "..") {
		return filepath.FromSlash(strings.TrimRight(slashed, "/") + "/" + name)
	}
	return filepath.Join(folder, name)
}

// urlStart also finds a URL that was mistyped, or cleaned as a path, and so is taken for one.
var urlStart = regexp.MustCompile(`(?i)(https?|s3a?|oss|hdfs):[/\\]{1,2}|[a-z0-9]{2}://`)

// Redact returns a location as it may be shown: without the user, password and
// query string of a URL.
func Redact(location string) string {
	start := urlStart.FindStringIndex(location)
	if start == nil {
		return location
	}
	head, rest := location[:start[1]], withoutUser(location[start[1]:])
	web := strings.HasPrefix(strings.ToLower(head[start[0]:]), "http")
	// Elsewhere than on the web, "?" and "#" are usually part of a name.
	if i := strings.IndexAny(rest, "?#"); i >= 0 && (web || strings.Contains(rest[i:], "=")) {
		rest = rest[:i]
	}
	return head + rest
}

// withoutUser drops the user and password from what follows a URL's scheme. A
// password may have been typed with a bare "/" in it, as many secret keys have:
// it then shows as a port that is not a number.
func withoutUser(rest string) string {
	authority, _, _ := strings.Cut(rest, "/")
	if before, query, _ := strings.Cut(authority, "?"); strings.Contains(query, "=") && !hasBadPort(before) {
		authority = before // an @ in the query ends no password
	}
	if hasBadPort(authority) {
		authority = rest
	}
	return rest[strings.LastIndexByte(authority, '@')+1:]
}

func hasBadPort(authority string) bool {
	_, port, found := strings.Cut(authority[strings.LastIndexAny(authority, "@]")+1:], ":")
	return found && (port == "" || strings.Trim(port, "0123456789") != "")
}
