//go:build !purego

package vector

import (
	"testing"

	"golang.org/x/sys/cpu"
)

// A processor with AVX-512 would never run these kernels otherwise.
func TestNarrowerKernelsMatchTheirTwins(t *testing.T) {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		t.Skip("the processor has no AVX2")
	}
	a, b, c := nibbleDots, tileDots, lookUp
	defer func() { nibbleDots, tileDots, lookUp = a, b, c }()
	nibbleDots, tileDots, lookUp = nibbleDotsAVX2, tileDotsAVX2, lookUpAVX2
	testCodeKernels(t)
}
