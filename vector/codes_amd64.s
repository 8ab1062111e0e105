//go:build !purego

#include "textflag.h"
#include "kernels_amd64.h"

// ARGUMENTS loads what the kernels here share: out at DI, the CX values of own at BX, the blocks
// at SI, and the DX weights at R8.
#define ARGUMENTS \
	MOVQ out_base+0(FP), DI; \
	MOVQ own_base+24(FP), BX; \
	MOVQ own_len+32(FP), CX; \
	MOVQ blocks_base+48(FP), SI; \
	MOVQ weights_base+72(FP), R8; \
	MOVQ weights_len+80(FP), DX

// STORE writes own + scale * sum, for the lanes that start at byte at of a block's.
#define STORE(sum, scale, at, to) VCVTDQ2PS sum, sum; VFMADD213PS at(BX), scale, sum; VMOVUPS sum, at(to)

#define STORE4(a, b, c, d, scale, to) STORE(a, scale, 0, to); STORE(b, scale, 32, to); STORE(c, scale, 64, to); STORE(d, scale, 96, to)

// NEXT_BLOCK goes back to the label block, if there is one more.
#define NEXT_BLOCK ADDQ $128, DI; ADDQ $128, BX; SUBQ $32, CX; JGT block

// NIBBLES adds the nth eight quads, weighed by Y4 and Y5, to a sum.
#define NIBBLES(n, sum) \
	VMOVDQU (32*n)(SI), Y6; \
	VPSRLW $4, Y6, Y7; VPAND Y14, Y6, Y6; VPAND Y14, Y7, Y7; \
	VPMADDUBSW Y4, Y6, Y6; VPMADDUBSW Y5, Y7, Y7; VPADDW Y7, Y6, Y6; \
	VPMADDWD Y13, Y6, Y6; VPADDD Y6, sum, sum

// func nibbleDotsAVX2(out, own []float32, blocks, weights []byte, scale float32)
TEXT ·nibbleDotsAVX2(SB), NOSPLIT, $0-100
	ARGUMENTS
	VBROADCASTSS scale+96(FP), Y12
	SPREAD(0x00010001, X13, Y13)
	SPREAD(0x0f0f0f0f, X14, Y14)

block:
	CLEAR_SUMS
	XORQ AX, AX

quads:
	PREFETCHT0   8192(SI)
	PREFETCHT0   8256(SI)
	VPBROADCASTD (R8)(AX*1), Y4
	VPBROADCASTD 4(R8)(AX*1), Y5
	NIBBLES(0, Y0)
	NIBBLES(1, Y1)
	NIBBLES(2, Y2)
	NIBBLES(3, Y3)
	ADDQ         $128, SI
	ADDQ         $8, AX
	CMPQ         AX, DX
	JLT          quads
	STORE4(Y0, Y1, Y2, Y3, Y12, DI)
	NEXT_BLOCK
	VZEROUPPER
	RET

// WIDE_NIBBLES is like NIBBLES. The high halves stay where they are, so their sum is 16 times too much.
#define WIDE_NIBBLES(n, low, high) \
	VMOVDQU32 (64*n)(SI), Z6; \
	VPANDND Z6, Z14, Z7; VPANDD Z6, Z14, Z6; \
	VPDPBUSD Z4, Z6, low; VPDPBUSD Z5, Z7, high

#define JOIN(low, high) VPSRAD $4, high, high; VPADDD high, low, low

// func nibbleDotsVNNI(out, own []float32, blocks, weights []byte, scale float32)
TEXT ·nibbleDotsVNNI(SB), NOSPLIT, $0-100
	ARGUMENTS
	VBROADCASTSS scale+96(FP), Z12
	SPREAD(0x0f0f0f0f, X14, Z14)

block:
	CLEAR_SUMS
	XORQ AX, AX

quads:
	PREFETCHT0   8192(SI)
	PREFETCHT0   8256(SI)
	VPBROADCASTD (R8)(AX*1), Z4
	VPBROADCASTD 4(R8)(AX*1), Z5
	WIDE_NIBBLES(0, Z0, Z2)
	WIDE_NIBBLES(1, Z1, Z3)
	ADDQ         $128, SI
	ADDQ         $8, AX
	CMPQ         AX, DX
	JLT          quads
	JOIN(Z0, Z2)
	JOIN(Z1, Z3)
	STORE(Z0, Z12, 0, DI)
	STORE(Z1, Z12, 64, DI)
	NEXT_BLOCK
	VZEROUPPER
	RET

