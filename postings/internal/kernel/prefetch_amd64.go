//go:build !purego

package kernel

import "unsafe"

// Prefetch asks for values to be brought into the CPU's cache, and does not wait for them.
func Prefetch[T any](values []T) {
	prefetch(unsafe.Pointer(unsafe.SliceData(values)), uintptr(len(values))*unsafe.Sizeof(values[0]))
}

//go:noescape
func prefetch(start unsafe.Pointer, bytes uintptr)

// PrefetchPositions asks for what Locate would read first, and takes the same arguments.
//
//go:noescape
func PrefetchPositions(data []byte, groups []Group, extras []byte, shift int, hits []Hit)
