//go:build cgo && unix

package contract

// #include "contract.h"
import "C"

import (
	"runtime"
	"unsafe"

	"github.com/tarn/tarn/internal/oracle"
)

// A Soak is archives, and searches of them with known answers, for C threads to repeat.
type Soak struct {
	archives []C.Bytes
	cases    []C.Case
	pinner   runtime.Pinner
}

func pin[T any](s *Soak, values []T) C.Bytes {
	// C wants a pointer even to nothing.
	first := &append(values, *new(T))[0]
	s.pinner.Pin(first)
	return C.Bytes{data: unsafe.Pointer(first), size: C.size_t(len(values)) * C.size_t(unsafe.Sizeof(*first))}
}

// AddArchive adds an archive.
func (s *Soak) AddArchive(data []byte) { s.archives = append(s.archives, pin(s, data)) }

// AddSearch adds a search of the last archive.
func (s *Soak) AddSearch(query string, limit uint, filter []byte, want []oracle.Hit) {
	ids, scores := make([]int64, len(want)), make([]float32, len(want))
	for i, hit := range want {
		ids[i], scores[i] = hit.RowID, hit.Score
	}
	s.cases = append(s.cases, C.Case{
		archive: C.int(len(s.archives) - 1), query: (*C.char)(pin(s, []byte(query)).data), limit: C.size_t(limit),
		filter: pin(s, filter), ids: pin(s, ids), scores: pin(s, scores),
	})
}

// Round starts threads that search, open, free, fail reads and build, and waits for their end.
func (s *Soak) Round(threads, steps, seed int) error {
	return failed(C.soak_round(&s.archives[0], C.int(len(s.archives)), &s.cases[0], C.int(len(s.cases)),
		C.int(threads), C.int(steps), C.uint(seed)))
}

// Close ends the soak.
func (s *Soak) Close() { s.pinner.Unpin() }

// HeapInUse returns the size of the C heap, or 0 where the system does not say.
func HeapInUse() uint64 { return uint64(C.heap_in_use()) }
