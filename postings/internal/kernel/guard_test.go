//go:build linux || darwin

package kernel

import (
	"os"
	"syscall"
	"testing"
	"unsafe"
)

// guarded returns a copy of values that touches a page which faults, so that a kernel cannot
// stray unseen. The page follows the copy or, if before is set, precedes it.
func guarded[T byte | uint16 | uint32 | uint64 | float32 | Place | Group](t *testing.T, before bool, values []T) []T {
	page, size := os.Getpagesize(), len(values)*int(unsafe.Sizeof(*new(T)))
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
	copied := unsafe.Slice((*T)(unsafe.Pointer(&memory[at])), len(values))
	copy(copied, values)
	return copied
}
