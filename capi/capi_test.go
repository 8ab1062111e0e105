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
	if want := "a\\0b\uFFFD"; !strings.Contains(message, want) {
		t.Errorf("got %q, want it to hold %q", message, want)
	}
}

func TestCacheSizeComesFromTheEnvironment(t *testing.T) {
	for text, want := range map[string]int64{"": 256 << 20, "2GiB": 2 << 30, "500 MB": 500e6} {
		t.Setenv(cacheVariable, text)
		if got, err := cacheSize(); got != want || err != nil {
			t.Errorf("%q gives %d, %v; want %d", text, got, err, want)
		}
	}
	t.Setenv(cacheVariable, "lots")
	if _, err := cacheSize(); err == nil || !strings.Contains(err.Error(), cacheVariable) {
		t.Errorf("got %v, want an error that names the variable", err)
	}
}
