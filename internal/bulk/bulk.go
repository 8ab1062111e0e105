// Package bulk allocates the large arrays that indexing reuses. Touching fresh memory costs more
// than the work done in it, so they grow in few steps, and ask the system for large pages.
package bulk

import "unsafe"

// largePage is the size of a large page on amd64, and on most of arm64.
const largePage = 2 << 20

// Make returns n zeros, with room for as many as capacity.
func Make[T any](n, capacity int) []T {
	s := make([]T, n, capacity)
	if size := capacity * int(unsafe.Sizeof(s[0])); size >= largePage {
		useLargePages(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size))
	}
	return s
}

// Resize returns n values of any content, in s's memory if that has room.
func Resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return Make[T](n, n+n/8)
	}
	return s[:n]
}

// Grow returns s with room for n more values. It doubles, where append would add a quarter.
func Grow[T any](s []T, n int) []T {
	if n > cap(s)-len(s) {
		return append(Make[T](0, 2*len(s)+n), s...)
	}
	return s
}
