//go:build cgo && unix

package main

/*
#include <stddef.h>
#include <stdint.h>

static int call_pread(void *fn, uintptr_t ctx, uint64_t pos, uint8_t *data, size_t len) {
  return ((int (*)(void *, uint64_t, uint8_t *, size_t))fn)((void *)ctx, pos, data, len);
}
static int call_write(void *fn, uintptr_t ctx, const uint8_t *data, size_t len) {
  return ((int (*)(void *, const uint8_t *, size_t))fn)((void *)ctx, data, len);
}
static int call_flush(void *fn, uintptr_t ctx) { return ((int (*)(void *))fn)((void *)ctx); }
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"
)

// An input is the caller's PaimonFtindexInputFile. Its context is held as a number, because
// it may be one, and Go allows no such pointer.
type input struct {
	ctx   uintptr
	pread unsafe.Pointer
}

func (in input) ReadAt(p []byte, offset int64) (int, error) {
	if len(p) > 0 && C.call_pread(in.pread, C.uintptr_t(in.ctx), C.uint64_t(offset), (*C.uint8_t)(&p[0]), C.size_t(len(p))) != 0 {
		return 0, fmt.Errorf("pread callback failed for %d bytes at %d", len(p), offset)
	}
	return len(p), nil
}

// An output is the caller's PaimonFtindexOutputFile.
type output struct {
	ctx          uintptr
	write, flush unsafe.Pointer
}

func (out output) Write(p []byte) (int, error) {
	if out.write == nil {
		return 0, nullError("write_fn")
	}
	if len(p) > 0 && C.call_write(out.write, C.uintptr_t(out.ctx), (*C.uint8_t)(&p[0]), C.size_t(len(p))) != 0 {
		return 0, errors.New("write callback failed")
	}
	return len(p), nil
}

func (out output) Flush() error {
	if out.flush != nil && C.call_flush(out.flush, C.uintptr_t(out.ctx)) != 0 {
		return errors.New("flush callback failed")
	}
	return nil
}
