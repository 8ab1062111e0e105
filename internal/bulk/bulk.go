// Package bulk sizes the large arrays that indexing reuses. Touching fresh memory costs more
// than the work done in it, so they grow in few steps, and what they do not use stays untouched.
package bulk

// Resize returns n values of any content, in s's memory if that has room.
func Resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/8)
	}
	return s[:n]
}

// Grow returns s with room for n more values. It doubles, where append would add a quarter.
func Grow[T any](s []T, n int) []T {
	if n > cap(s)-len(s) {
		return append(make([]T, 0, 2*len(s)+n), s...)
	}
	return s
}
