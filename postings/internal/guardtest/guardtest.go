//go:build linux || darwin

// Package guardtest puts buffers against pages that fault, so that assembly cannot stray from
// them unseen.
package guardtest

import (
	"os"
	"syscall"
	"testing"
	"unsafe"
)

// Copy returns a copy of values, and of their spare capacity, that lasts as long as the test. A
// guard page follows it or, if before is set, precedes it. The values must hold no pointers.
func Copy[T any](t *testing.T, before bool, values []T) []T {
	if values == nil {
		return nil
	}
	page, size := os.Getpagesize(), cap(values)*int(unsafe.Sizeof(values[0]))
	inner := (size/page + 1) * page
	memory, err := syscall.Mmap(-1, 0, page+inner+page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err == nil {
		err = syscall.Mprotect(memory[page:][:inner], syscall.PROT_READ|syscall.PROT_WRITE)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(memory) })
	at := page + inner - size
	if before {
		at = page
	}
	copied := unsafe.Slice((*T)(unsafe.Pointer(&memory[at])), cap(values))
	copy(copied, values[:cap(values)])
	return copied[:len(values)]
}
