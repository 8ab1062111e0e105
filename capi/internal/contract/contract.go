//go:build cgo && unix

// Package contract checks the C library as a C caller sees it. Go's test files cannot hold C,
// so the checks are here, and are linked with the library's own tests.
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
			run := func() error {
				if failure := C.check_run(i); failure != nil {
					return errors.New(C.GoString(failure))
				}
				return nil
			}
			if !yield(C.GoString(C.check_name(i)), run) {
				return
			}
		}
	}
}
