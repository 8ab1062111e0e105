package vector

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// whole returns small whole numbers, whose sums are exact in any order.
func whole[T float32 | byte](random *rand.Rand, n, limit int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(random.IntN(limit))
	}
	return values
}

func TestKernelsMatchTheirTwins(t *testing.T) {
	testFloatKernels(t, codeDots)
	testLookUp(t, lookUp)
}

func testFloatKernels(t *testing.T, codeDots func([]float32, []byte, []float32)) {
	random := rand.New(rand.NewPCG(1, 2))
	for d := 1; d < 110; d++ {
		n := lanes * (1 + d%3)
		q, blocks, codes := whole[float32](random, d, 50), whole[float32](random, d*n, 200), whole[byte](random, d*n, 256)
		if row := blocks[:d]; dot(q, row) != dotGo(q, row) || square(q, row) != squareGo(q, row) {
			t.Fatalf("dot or square differs in %d dimensions", d)
		}
		got, want := make([]float32, 3*n), make([]float32, 3*n)
		blockDots(q, blocks, got[:n])
		blockDotsGo(q, blocks, want[:n])
		codeDots(q, codes, got[n:2*n])
		blockDotsGo(q, codes, want[n:2*n])
		blockSquares(q, blocks, got[2*n:])
		blockSquaresGo(q, blocks, want[2*n:])
		if !slices.Equal(got, want) {
			t.Fatalf("blocks of %d dimensions: got %v, want %v", d, got, want)
		}
		low, high := span(got)
		if wantLow, wantHigh := spanGo(got); low != wantLow || high != wantHigh {
			t.Fatalf("span is %v to %v, want %v to %v", low, high, wantLow, wantHigh)
		}
		for _, limit := range []float32{low - 1, low, got[d%n], high} {
			if a, b := firstAtMost(got, limit), firstAtMostGo(got, limit); a != b {
				t.Fatalf("firstAtMost is %d, want %d", a, b)
			}
		}
		var narrowed, wanted [codewords]byte
		values := (*table)(whole[float32](random, codewords, 1000))
		narrow(values, -20, 0.25, &narrowed)
		if narrowGo(values, -20, 0.25, &wanted); narrowed != wanted {
			t.Fatalf("narrow gives %v, want %v", narrowed, wanted)
		}
	}
}

func testLookUp(t *testing.T, kernel func([][codewords]byte, []byte, int, []uint16)) {
	random := rand.New(rand.NewPCG(3, 4))
	for rows := 1; rows < 200; rows++ {
		tables := make([][codewords]byte, 1+rows%7)
		for i := range tables {
			copy(tables[i][:], whole[byte](random, codewords, 256))
		}
		codes := whole[byte](random, len(tables)*rows+lookUpLanes, 256)
		got, want := make([]uint16, roundUp(rows, lookUpLanes)), make([]uint16, roundUp(rows, lookUpLanes))
		kernel(tables, codes, rows, got)
		if lookUpGo(tables, codes, rows, want); !slices.Equal(got[:rows], want[:rows]) {
			t.Fatalf("%d rows: got %v, want %v", rows, got, want)
		}
	}
}
