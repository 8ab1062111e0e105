package main

import (
	"math"
	"math/bits"
	"testing"
)

func TestFiltersAllowTheirShare(t *testing.T) {
	const rows = 200_001
	for _, f := range filters {
		allowed := 0
		for _, word := range f.bits(rows) {
			allowed += bits.OnesCount64(word)
		}
		// Each run of a clustered filter is rounded up.
		if want := rows * f.percent / 100; math.Abs(float64(allowed)-want) > clusters {
			t.Errorf("%s allows %d rows, want %.0f", f, allowed, want)
		}
	}
}
