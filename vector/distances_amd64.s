//go:build !purego

#include "textflag.h"

#define CLEAR_SUMS \
	VXORPS Y0, Y0, Y0; \
	VXORPS Y1, Y1, Y1; \
	VXORPS Y2, Y2, Y2; \
	VXORPS Y3, Y3, Y3

// PAIR sums a function of the CX values at SI and DI into X0: 32 at a time, then 8, then 1.
// STEP adds the function of Y4 and Y5 to a sum. A single value has zeros in its other lanes.
#define PAIR(STEP) \
	CLEAR_SUMS; \
by32: \
	CMPQ CX, $32; \
	JLT  by8; \
	VMOVUPS (SI), Y4; VMOVUPS (DI), Y5; STEP(Y0); \
	VMOVUPS 32(SI), Y4; VMOVUPS 32(DI), Y5; STEP(Y1); \
	VMOVUPS 64(SI), Y4; VMOVUPS 64(DI), Y5; STEP(Y2); \
	VMOVUPS 96(SI), Y4; VMOVUPS 96(DI), Y5; STEP(Y3); \
	ADDQ $128, SI; ADDQ $128, DI; SUBQ $32, CX; \
	JMP  by32; \
by8: \
	CMPQ CX, $8; \
	JLT  by1; \
	VMOVUPS (SI), Y4; VMOVUPS (DI), Y5; STEP(Y0); \
	ADDQ $32, SI; ADDQ $32, DI; SUBQ $8, CX; \
	JMP  by8; \
by1: \
	TESTQ CX, CX; \
	JZ   total; \
	VMOVSS (SI), X4; VMOVSS (DI), X5; STEP(Y1); \
	ADDQ $4, SI; ADDQ $4, DI; DECQ CX; \
	JMP  by1; \
total: \
	VADDPS Y1, Y0, Y0; VADDPS Y3, Y2, Y2; VADDPS Y2, Y0, Y0; \
	VEXTRACTF128 $1, Y0, X1; VADDPS X1, X0, X0; \
	VHADDPS X0, X0, X0; VHADDPS X0, X0, X0; \
	VZEROUPPER

#define PRODUCT(sum) VFMADD231PS Y4, Y5, sum
#define SQUARE(sum) VSUBPS Y4, Y5, Y5; VFMADD231PS Y5, Y5, sum

// func dotAVX2(a, b []float32) (sum float32)
TEXT ·dotAVX2(SB), NOSPLIT, $0-52
	MOVQ a_base+0(FP), SI
	MOVQ a_len+8(FP), CX
	MOVQ b_base+24(FP), DI
	PAIR(PRODUCT)
	MOVSS X0, sum+48(FP)
	RET

// func squareAVX2(a, b []float32) (sum float32)
TEXT ·squareAVX2(SB), NOSPLIT, $0-52
	MOVQ a_base+0(FP), SI
	MOVQ a_len+8(FP), CX
	MOVQ b_base+24(FP), DI
	PAIR(SQUARE)
	MOVSS X0, sum+48(FP)
	RET

// BLOCKS fills the CX sums at DI from the DX values at BX and the blocks at SI. LOAD puts the
// nth 8 lanes of a dimension in Y5, and size is that of all 32 in bytes.
#define BLOCKS(LOAD, STEP, size) \
block: \
	TESTQ CX, CX; \
	JZ   done; \
	CLEAR_SUMS; \
	XORQ AX, AX; \
dimension: \
	VBROADCASTSS (BX)(AX*4), Y4; \
	PREFETCHT0 1024(SI); \
	LOAD(0); STEP(Y0); \
	LOAD(1); STEP(Y1); \
	LOAD(2); STEP(Y2); \
	LOAD(3); STEP(Y3); \
	ADDQ $size, SI; INCQ AX; \
	CMPQ AX, DX; \
	JLT  dimension; \
	VMOVUPS Y0, (DI); VMOVUPS Y1, 32(DI); VMOVUPS Y2, 64(DI); VMOVUPS Y3, 96(DI); \
	ADDQ $128, DI; SUBQ $32, CX; \
	JMP  block; \
