// Package faulttest gives tests damaged files and failing readers and writers,
// and checks that nothing hangs, swells or leaks in answer.
package faulttest

import (
	"errors"
	"fmt"
	"iter"
	"runtime/metrics"
	"slices"
	"testing"
	"time"

	"github.com/tarn/tarn/internal/parallel"
)

// Flips yields data with each byte changed in turn, and says how. The stress build
// flips each bit and then the whole byte; other builds take one of those nine for each byte.
func Flips(data []byte) iter.Seq2[string, []byte] {
	masks := []byte{0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80, 0xff}
	return func(yield func(string, []byte) bool) {
		for at := range data {
			for i, mask := range masks {
				if !Stress && i != at%len(masks) {
					continue
				}
				flipped := slices.Clone(data)
				flipped[at] ^= mask
				if !yield(fmt.Sprintf("byte %d of %d xor %#x", at, len(data), mask), flipped) {
					return
				}
			}
		}
	}
}

// Damaged yields the [Flips] of data, and then data cut at every length.
func Damaged(data []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for damage, flipped := range Flips(data) {
			if !yield(damage, flipped) {
				return
			}
		}
		for at := range data {
			if !yield(fmt.Sprintf("cut to %d of %d bytes", at, len(data)), data[:at:at]) {
				return
			}
		}
	}
}

// hang is far longer than any work on a small file takes on a busy machine.
const hang = time.Minute

// Bounded returns do's error. It fails the test if do panics, hangs or allocates more than
// memory bytes. That counts the whole process, so the test must not be a parallel one.
func Bounded(t testing.TB, what string, memory uint64, do func() error) error {
	t.Helper()
	before := allocated()
	done := make(chan error, 1)
	go func() { done <- parallel.Guard(do) }()
	select {
	case err := <-done:
		if panicked, ok := errors.AsType[*parallel.PanicError](err); ok {
			t.Fatalf("%s: %v", what, panicked)
		}
		if used := allocated() - before; used > memory {
			t.Fatalf("%s: allocates %d bytes, and may %d", what, used, memory)
		}
		return err
	case <-time.After(hang):
		t.Fatalf("%s: hangs", what)
		return nil
	}
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