// BYTES adds the nth eight quads to two sums, weighed by Y8 for one and by Y9 for the other.
#define BYTES(n, first, second) \
	VMOVDQU (32*n)(SI), Y10; \
	VPMADDUBSW Y8, Y10, Y11; VPMADDWD Y13, Y11, Y11; VPADDD Y11, first, first; \
	VPMADDUBSW Y9, Y10, Y11; VPMADDWD Y13, Y11, Y11; VPADDD Y11, second, second

// func pairDotsAVX2(out, own []float32, blocks, weights []byte, scales *[2]float32)
TEXT ·pairDotsAVX2(SB), NOSPLIT, $0-104
	ARGUMENTS
	MOVQ scales+96(FP), R10
	SHRQ $1, DX
	LEAQ (R8)(DX*1), R9
	MOVQ CX, R11
	SPREAD(0x00010001, X13, Y13)

block:
	CLEAR_SUMS
	VPXOR Y4, Y4, Y4
	VPXOR Y5, Y5, Y5
	VPXOR Y6, Y6, Y6
	VPXOR Y7, Y7, Y7
	XORQ  AX, AX

quads:
	VPBROADCASTD (R8)(AX*1), Y8
	VPBROADCASTD (R9)(AX*1), Y9
	BYTES(0, Y0, Y4)
	BYTES(1, Y1, Y5)
	BYTES(2, Y2, Y6)
	BYTES(3, Y3, Y7)
	ADDQ         $128, SI
	ADDQ         $4, AX
	CMPQ         AX, DX
	JLT          quads
	VBROADCASTSS (R10), Y8
	VBROADCASTSS 4(R10), Y9
	LEAQ         (DI)(R11*4), AX
	STORE4(Y0, Y1, Y2, Y3, Y8, DI)
	STORE4(Y4, Y5, Y6, Y7, Y9, AX)
	NEXT_BLOCK
	VZEROUPPER
	RET

// ROWS runs DO for each row of a tile, with its number, its next weights and its two sums.
#define ROWS(DO) \
	DO(0, (R12), Z0, Z1); \
	DO(1, (R12)(DX*1), Z2, Z3); \
	DO(2, (R12)(DX*2), Z4, Z5); \
	DO(3, (R12)(R9*1), Z6, Z7); \
	DO(4, (R13), Z8, Z9); \
	DO(5, (R13)(DX*1), Z10, Z11); \
	DO(6, (R13)(DX*2), Z12, Z13); \
	DO(7, (R13)(R9*1), Z14, Z15)

#define CLEAR_ROW(n, weights, a, b) VPXORD a, a, a; VPXORD b, b, b
#define WEIGH_ROW(n, weights, a, b) VPBROADCASTD weights, Z18; VPDPBUSD Z18, Z16, a; VPDPBUSD Z18, Z17, b
#define STORE_ROW(n, weights, a, b) VBROADCASTSS (4*n)(R10), Z18; STORE(a, Z18, 0, AX); STORE(b, Z18, 64, AX); LEAQ (AX)(R11*4), AX

// func tileDotsVNNI(out, own []float32, blocks, weights []byte, scales *[tile]float32)
TEXT ·tileDotsVNNI(SB), NOSPLIT, $0-104
	ARGUMENTS
	MOVQ scales+96(FP), R10
	SHRQ $3, DX
	LEAQ (DX)(DX*2), R9
	MOVQ CX, R11

block:
	ROWS(CLEAR_ROW)
	MOVQ R8, R12
	LEAQ (R8)(DX*4), R13
	MOVQ DX, AX

quads:
	VMOVDQU32 (SI), Z16
	VMOVDQU32 64(SI), Z17
	ROWS(WEIGH_ROW)
	ADDQ      $128, SI
	ADDQ      $4, R12
	ADDQ      $4, R13
	SUBQ      $4, AX
	JGT       quads
	MOVQ      DI, AX
	ROWS(STORE_ROW)
	NEXT_BLOCK
	VZEROUPPER
	RET
