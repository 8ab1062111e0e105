//go:build cgo && unix

package main

import (
	"strings"
	"testing"

	"github.com/tarn/tarn/capi/internal/contract"
)

func TestContractHoldsForACaller(t *testing.T) {
	for name, check := range contract.Checks() {
		t.Run(name, func(t *testing.T) {
			if err := check(); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestPanicBecomesAValidMessage(t *testing.T) {
	message := borrow(guard(func() error { panic("a\x00b\xff") }))
	if want := "a\\0b\uFFFD"; !strings.HasSuffix(message, want) {
		t.Errorf("got %q, want it to end in %q", message, want)
	}
}
