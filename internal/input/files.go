package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tarn/tarn/internal/console"
	"github.com/tarn/tarn/internal/shardset"
	"github.com/tarn/tarn/paimon"
	"github.com/tarn/tarn/storage"
)

// Stdin is the location that means standard input.
const Stdin = "-"

// A file is one source of rows.
type file struct {
	location string
	name     string // as it may be shown
	size     int64
	inFolder bool          // it was found, not named
	pipe     *pipe         // if it can be read only once
	spool    *spool        // if it is Parquet that cannot be read in place
	table    *paimon.Table // if it is one
}

func newFile(location string, size int64) *file {
	return &file{location: location, name: storage.Redact(location), size: size}
}

func (f *file) hasFormat(format Format) bool {
	named, _ := formatOfName(f.name)
	return named == format
}

// find lists the files that the locations name, in order.
func (in *Input) find(ctx context.Context, locations []string) error {
	for _, location := range locations {
		f, err := findFile(ctx, location, in.opts.Stdin)
		files := []*file{f}
		switch isFolder := errors.Is(err, storage.ErrFolder); {
		case (isFolder || errors.Is(err, fs.ErrNotExist)) && paimon.IsTable(ctx, location): // a web server shows no folders
			files, err = in.findTable(ctx, location)
		case isFolder:
			files, err = in.findInFolder(ctx, location)
		}
		if err != nil {
			return err
		}
		in.files = append(in.files, files...)
	}
	return nil
}

func findFile(ctx context.Context, location string, stdin io.Reader) (*file, error) {
	if location == Stdin {
		return &file{name: "standard input", pipe: &pipe{raw: io.NopCloser(stdin)}}, nil
	}
	entry, err := storage.Stat(ctx, location)
	f := newFile(location, entry.Size)
	switch {
	case err != nil:
		return nil, err
	case entry.Folder:
		return nil, fmt.Errorf("%s %w", f.name, storage.ErrFolder)
	case IsPipe(location):
		f.pipe = &pipe{}
		f.pipe.raw, err = storage.Stream(ctx, location)
	}
	return f, err
}

// findInFolder makes a row of each file or, if the options give a format, takes
// the files of that format for their rows.
func (in *Input) findInFolder(ctx context.Context, folder string) ([]*file, error) {
	files, err := in.walk(ctx, folder)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		f.inFolder = true
	}
	name, format := storage.Redact(folder), in.opts.Format
	switch format {
	case "":
		in.remarkOnTables(name, files)
	case Lines: // any name may be a log's
	default:
		var fitting []*file
		var others []string
		for _, f := range files {
			if f.hasFormat(format) {
				fitting = append(fitting, f)
			} else if f.size > 0 {
				others = append(others, f.name)
			}
		}
		if files = fitting; len(files) == 0 {
			return nil, fmt.Errorf("%s: the folder has no %s files", name, format)
		}
		if len(others) > 0 {
			in.remark("skipped what is not named as %s files are: %s", format, console.List(others))
		}
	}
	return files, nil
}

// walk lists the files below a folder. It passes over hidden names, such as
// .git, and links to folders, which may lead anywhere or in circles.
func (in *Input) walk(ctx context.Context, folder string) (files []*file, err error) {
	entries, err := storage.List(ctx, folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		switch location := storage.Join(folder, entry.Name); {
		case strings.HasPrefix(entry.Name, "."):
		case entry.Name == shardset.ManifestName && Same(folder, in.opts.Skip):
		case !entry.Folder:
			if entry.Size > 0 || !IsPipe(location) {
				files = append(files, newFile(location, entry.Size))
			}
		case entry.Name == "_temporary" && in.opts.Format != "":
			in.remark("skipped %s, where Spark and Hadoop keep output that is not committed", storage.Redact(location))
		case isLink(location):
			in.remark("skipped %s, a link to a folder; name it to index it", location)
		case in.opts.Skip == "" || !Same(location, in.opts.Skip):
			inner, err := in.walk(ctx, location)
			if err != nil {
				return nil, err
			}
			files = append(files, inner...)
		}
	}
	return files, nil
}

// Same reports whether two locations name one file or folder.
func Same(a, b string) bool {
	if infoA, infoB := localInfo(a, os.Stat), localInfo(b, os.Stat); infoA != nil && infoB != nil {
		return os.SameFile(infoA, infoB)
	}
	return plainURL(a) == plainURL(b)
}

// plainURL gives one spelling to the schemes of S3, and drops a last slash.
func plainURL(url string) string {
	url = strings.TrimSuffix(url, "/")
	if scheme, rest, ok := strings.Cut(url, "://"); ok && slices.Contains([]string{"s3", "s3a", "oss"}, strings.ToLower(scheme)) {
		return "s3://" + rest
	}
	return url
}

// IsPipe reports whether a location can be read only once, from front to back,
// as a socket or a device also can.
func IsPipe(location string) bool {
	info := localInfo(location, os.Stat)
	return info != nil && !info.Mode().IsRegular() && !info.IsDir()
}

func isLink(location string) bool {
	info := localInfo(location, os.Lstat)
	return info != nil && !info.IsDir()
}

// localInfo returns nil for what is not on this machine.
func localInfo(location string, stat func(string) (fs.FileInfo, error)) fs.FileInfo {
	path, local := storage.LocalPath(location)
	if !local {
		return nil
	}
	info, _ := stat(path)
	return info
}