done: \
	VZEROUPPER

#define FLOATS(n) VMOVUPS (32*n)(SI), Y5
#define BYTES(n) VPMOVZXBD (8*n)(SI), Y5; VCVTDQ2PS Y5, Y5

// func blockDotsAVX2(q, blocks, out []float32)
TEXT ·blockDotsAVX2(SB), NOSPLIT, $0-72
	MOVQ q_base+0(FP), BX
	MOVQ q_len+8(FP), DX
	MOVQ blocks_base+24(FP), SI
	MOVQ out_base+48(FP), DI
	MOVQ out_len+56(FP), CX
	BLOCKS(FLOATS, PRODUCT, 128)
	RET

// func codeDotsAVX2(q []float32, blocks []byte, out []float32)
TEXT ·codeDotsAVX2(SB), NOSPLIT, $0-72
	MOVQ q_base+0(FP), BX
	MOVQ q_len+8(FP), DX
	MOVQ blocks_base+24(FP), SI
	MOVQ out_base+48(FP), DI
	MOVQ out_len+56(FP), CX
	BLOCKS(BYTES, PRODUCT, 32)
	RET

// func blockSquaresAVX2(q, blocks, out []float32)
TEXT ·blockSquaresAVX2(SB), NOSPLIT, $0-72
	MOVQ q_base+0(FP), BX
	MOVQ q_len+8(FP), DX
	MOVQ blocks_base+24(FP), SI
	MOVQ out_base+48(FP), DI
	MOVQ out_len+56(FP), CX
	BLOCKS(FLOATS, SQUARE, 128)
	RET

// WIDE adds the nth dimension from here to two sums.
#define WIDE(n, low, high) \
	VBROADCASTSS (4*n)(R8), Z8; \
	VPMOVZXBD (32*n)(SI), Z9; VCVTDQ2PS Z9, Z9; VFMADD231PS Z8, Z9, low; \
	VPMOVZXBD (32*n+16)(SI), Z9; VCVTDQ2PS Z9, Z9; VFMADD231PS Z8, Z9, high

// Four dimensions have sums of their own, so that none waits for the one before.
//
// func codeDotsAVX512(q []float32, blocks []byte, out []float32)
TEXT ·codeDotsAVX512(SB), NOSPLIT, $0-72
	MOVQ blocks_base+24(FP), SI
	MOVQ out_base+48(FP), DI
	MOVQ out_len+56(FP), CX

block:
	TESTQ  CX, CX
	JZ     done
	MOVQ   q_base+0(FP), R8
	MOVQ   q_len+8(FP), DX
	CLEAR_SUMS
	VXORPS Y4, Y4, Y4
	VXORPS Y5, Y5, Y5
	VXORPS Y6, Y6, Y6
	VXORPS Y7, Y7, Y7

by4:
	CMPQ       DX, $4
	JLT        by1
	PREFETCHT0 2048(SI)
	PREFETCHT0 2112(SI)
	WIDE(0, Z0, Z1)
	WIDE(1, Z2, Z3)
	WIDE(2, Z4, Z5)
	WIDE(3, Z6, Z7)
	ADDQ       $128, SI
	ADDQ       $16, R8
	SUBQ       $4, DX
	JMP        by4

by1:
	TESTQ DX, DX
	JZ    total
	WIDE(0, Z0, Z1)
	ADDQ  $32, SI
	ADDQ  $4, R8
	DECQ  DX
	JMP   by1

total:
	VADDPS  Z2, Z0, Z0
	VADDPS  Z3, Z1, Z1
	VADDPS  Z6, Z4, Z4
	VADDPS  Z7, Z5, Z5
	VADDPS  Z4, Z0, Z0
	VADDPS  Z5, Z1, Z1
	VMOVUPS Z0, (DI)
	VMOVUPS Z1, 64(DI)
	ADDQ    $128, DI
	SUBQ    $32, CX
	JMP     block

done:
	VZEROUPPER
	RET
