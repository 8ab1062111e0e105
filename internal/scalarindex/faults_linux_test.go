package scalarindex_test

import (
	"errors"
	"io"
	"syscall"
	"testing"

	"github.com/tarn/tarn/internal/faulttest"
	"github.com/tarn/tarn/internal/scalarindex"
)

func TestASortStopsAtAFullDisk(t *testing.T) {
	opts := scalarindex.WriterOptions{Memory: 400_000, TempDir: t.TempDir()}
	faulttest.NoLeaks(t, opts.TempDir)
	var usual syscall.Rlimit
	must(0, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	for _, room := range []uint64{60_000, 200_000} {
		must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: usual.Max}))
		_, err := writeNumbers(t.Context(), scalarindex.BTree, opts, 30_000, io.Discard)
		must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
		if !errors.Is(err, syscall.EFBIG) {
			t.Errorf("with room for %d bytes: %v", room, err)
		}
	}
}
