//go:build cgo && unix

// Package contract uses the C library as a C caller does. Go's test files cannot hold C, so
// the checks in C, the soak's threads and a client for tests in Go are here, and are linked
// with the library's own tests.
package contract

// #cgo CFLAGS: -I${SRCDIR}/../..
// #include "contract.h"
import "C"

import (
	"errors"
	"iter"
)

// Checks yields the name of each check, and a function that runs it.
func Checks() iter.Seq2[string, func() error] {
	return func(yield func(string, func() error) bool) {
		for i := C.int(0); C.check_name(i) != nil; i++ {
			run := func() error { return failed(C.check_run(i)) }
			if !yield(C.GoString(C.check_name(i)), run) {
				return
			}
		}
	}
}

func failed(expectation *C.char) error {
	if expectation == nil {
		return nil
	}
	return errors.New(C.GoString(expectation))
}
