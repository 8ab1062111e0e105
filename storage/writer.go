package storage

import (
	"context"
	"crypto/rand"
	"io"
	"io/fs"
)

// A draft is a file in the making, which no reader can see yet.
type draft interface {
	io.Writer
	// commit puts the whole file in its place.
	commit() error
	// discard removes all traces, even after the context has ended.
	discard()
}

// draftName returns a name for a draft. Hadoop and Paimon pass over names that
// start with a dot.
func draftName() string { return ".tarn-" + rand.Text()[:12] + ".tmp" }

// A Writer writes a file whole or not at all: nothing appears at its location
// before Commit. Defer a call of Discard as soon as you have one.
type Writer struct {
	ctx   context.Context
	at    place
	draft draft // nil once it is committed or discarded
	err   error // the first failure
}

// Create starts a file that will replace any other at the location. In a store
// that has folders, its folder must exist.
func Create(ctx context.Context, location string) (*Writer, error) {
	return create(ctx, location, false)
}

// CreateExclusive is like Create, but Commit fails with fs.ErrExist if the
// location is taken: of several writers, exactly one succeeds. Only local disks
// and S3 can promise that, and other stores give errors.ErrUnsupported. For S3
// the file is held in memory until Commit.
func CreateExclusive(ctx context.Context, location string) (*Writer, error) {
	return create(ctx, location, true)
}

func create(ctx context.Context, location string, exclusive bool) (*Writer, error) {
	return do(ctx, "create", location, func(at place) (*Writer, error) {
		draft, err := at.store.create(ctx, at, exclusive)
		return &Writer{ctx: ctx, at: at, draft: draft}, err
	})
}

// Write adds to the file. After a failure, Write and Commit only repeat it.
func (w *Writer) Write(p []byte) (n int, err error) {
	err = w.step(func() error {
		n, err = w.draft.Write(p)
		return err
	})
	return n, err
}

// Commit makes the file durable and visible, or else discards it. If a server is
// lost just then, the whole file may be in place although Commit fails.
func (w *Writer) Commit() error {
	err := w.step(func() error { return w.draft.commit() })
	if err == nil {
		w.draft = nil
	}
	return err
}

// Discard removes what was written. After Commit it does nothing.
func (w *Writer) Discard() {
	if w.draft != nil {
		w.draft.discard()
		w.draft = nil
	}
}

// step acts on the draft if all is well so far, and discards it otherwise.
func (w *Writer) step(act func() error) error {
	switch {
	case w.err != nil:
	case w.draft == nil:
		w.err = fs.ErrClosed
	case w.ctx.Err() != nil:
		w.err = w.ctx.Err()
	default:
		w.err = act()
	}
	if w.err != nil {
		w.Discard()
	}
	return w.at.blame("write", w.err)
}
