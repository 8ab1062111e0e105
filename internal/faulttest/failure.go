package faulttest

import (
	"errors"
	"io"
	"sync/atomic"
	"testing"
)

// ErrInjected is the error of a [Fault].
var ErrInjected = errors.New("injected failure")

// A Fault fails one of the calls that pass through it, and lets the others by.
type Fault struct {
	left atomic.Int64
}

// InTurn calls try with a fault that fails the first call, then with one that fails the
// second, and so on. The last try, in which no call fails, is not [Fault.Struck].
func InTurn(t testing.TB, try func(*Fault)) {
	t.Helper()
	for call := int64(1); ; call++ {
		var f Fault
		f.left.Store(call)
		try(&f)
		if !f.Struck() {
			if call == 1 {
				t.Fatal("no call passes through the fault")
			}
			return
		}
	}
}

// Call counts a call, and returns [ErrInjected] if it is the one to fail.
func (f *Fault) Call() error {
	if f.left.Add(-1) == 0 {
		return ErrInjected
	}
	return nil
}

// Struck reports whether a call has failed.
func (f *Fault) Struck() bool { return f.left.Load() <= 0 }

// ReaderAt passes the reads of src through the fault.
func (f *Fault) ReaderAt(src io.ReaderAt) io.ReaderAt { return reader{f, src} }

// Writer passes the writes to out through the fault. The one that fails writes half.
func (f *Fault) Writer(out io.Writer) io.Writer { return writer{f, out} }

type reader struct {
	fault *Fault
	src   io.ReaderAt
}

func (r reader) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.fault.Call(); err != nil {
		return 0, err
	}
	return r.src.ReadAt(p, offset)
}

type writer struct {
	fault *Fault
	out   io.Writer
}

func (w writer) Write(p []byte) (int, error) {
	if err := w.fault.Call(); err != nil {
		n, _ := w.out.Write(p[:len(p)/2])
		return n, err
	}
	return w.out.Write(p)
}
