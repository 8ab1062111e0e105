package vector

import (
	"os"
	"syscall"
	"testing"
	"unsafe"
)

// fenced returns n zeros, after which comes a page that cannot be read or written.
func fenced[T any](t *testing.T, n int) []T {
	size, page := n*int(unsafe.Sizeof(*new(T))), os.Getpagesize()
	end := roundUp(size, page)
	memory, err := syscall.Mmap(-1, 0, end+page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	check(t, err)
	t.Cleanup(func() { check(t, syscall.Munmap(memory)) })
	check(t, syscall.Mprotect(memory[end:], syscall.PROT_NONE))
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[end-size])), n)
}
