package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"sync/atomic"
)

// toEnd is the end of a range that takes all that is left.
const toEnd = math.MaxInt64

// forgiveAfter is how many bytes a transfer must bring for the faults before
// it to be forgotten, so that a long download survives more than a short one.
const forgiveAfter = 1 << 20

var (
	errPastEnd  = errors.New("the range starts past the end")
	errNoRanges = errors.New("the server ignores Range, so the file cannot be read in parts; download it first")
)

// A version tells one content of a location from another.
type version struct {
	tag  string
	size int64 // negative if a web server does not say
}

// A transfer is a store's answer to a request for a range.
type transfer struct {
	io.ReadCloser
	version
	start int64
	whole bool // the store sends the whole file, whatever was asked for
	// recoded means that the range was compressed on its way, although the request forbids that.
	recoded bool
}

// A fetcher makes one attempt to get the bytes from start up to end, or as many
// of them as exist. If none does, it may fail with errPastEnd.
type fetcher func(ctx context.Context, start, end int64) (*transfer, error)

// A remoteObject reads a file through its store's fetcher. It holds every
// answer against the version of the first, and so never mixes two.
type remoteObject struct {
	ctx    context.Context // for the methods that take none
	at     place
	fetch  fetcher
	pinned atomic.Pointer[version]
}

func (o *remoteObject) Close() error { return nil }

func (o *remoteObject) Size() (int64, error) {
	if o.pinned.Load() == nil {
		if _, err := o.ReadAt(make([]byte, 1), 0); err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
	}
	return o.pinned.Load().size, nil
}

func (o *remoteObject) ReadAt(p []byte, offset int64) (int, error) {
	return o.ReadAtContext(o.ctx, p, offset)
}

func (o *remoteObject) ReadAtContext(ctx context.Context, p []byte, offset int64) (n int, err error) {
	if offset < 0 || offset >= toEnd-int64(len(p)) {
		return 0, o.at.blame("read", fmt.Errorf("offset %d is out of range", offset))
	}
	c := cursor{object: o, ctx: ctx, offset: offset, end: offset + int64(len(p))}
	defer c.Close()
	for n < len(p) && err == nil {
		var got int
		got, err = c.Read(p[n:])
		n += got
	}
	return n, err
}

// stream starts to read the whole object.
func (o *remoteObject) stream() (io.ReadCloser, error) {
	c := &cursor{object: o, ctx: o.ctx, end: toEnd}
	if _, err := retry(o.ctx, func() (any, error) { return nil, c.connect() }); err != nil {
		return nil, err
	}
	return c, nil
}

// pin records the version if it is the first, and otherwise compares it.
func (o *remoteObject) pin(v version) error {
	if !o.pinned.CompareAndSwap(nil, &v) && *o.pinned.Load() != v {
		return ErrChanged
	}
	return nil
}

// A cursor reads one range of an object, and takes it up again where a
// transfer broke off.
type cursor struct {
	object      *remoteObject
	ctx         context.Context
	offset, end int64
	current     atomic.Pointer[transfer] // Close may come from another goroutine
	closed      atomic.Bool
	failures    backoff
	err         error
}

func (c *cursor) Read(p []byte) (n int, err error) {
	for n == 0 && len(p) > 0 && c.err == nil {
		switch n, err = c.attempt(p); {
		case err == nil && c.offset >= c.end && n == 0:
			c.err = io.EOF
		case err != nil:
			c.hangUp()
			c.err = c.object.at.blame("read", c.failures.after(c.ctx, err))
		}
	}
	if n > 0 {
		return n, nil
	}
	return 0, c.err
}

// attempt reads from the current transfer, or from a new one.
func (c *cursor) attempt(p []byte) (int, error) {
	if c.current.Load() == nil && !c.closed.Load() {
		if err := c.connect(); err != nil {
			return 0, err
		}
	}
	t := c.current.Load()
	switch {
	case c.closed.Load():
		return 0, fs.ErrClosed
	case c.offset >= c.end || t == nil:
		return 0, nil
	}
	n, err := t.Read(p[:min(int64(len(p)), c.end-c.offset)])
	if c.offset += int64(n); c.offset-t.start >= forgiveAfter {
		c.failures = 0
	}
	switch {
	case err == nil, c.offset == c.end:
		return n, nil
	case t.size >= 0:
		return n, passingError{fmt.Errorf("the transfer broke off at byte %d of %d: %w", c.offset, t.size, err)}
	case errors.Is(err, io.EOF):
		c.end = c.offset
		return n, nil
	}
	// With no length, nothing could tell whether a second transfer fits the first.
	return n, fmt.Errorf("the transfer broke off at byte %d: %s", c.offset, err.Error())
}

// connect asks for what is left of the range, if anything is.
func (c *cursor) connect() error {
	pinned := c.object.pinned.Load()
	if pinned != nil && pinned.size >= 0 {
		c.end = min(c.end, pinned.size)
	}
	if c.offset >= c.end {
		return nil
	}
	t, err := c.object.fetch(c.ctx, c.offset, c.end)
	switch {
	case pinned != nil && (errors.Is(err, errPastEnd) || errors.Is(err, fs.ErrNotExist)):
		return ErrChanged
	case errors.Is(err, errPastEnd):
		if c.end = c.offset; c.offset == 0 {
			return c.object.pin(version{})
		}
		return nil
	case err != nil:
		return err
	}
	if err := c.accept(t); err != nil {
		t.Close()
		return err
	}
	c.current.Store(t)
	return nil
}

// accept checks that a transfer is the one that was asked for.
func (c *cursor) accept(t *transfer) error {
	switch {
	case t.whole && t.size == 0: // an empty file has no ranges
	case t.whole && c.offset == 0 && (c.end == toEnd || 0 < t.size && t.size <= c.end): // all of it is wanted
	case t.whole:
		return errNoRanges
	case t.recoded:
		return errors.New("the server compresses ranges, so the file cannot be read in parts; download it first")
	case t.start != c.offset:
		return fmt.Errorf("the server sends from byte %d when asked for byte %d", t.start, c.offset)
	}
	if t.size >= 0 {
		c.end = min(c.end, t.size)
	}
	return c.object.pin(t.version)
}

func (c *cursor) hangUp() {
	if t := c.current.Swap(nil); t != nil {
		t.Close()
	}
}

func (c *cursor) Close() error {
	c.closed.Store(true)
	c.hangUp()
	return nil
}
