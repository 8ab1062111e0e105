//go:build purego || !amd64

package kernel

// CanPrefetch is false, since Go has no way to ask for memory without waiting for it.
const CanPrefetch = false

// Prefetch does nothing.
func Prefetch[T any]([]T) {}

// PrefetchPositions does nothing.
func PrefetchPositions([]byte, []Group, []byte, int, []Hit) {}
