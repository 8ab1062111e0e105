package storage

import (
	"context"
	"fmt"
	"io"
	"io/fs"

	"github.com/colinmarc/hdfs/v2"

	"github.com/tarn/tarn/internal/parallel"
)

// An hdfsFile fetches ranges of one file. The library's readers each serve one
// goroutine, and cost three calls to the name node, so they are used again.
type hdfsFile struct {
	at   place
	idle chan *hdfs.FileReader // they hold no connection, and need no closing
}

func newHDFSObject(ctx context.Context, at place) *remoteObject {
	f := hdfsFile{at, make(chan *hdfs.FileReader, 32)}
	return &remoteObject{ctx: ctx, at: at, fetch: f.fetch}
}

func hdfsFileID(info fs.FileInfo) uint64 { return info.Sys().(*hdfs.FileStatus).GetFileId() }

func hdfsVersion(info fs.FileInfo) version {
	return version{fmt.Sprint(hdfsFileID(info), info.ModTime().UnixMilli()), info.Size()}
}

// fetch reads through a pipe, so that a cancellation need not wait for the
// library, and the library never writes to a buffer that its owner has left.
func (f hdfsFile) fetch(ctx context.Context, start, end int64) (*transfer, error) {
	return callHDFS(ctx, f.at, func(c *hdfs.Client) (*transfer, error) {
		r, first, err := f.readerAt(c, start)
		if err != nil {
			return nil, err
		}
		v := hdfsVersion(r.Stat())
		out, in := io.Pipe()
		stop := context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
		go func() {
			defer stop()
			in.CloseWithError(parallel.Guard(func() error {
				_, err := in.Write(first)
				if err == nil {
					_, err = io.CopyN(in, r, min(end, v.size)-start-int64(len(first)))
				}
				f.release(r, err)
				return err
			}))
		}()
		return &transfer{ReadCloser: out, version: v, start: start}, nil
	})
}

// readerAt returns a reader that has read the byte at start, and that byte.
func (f hdfsFile) readerAt(c *hdfs.Client, start int64) (r *hdfs.FileReader, first []byte, err error) {
	first = make([]byte, 1)
	select {
	case r = <-f.idle:
		if _, err := r.ReadAt(first, start); err == nil {
			return r, first, nil
		}
		r.Close() // its blocks have moved or gone
	default:
	}
	if r, err = c.Open(f.at.path); err != nil {
		return nil, nil, err
	}
	switch info := r.Stat(); {
	case info.IsDir():
		return nil, nil, ErrFolder
	case start >= info.Size():
		return nil, nil, errPastEnd
	}
	// The first read looks up the blocks by path, and that may be another file's by now.
	_, err = r.ReadAt(first, start)
	if now, statErr := c.Stat(f.at.path); statErr != nil {
		err = statErr
	} else if hdfsVersion(now) != hdfsVersion(r.Stat()) {
		err = ErrChanged
	}
	if err != nil {
		r.Close()
		return nil, nil, err
	}
	return r, first, nil
}

// release keeps a reader that has worked, if there is room.
func (f hdfsFile) release(r *hdfs.FileReader, err error) {
	if err == nil {
		_, err = r.Seek(0, io.SeekStart) // going back makes it hang up on the data node
	}
	if err != nil {
		r.Close()
		return
	}
	select {
	case f.idle <- r:
	default:
	}
}
