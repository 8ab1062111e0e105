//go:build !purego

package vector

import "golang.org/x/sys/cpu"

func init() {
	prefetch = prefetchSSE
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return
	}
	add, subtract, multiply, minimum, maximum = addAVX2, subtractAVX2, multiplyAVX2, minimumAVX2, maximumAVX2
	stretch, expand, widen, narrow = stretchAVX2, expandAVX2, widenAVX2, narrowAVX2
	dot, square, magnitude = dotAVX2, squareAVX2, magnitudeAVX2
	blockDots, blockNearest = blockDotsAVX2, blockNearestAVX2
	span, atMost = spanAVX2, atMostAVX2
	nibbleDots, tileDots, lookUp, polynomial = nibbleDotsAVX2, tileDotsAVX2, lookUpAVX2, polynomialAVX2
	if cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VNNI {
		nibbleDots, tileDots = nibbleDotsVNNI, tileDotsVNNI
	}
	if cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI {
		lookUp = lookUpVBMI
	}
}

// tileDotsAVX2 takes the rows in pairs, for lack of registers.
func tileDotsAVX2(out, own []float32, blocks, weights []byte, scales *[tile]float32) {
	width := len(weights) / tile
	for row := 0; row < tile; row += 2 {
		pairDotsAVX2(out[row*len(own):], own, blocks, weights[row*width:][:2*width], (*[2]float32)(scales[row:]))
	}
}

//go:noescape
func prefetchSSE(data []byte)

//go:noescape
func addAVX2(out, a, b []float32)

//go:noescape
func subtractAVX2(out, a, b []float32)

//go:noescape
func multiplyAVX2(out, a, b []float32)

//go:noescape
func minimumAVX2(out, a, b []float32)

//go:noescape
func maximumAVX2(out, a, b []float32)

//go:noescape
func stretchAVX2(v []float32, factor float32)

//go:noescape
func expandAVX2(out []float32, codes []byte, origin, step []float32)

//go:noescape
func widenAVX2(out, own []float32, sums []uint16, scale float32)

//go:noescape
func narrowAVX2(out []byte, values []float32, low, scale float32) (sum int32)

//go:noescape
func dotAVX2(a, b []float32) (sum float32)

//go:noescape
func squareAVX2(a, b []float32) (sum float32)

//go:noescape
func magnitudeAVX2(values []float32) float32

//go:noescape
func blockDotsAVX2(q, blocks, out []float32)

//go:noescape
func blockNearestAVX2(q, blocks []float32) byte

//go:noescape
func spanAVX2(values []float32) (low, high float32)

//go:noescape
func atMostAVX2(out []int32, values []float32, limit float32) (n int)

//go:noescape
func nibbleDotsAVX2(out, own []float32, blocks, weights []byte, scale float32)

//go:noescape
func nibbleDotsVNNI(out, own []float32, blocks, weights []byte, scale float32)

//go:noescape
func pairDotsAVX2(out, own []float32, blocks, weights []byte, scales *[2]float32)

//go:noescape
func tileDotsVNNI(out, own []float32, blocks, weights []byte, scales *[tile]float32)

//go:noescape
func lookUpAVX2(tables [][codewords]byte, codes []byte, rows int, sums []uint16)

//go:noescape
func lookUpVBMI(tables [][codewords]byte, codes []byte, rows int, sums []uint16)

//go:noescape
func polynomialAVX2(out *[lanes]float32, linear, quadratic []float32, codes []byte, width int, constant float32)
