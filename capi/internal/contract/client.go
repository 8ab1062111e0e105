//go:build cgo && unix

package contract

// #include "contract.h"
import "C"

import (
	"errors"
	"io"
	"runtime"
	"runtime/cgo"
	"unsafe"

	"github.com/tarn/tarn/internal/oracle"
)

// mostHits is the capacity of a search's results.
const mostHits = 1 << 12

// call returns the library's error unless do succeeds. That error belongs to the thread.
func call(do func() (succeeded bool)) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if do() {
		return nil
	}
	return errors.New(C.GoString(C.paimon_ftindex_last_error()))
}

func cString(s string) *C.char { return (*C.char)(unsafe.Pointer(unsafe.StringData(s + "\x00"))) }

// A Reader searches through the C interface.
type Reader struct {
	handle C.uintptr_t
	src    cgo.Handle
}

// Open opens an archive.
func Open(src io.ReaderAt) (Reader, error) {
	r := Reader{src: cgo.NewHandle(src)}
	err := call(func() bool {
		r.handle = C.client_open_reader(C.uintptr_t(r.src))
		return r.handle != 0
	})
	if err != nil {
		r.src.Delete()
	}
	return r, err
}

// Search is filtered unless filter is nil.
func (r Reader) Search(query string, limit uint, filter []byte) ([]oracle.Hit, error) {
	capacity := min(limit, mostHits)
	ids, scores, found := make([]C.int64_t, capacity), make([]C.float, capacity), C.size_t(0)
	err := call(func() bool {
		return C.client_search(r.handle, cString(query), C.size_t(limit), filter != nil, (*C.uint8_t)(unsafe.SliceData(filter)),
			C.size_t(len(filter)), unsafe.SliceData(ids), unsafe.SliceData(scores), C.size_t(capacity), &found) == 0
	})
	if err != nil {
		return nil, err
	}
	hits := make([]oracle.Hit, found)
	for i := range hits {
		hits[i] = oracle.Hit{RowID: int64(ids[i]), Score: float32(scores[i])}
	}
	return hits, nil
}

// Prewarm fills the cache.
func (r Reader) Prewarm() error { return call(func() bool { return C.client_prewarm(r.handle) == 0 }) }

// Free frees the reader, and then the context of its callback.
func (r Reader) Free() {
	C.client_free_reader(r.handle)
	r.src.Delete()
}

// A Writer builds an archive through the C interface.
type Writer struct{ handle C.uintptr_t }

// NewWriter takes one option.
func NewWriter(key, value string) (w Writer, err error) {
	err = call(func() bool {
		w.handle = C.client_open_writer(cString(key), cString(value))
		return w.handle != 0
	})
	return w, err
}

// Add adds a row.
func (w Writer) Add(id int64, text string) error {
	return call(func() bool { return C.client_add(w.handle, C.int64_t(id), cString(text)) == 0 })
}

// Write writes the archive. The flush reaches out as a write of no bytes.
func (w Writer) Write(out io.Writer) error {
	ctx := cgo.NewHandle(out)
	defer ctx.Delete()
	return call(func() bool { return C.client_write(w.handle, C.uintptr_t(ctx)) == 0 })
}

// Free frees the writer.
func (w Writer) Free() { C.client_free_writer(w.handle) }

//export contractReadAt
func contractReadAt(src uintptr, pos int64, data *byte, size int) (failed bool) {
	n, _ := cgo.Handle(src).Value().(io.ReaderAt).ReadAt(unsafe.Slice(data, size), pos)
	return n < size
}

//export contractWrite
func contractWrite(out uintptr, data *byte, size int) (failed bool) {
	_, err := cgo.Handle(out).Value().(io.Writer).Write(unsafe.Slice(data, size))
	return err != nil
}
