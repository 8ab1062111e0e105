package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"syscall"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

type hdfsStore struct{}

func (hdfsStore) open(ctx context.Context, at place) (Object, error) {
	return newHDFSObject(ctx, at), nil
}

func (hdfsStore) stream(ctx context.Context, at place) (io.ReadCloser, error) {
	return newHDFSObject(ctx, at).stream()
}

func statHDFS(ctx context.Context, at place) (fs.FileInfo, error) {
	return askHDFS(ctx, at, func(c *hdfs.Client) (fs.FileInfo, error) { return c.Stat(at.path) })
}

func (hdfsStore) stat(ctx context.Context, at place) (Entry, error) {
	info, err := statHDFS(ctx, at)
	if err != nil {
		return Entry{}, err
	}
	return entryOf(info), nil
}

func (hdfsStore) list(ctx context.Context, at place) ([]Entry, error) {
	return askHDFS(ctx, at, func(c *hdfs.Client) (entries []Entry, err error) {
		folder, err := c.Open(at.path)
		if err != nil {
			return nil, err
		}
		defer folder.Close()
		if !folder.Stat().IsDir() {
			return nil, syscall.ENOTDIR
		}
		found, err := folder.Readdir(0)
		for _, info := range found {
			entries = append(entries, entryOf(info))
		}
		return entries, err
	})
}

func (hdfsStore) remove(ctx context.Context, at place) error {
	return tellHDFS(ctx, at, func(c *hdfs.Client) error { return c.Remove(at.path) })
}

func (hdfsStore) makeFolder(ctx context.Context, at place) error {
	return tellHDFS(ctx, at, func(c *hdfs.Client) error { return c.MkdirAll(at.path, 0o755) })
}

// An hdfsDraft is a hidden file in the folder of its target.
type hdfsDraft struct {
	ctx    context.Context
	target place
	place
	file *hdfs.FileWriter
}

func (hdfsStore) create(ctx context.Context, at place, exclusive bool) (draft, error) {
	if exclusive {
		return nil, unsupported("a file cannot be created exclusively on HDFS, where the client's rename overwrites")
	}
	old, err := statHDFS(ctx, at)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case old.IsDir():
		return nil, ErrFolder
	}
	d := &hdfsDraft{ctx: ctx, target: at, place: at}
	d.path = path.Join(path.Dir(at.path), draftName())
	// Not cancelled, or the draft might appear after it was discarded.
	steady, cancel := lingering(ctx)
	defer cancel()
	d.file, err = askHDFS(steady, at, func(c *hdfs.Client) (*hdfs.FileWriter, error) { return c.Create(d.path) })
	if err == nil && old != nil {
		err = tellHDFS(steady, at, func(c *hdfs.Client) error { return c.Chmod(d.path, old.Mode().Perm()) })
	}
	if err != nil {
		d.discard()
		return nil, err
	}
	return d, nil
}

func (d *hdfsDraft) Write(p []byte) (int, error) {
	if len(p) == 0 { // the library would start a block
		return 0, nil
	}
	n, err := d.file.Write(p)
	return n, hdfsError(err)
}

func (d *hdfsDraft) commit() error {
	// The name node completes a file only once a data node has reported its last block.
	err := d.file.Close()
	for wait := 2 * time.Millisecond; hdfs.IsErrReplicating(err) && wait < stallTimeout; wait *= 2 {
		if err = pause(d.ctx, wait); err == nil {
			err = d.file.Close()
		}
	}
	if err != nil {
		return hdfsError(err)
	}
	written, err := statHDFS(d.ctx, d.place)
	if err != nil {
		return err
	}
	// Not cancelled, so that the result tells what happened.
	steady, cancel := lingering(d.ctx)
	defer cancel()
	err = tellHDFS(steady, d.target, func(c *hdfs.Client) error { return c.Rename(d.path, d.target.path) })
	if err != nil { // if only the answer was lost, the retry missed the draft
		if now, statErr := statHDFS(steady, d.target); statErr == nil && hdfsFileID(now) == hdfsFileID(written) {
			return nil
		}
	}
	return err
}

func (d *hdfsDraft) discard() {
	ctx, cancel := tidying(d.ctx)
	defer cancel()
	if d.file != nil {
		_ = d.file.Abandon() // it hangs up first; the rest does not matter for a file about to go
	}
	_ = tellHDFS(ctx, d.target, func(c *hdfs.Client) error { return c.Remove(d.path) }) // at worst, a hidden file stays
}
