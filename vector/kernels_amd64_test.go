//go:build !purego

package vector

import (
	"testing"

	"golang.org/x/sys/cpu"
)

// A processor with AVX-512 would never run this kernel otherwise.
func TestLookUpAVX2MatchesItsTwin(t *testing.T) {
	if !cpu.X86.HasAVX2 {
		t.Skip("the processor has no AVX2")
	}
	testLookUp(t, lookUpAVX2)
}
