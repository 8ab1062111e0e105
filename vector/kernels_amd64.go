//go:build !purego

package vector

import "golang.org/x/sys/cpu"

func init() {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return
	}
	dot, square = dotAVX2, squareAVX2
	blockDots, codeDots, blockSquares = blockDotsAVX2, codeDotsAVX2, blockSquaresAVX2
	span, firstAtMost, narrow, lookUp = spanAVX2, firstAtMostAVX2, narrowAVX2, lookUpAVX2
	if cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI {
		codeDots, lookUp = codeDotsAVX512, lookUpVBMI
	}
}

//go:noescape
func dotAVX2(a, b []float32) (sum float32)

//go:noescape
func squareAVX2(a, b []float32) (sum float32)

//go:noescape
func blockDotsAVX2(q, blocks, out []float32)

//go:noescape
func codeDotsAVX2(q []float32, blocks []byte, out []float32)

//go:noescape
func codeDotsAVX512(q []float32, blocks []byte, out []float32)

//go:noescape
func blockSquaresAVX2(q, blocks, out []float32)

//go:noescape
func spanAVX2(values []float32) (low, high float32)

//go:noescape
func firstAtMostAVX2(values []float32, limit float32) int

//go:noescape
func narrowAVX2(values *[codewords]float32, low, scale float32, out *[codewords]byte)

//go:noescape
func lookUpAVX2(tables [][codewords]byte, codes []byte, rows int, sums []uint16)

//go:noescape
func lookUpVBMI(tables [][codewords]byte, codes []byte, rows int, sums []uint16)
