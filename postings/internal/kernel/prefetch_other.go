//go:build purego || !amd64

package kernel

import (
	"runtime"
	"unsafe"
)

// Go has no way to ask for memory without waiting for it. Loads that do not depend on each
// other at least wait together.

// Prefetch brings values into the CPU's cache.
func Prefetch[T any](values []T) {
	const cacheLine = 64
	all := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values))*unsafe.Sizeof(values[0]))
	var sum byte
	for i := uint(0); i < uint(len(all)); i += cacheLine {
		sum += all[i]
	}
	runtime.KeepAlive(sum)
}

// PrefetchPositions brings in what Locate would read first, and takes the same arguments.
func PrefetchPositions(data []byte, groups []Group, extras []byte, shift int, hits []Hit) {
	var sum byte
	for _, hit := range hits {
		rank := uint(shift + int(uint16(hit)))
		if rank/GroupSize >= uint(len(groups)) {
			break
		}
		if at := groups[rank/GroupSize].Bit / 8; int(at) < len(data) {
			sum += data[at] + extras[rank]
		}
	}
	runtime.KeepAlive(sum)
}
