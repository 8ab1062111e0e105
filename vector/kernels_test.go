package vector

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A kernelTest gives kernels whole numbers, whose sums are exact in any order, in memory that ends
// where a read or a write faults.
type kernelTest struct {
	*testing.T
	random    *rand.Rand
	dimension int
}

func forEachDimension(t *testing.T, test func(k kernelTest, d int)) {
	random := rand.New(rand.NewPCG(1, 2))
	for d := 1; d < 75; d++ {
		test(kernelTest{t, random, d}, d)
	}
}

func whole[T float32 | byte | int32 | uint16](k kernelTest, n, low, high int) []T {
	values := fenced[T](k.T, n)
	for i := range values {
		values[i] = T(low + k.random.IntN(high-low+1))
	}
	return values
}

func (k kernelTest) floats(n int) []float32 { return whole[float32](k, n, -100, 100) }

func same[T comparable](k kernelTest, name string, got, want []T) {
	k.Helper()
	if !slices.Equal(got, want) {
		k.Fatalf("%s in %d dimensions: got %v, want %v", name, k.dimension, got, want)
	}
}

func TestVectorKernelsMatchTheirTwins(t *testing.T) {
	forEachDimension(t, func(k kernelTest, d int) {
		a, b, got, want := k.floats(d), k.floats(d), k.floats(d), k.floats(d)
		for name, twins := range map[string][2]func(out, a, b []float32){
			"add": {add, addGo}, "subtract": {subtract, subtractGo}, "multiply": {multiply, multiplyGo},
			"minimum": {minimum, minimumGo}, "maximum": {maximum, maximumGo},
		} {
			twins[0](got, a, b)
			twins[1](want, a, b)
			same(k, name, got, want)
		}
		stretch(got, 3)
		stretchGo(want, 3)
		same(k, "stretch", got, want)
		codes, wanted := whole[byte](k, d, 0, 255), make([]byte, d)
		expand(got, codes, a, b)
		expandGo(want, codes, a, b)
		same(k, "expand", got, want)
		sums := whole[uint16](k, d, 0, math.MaxUint16)
		widen(got, a, sums, 3)
		widenGo(want, a, sums, 3)
		same(k, "widen", got, want)
		for _, low := range []float32{-400, 20} {
			same(k, "narrow's sum", []int32{narrow(codes, a, low, 0.5)}, []int32{narrowGo(wanted, a, low, 0.5)})
			same(k, "narrow", codes, wanted)
		}
		same(k, "dot, square and magnitude", []float32{dot(a, b), square(a, b), magnitude(a)}, []float32{dotGo(a, b), squareGo(a, b), magnitudeGo(a)})
		if a[k.random.IntN(d)] = float32(math.NaN()); !math.IsNaN(float64(magnitude(a))) {
			t.Fatalf("magnitude misses the NaN in %v", a)
		}
	})
}

func TestBlockKernelsMatchTheirTwins(t *testing.T) {
	forEachDimension(t, func(k kernelTest, d int) {
		n := lanes * (1 + d%8)
		q, blocks, got, want := k.floats(d), k.floats(d*n), k.floats(n), k.floats(n)
		blockDots(q, blocks, got)
		blockDotsGo(q, blocks, want)
		same(k, "blockDots", got, want)
		same(k, "blockNearest", []byte{blockNearest(q, blocks)}, []byte{blockNearestGo(q, blocks)})
		width := 1 + d%lanes
		linear, quadratic, codes := k.floats(d), k.floats(d), whole[byte](k, d*width+lanes, 0, 40)
		codes[k.random.IntN(len(codes))] = 200
		var sums, wantedSums [lanes]float32
		polynomial(&sums, linear, quadratic, codes, width, 7)
		polynomialGo(&wantedSums, linear, quadratic, codes, width, 7)
		same(k, "polynomial", sums[:], wantedSums[:])
		low, high := span(got)
		same(k, "span", []float32{low, high}, []float32{slices.Min(got), slices.Max(got)})
		found, wanted := fenced[int32](t, n), make([]int32, n)
		for _, limit := range []float32{low - 1, low, got[d%n], high, float32(math.NaN())} {
			same(k, "atMost", found[:atMost(found, got, limit)], wanted[:atMostGo(wanted, got, limit)])
		}
	})
}

func TestCodeKernelsMatchTheirTwins(t *testing.T) { testCodeKernels(t) }

func testCodeKernels(t *testing.T) {
	forEachDimension(t, func(k kernelTest, d int) {
		n, width := lanes*(1+d%3), roundUp(d, 2*quad)
		own, got, want := k.floats(n), k.floats(n), k.floats(n)
		blocks, weights := whole[byte](k, n*width/2, 0, 255), whole[byte](k, width, -127, 127)
		nibbleDots(got, own, blocks, weights, -2)
		nibbleDotsGo(want, own, blocks, weights, -2)
		same(k, "nibbleDots", got, want)

		width, got, want = roundUp(d, quad), k.floats(tile*n), k.floats(tile*n)
		blocks, weights = whole[byte](k, n*width, 0, 127), whole[byte](k, tile*width, -127, 127)
		scales := (*[tile]float32)(whole[float32](k, tile, -4, 4))
		tileDots(got, own, blocks, weights, scales)
		tileDotsGo(want, own, blocks, weights, scales)
		same(k, "tileDots", got, want)

		rows, tables := 3*d-d%3, fenced[[codewords]byte](t, 1+d%7)
		for i := range tables {
			copy(tables[i][:], whole[byte](k, codewords, 0, 255))
		}
		codes := whole[byte](k, len(tables)*rows+lookUpLanes, 0, 255)
		sums, wanted := fenced[uint16](t, roundUp(rows, lookUpLanes)), make([]uint16, rows)
		lookUp(tables, codes, rows, sums)
		lookUpGo(tables, codes, rows, wanted)
		same(k, "lookUp", sums[:rows], wanted)
	})
}
