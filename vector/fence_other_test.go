//go:build !linux

package vector

import "testing"

// fenced returns n zeros. Only on Linux is there a fence after them.
func fenced[T any](_ *testing.T, n int) []T { return make([]T, n) }
