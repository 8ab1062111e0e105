package scalarindex_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/predicate"
	"github.com/tarn/tarn/internal/scalarindex"
)

// endingContext is cancelled from the look at it that a fault fails.
type endingContext struct {
	context.Context
	fault *faulttest.Fault
}

func (c endingContext) Err() error {
	if c.fault.Call() != nil || c.fault.Struck() {
		return context.Canceled
	}
	return nil
}

func TestReadsFailAndAreCancelledInTurn(t *testing.T) {
	typ, where := predicate.TypeOf("STRING"), must(predicate.Parse("x IS NULL OR x > 'a'"))
	for _, kind := range kinds {
		file, _ := build(t, kind, typ, randomValues(rand.New(rand.NewPCG(1, 2)), typ, 200), scalarindex.WriterOptions{BlockSize: 200})
		want := must(must(open(t, kind, typ, file, scalarindex.ReaderOptions{})).Where(t.Context(), "x", where))
		for _, failure := range []error{faulttest.ErrInjected, context.Canceled} {
			faulttest.InTurn(t, func(fault *faulttest.Fault) {
				ctx, src := t.Context(), io.ReaderAt(bytes.NewReader(file))
				if errors.Is(failure, context.Canceled) {
					ctx = endingContext{ctx, fault}
				} else {
					src = fault.ReaderAt(src)
				}
				opts := scalarindex.ReaderOptions{Cache: archive.NewCache(1 << 20), Name: "one file", ReadBufferSize: 300}
				search := func(ctx context.Context) error {
					index, err := scalarindex.Open(ctx, kind, typ, src, int64(len(file)), opts)
					if err != nil {
						return err
					}
					got, err := index.Where(ctx, "x", where)
					if err == nil && !got.Equals(want) {
						t.Fatalf("%s: got %v, want %v", kind, got, want)
					}
					return err
				}
				err := search(ctx)
				if !fault.Struck() {
					must(0, err)
				} else if !errors.Is(err, failure) {
					t.Fatalf("%s: got %v, want %v", kind, err, failure)
				} else {
					must(0, search(t.Context()))
				}
			})
		}
	}
}

// writeNumbers writes an index of some hundreds of KiB.
func writeNumbers(ctx context.Context, kind scalarindex.Kind, opts scalarindex.WriterOptions, distinct int64, out io.Writer) (int64, error) {
	w := must(scalarindex.NewWriter(ctx, kind, predicate.TypeOf("BIGINT"), opts))
	defer w.Close()
	for row := range int64(30_000) {
		if err := w.Append(predicate.Int(row * 7919 % distinct)); err != nil {
			return 0, err
		}
	}
	return w.WriteTo(out)
}

func TestWritesFailAndAreCancelledInTurn(t *testing.T) {
	opts := scalarindex.WriterOptions{Memory: 400_000, TempDir: t.TempDir()}
	faulttest.NoLeaks(t, opts.TempDir)
	for _, kind := range kinds {
		faulttest.InTurn(t, func(fault *faulttest.Fault) {
			var file bytes.Buffer
			n, err := writeNumbers(t.Context(), kind, opts, 30_000, fault.Writer(&file))
			if errors.Is(err, faulttest.ErrInjected) != fault.Struck() || n != int64(file.Len()) {
				t.Fatalf("%s: wrote %d bytes, and says %d, %v", kind, file.Len(), n, err)
			}
		})
		faulttest.InTurn(t, func(fault *faulttest.Fault) {
			if _, err := writeNumbers(endingContext{t.Context(), fault}, kind, opts, 3, io.Discard); errors.Is(err, context.Canceled) != fault.Struck() {
				t.Fatalf("%s: %v", kind, err)
			}
		})
	}
	if left := must(filepath.Glob(filepath.Join(opts.TempDir, "*"))); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	opts.TempDir = filepath.Join(opts.TempDir, "missing")
	if _, err := writeNumbers(t.Context(), scalarindex.BTree, opts, 30_000, io.Discard); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("with no folder to sort in: %v", err)
	}
}
