package paimon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tarn/tarn/internal/faulttest"
)

func TestEachReadFailsInTurn(t *testing.T) {
	f := everyKind(t, false)
	want := must(readAll(ctx, f.Dir))
	faulttest.InTurn(t, func(next *faulttest.Fault) {
		// A server of its own, or a request that the last turn abandoned could take this one's fault.
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if next.Call() != nil {
				w.WriteHeader(http.StatusForbidden) // which is not tried again
			} else {
				http.FileServer(http.Dir(f.Dir)).ServeHTTP(w, r)
			}
		}))
		defer server.Close()
		got, err := readAll(ctx, server.URL)
		if next.Struck() && (!errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), server.URL+"/")) || !next.Struck() && got != want {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

// commits has a call that commits for each type of index, and one that drops an index.
var commits = map[string]func(context.Context, string, CreateOptions) error{
	FullText: creating("content", FullText), "btree": creating("id", "btree"), "ivf-flat": creating("emb", "ivf-flat"),
	"drop": func(ctx context.Context, location string, opts CreateOptions) error {
		_, err := DropIndex(ctx, location, opts.CommitOptions)
		return err
	},
}

func creating(column, indexType string) func(context.Context, string, CreateOptions) error {
	return func(ctx context.Context, location string, opts CreateOptions) error {
		opts.Column, opts.Type = column, indexType
		_, err := CreateIndex(ctx, location, opts)
		return err
	}
}

// wantAllOrNothing makes an attempt at a commit. If it fails, the table must be as it was.
// If it does not, the table must read, and is then put back.
func (f *fixture) wantAllOrNothing(t *testing.T, what string, attempt func() error) error {
	t.Helper()
	before, id := f.Files(), f.open().Snapshot()
	err := attempt()
	if err == nil {
		must(readAll(ctx, f.Dir))
		wantEqual(t, f.open().Snapshot(), fmt.Sprint(id+1))
		f.restore(before, id)
	}
	if after := f.Files(); !slices.Equal(after, before) {
		t.Fatalf("%s: %v\nleaves %v\nof %v", what, err, after, before)
	}
	return err
}

func (f *fixture) restore(files []string, snapshot int64) {
	for _, name := range f.Files() {
		if !slices.Contains(files, name) {
			f.Remove(name)
		}
	}
	f.Write(latestHint, fmt.Append(nil, snapshot))
}

type writerToFunc func(io.Writer) (int64, error)

func (f writerToFunc) WriteTo(w io.Writer) (int64, error) { return f(w) }

// Each write stops halfway in turn, as on a full disk.
func TestAFullDiskLeavesNothing(t *testing.T) {
	f := everyKind(t, false)
	faulttest.NoLeaks(t, f.Dir)
	for name, commit := range commits {
		faulttest.InTurn(t, func(fault *faulttest.Fault) {
			opts := allowed
			opts.TempDir = f.Dir
			opts.write = func(ctx context.Context, location string, content io.WriterTo, exclusive bool) (int64, error) {
				return writeFile(ctx, location, writerToFunc(func(w io.Writer) (int64, error) { return content.WriteTo(fault.Writer(w)) }), exclusive)
			}
			if err := f.wantAllOrNothing(t, name, func() error { return commit(ctx, f.Dir, opts) }); err != nil {
				wantError(t, err, faulttest.ErrInjected, "")
			}
		})
	}
}

func TestEachFileIsMissingInTurn(t *testing.T) {
	f := everyKind(t, false)
	faulttest.NoLeaks(t, f.Dir)
	want := must(readAll(ctx, f.Dir))
	for _, name := range f.Files() {
		if strings.HasPrefix(name, "snapshot/") { // that is an expiry or a rollback
			continue
		}
		whole := f.Read(name)
		without := func(do func() error) error {
			f.Remove(name)
			defer f.Write(name, whole)
			return do()
		}
		got := ""
		err := without(func() (err error) { got, err = readAll(ctx, f.Dir); return err })
		if err == nil {
			wantEqual(t, got, want)
			continue
		}
		wantError(t, err, nil, name)
		for what, commit := range commits {
			if faulttest.Stress || what == FullText {
				_ = f.wantAllOrNothing(t, what, func() error { return without(func() error { return commit(ctx, f.Dir, allowed) }) })
			}
		}
	}
}

// An impatient context is cancelled when it has been asked some number of times, which is at
// much the same point of the work in every run.
type impatient struct {
	context.Context
	cancel context.CancelFunc
	fault  *faulttest.Fault
}

func newImpatient(t *testing.T, fault *faulttest.Fault) impatient {
	ctx, cancel := context.WithCancel(t.Context())
	return impatient{ctx, cancel, fault}
}

func (c impatient) count() {
	if c.fault.Call() != nil {
		c.cancel()
	}
}

func (c impatient) Err() error            { c.count(); return c.Context.Err() }
func (c impatient) Done() <-chan struct{} { c.count(); return c.Context.Done() }

func TestCancellingAtEachPointLeavesNothing(t *testing.T) {
	f := everyKind(t, false)
	faulttest.NoLeaks(t, f.Dir)
	want := must(readAll(ctx, f.Dir))
	faulttest.InTurn(t, func(fault *faulttest.Fault) {
		if got, err := readAll(newImpatient(t, fault), f.Dir); got != want {
			wantError(t, err, context.Canceled, "")
		}
	})
	opts := allowed
	opts.TempDir = f.Dir
	for name, commit := range commits {
		if !faulttest.Stress && name != FullText {
			continue
		}
		faulttest.InTurn(t, func(fault *faulttest.Fault) {
			if err := f.wantAllOrNothing(t, name, func() error { return commit(newImpatient(t, fault), f.Dir, opts) }); err != nil {
				wantError(t, err, context.Canceled, "")
			}
		})
	}
}
