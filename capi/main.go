//go:build cgo && unix

// Capi is Tarn as a C library, in place of Apache Paimon's native full-text engine.
// paimon_ftindex.h is its contract, and "make lib" builds it.
//
// Each function of entry.c calls one that is exported from Go, which returns nil or a
// message for entry.c to free.
package main

// #include <string.h>
import "C"

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/tarn/tarn/internal/parallel"
)

func main() {}

// guard runs do, and turns its error or panic into a message.
func guard(do func() error) *C.char {
	if err := parallel.Guard(do); err != nil {
		return cMessage(err.Error())
	}
	return nil
}

// cMessage makes text safe for callers that decode it strictly.
func cMessage(text string) *C.char {
	return C.CString(strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", `\0`), "\uFFFD"))
}

func nullError(name string) error { return fmt.Errorf("%s is null", name) }

// borrow returns a C string without copying it. It is valid until the call returns to C.
func borrow(s *C.char) string {
	return unsafe.String((*byte)(unsafe.Pointer(s)), C.strlen(s))
}

// eachPair yields the strings of two arrays side by side. Names are copied, and texts borrowed.
func eachPair(what string, names, texts **C.char, n C.size_t, yield func(name, text string)) error {
	if n > 0 && (names == nil || texts == nil) {
		return nullError("an array of " + what + "s")
	}
	for i, name := range unsafe.Slice(names, n) {
		text := unsafe.Slice(texts, n)[i]
		if name == nil || text == nil {
			return nullError(fmt.Sprintf("the name or value of %s %d", what, i))
		}
		yield(C.GoString(name), borrow(text))
	}
	return nil
}
