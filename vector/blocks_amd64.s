//go:build !purego

#include "textflag.h"
#include "kernels_amd64.h"

// BLOCK sums STEP of the DX values at BX and the block at SI into Y0 to Y3, and moves SI past it.
#define BLOCK(STEP) \
	CLEAR_SUMS; \
	XORQ AX, AX; \
dimension: \
	VBROADCASTSS (BX)(AX*4), Y4; \
	VMOVUPS (SI), Y5; STEP(Y0); \
	VMOVUPS 32(SI), Y5; STEP(Y1); \
	VMOVUPS 64(SI), Y5; STEP(Y2); \
	VMOVUPS 96(SI), Y5; STEP(Y3); \
	ADDQ $128, SI; INCQ AX; \
	CMPQ AX, DX; \
	JLT  dimension

// func blockDotsAVX2(q, blocks, out []float32)
TEXT ·blockDotsAVX2(SB), NOSPLIT, $0-72
	MOVQ q_base+0(FP), BX
	MOVQ q_len+8(FP), DX
	MOVQ blocks_base+24(FP), SI
	MOVQ out_base+48(FP), DI
	MOVQ out_len+56(FP), CX

block:
	BLOCK(PRODUCT)
	VMOVUPS Y0, (DI)
	VMOVUPS Y1, 32(DI)
	VMOVUPS Y2, 64(DI)
	VMOVUPS Y3, 96(DI)
	ADDQ    $128, DI
	SUBQ    $32, CX
	JGT     block
	VZEROUPPER
	RET

// NUMBER puts the next eight numbers, from Y6, in the last bytes of some distances.
#define NUMBER(y) VPAND Y8, y, y; VPOR Y6, y, y; VPADDD Y7, Y6, Y6

// func blockNearestAVX2(q, blocks []float32) byte
TEXT ·blockNearestAVX2(SB), NOSPLIT, $0-49
	MOVQ      q_base+0(FP), BX
	MOVQ      q_len+8(FP), DX
	MOVQ      blocks_base+24(FP), SI
	MOVQ      blocks_len+32(FP), CX
	LEAQ      (SI)(CX*4), CX
	MOVQ      $0x0706050403020100, AX
	VMOVQ     AX, X6
	VPMOVZXBD X6, Y6
	SPREAD(8, X7, Y7)
	SPREAD(0xffffff00, X8, Y8)
	VMOVDQA   Y8, Y9

block:
	BLOCK(SQUARE)
	NUMBER(Y0)
	NUMBER(Y1)
	NUMBER(Y2)
	NUMBER(Y3)
	VPMINUD Y1, Y0, Y0
	VPMINUD Y3, Y2, Y2
	VPMINUD Y2, Y0, Y0
	VPMINUD Y0, Y9, Y9
	CMPQ    SI, CX
	JB      block
	FOLD(VPMINUD, Y9, X9)
	VMOVD   X9, AX
	MOVB    AX, ret+48(FP)
	VZEROUPPER
	RET

// func spanAVX2(values []float32) (low, high float32)
TEXT ·spanAVX2(SB), NOSPLIT, $0-32
	MOVQ    values_base+0(FP), SI
	MOVQ    values_len+8(FP), CX
	VMOVUPS (SI), Y0
	VMOVUPS Y0, Y1

loop:
	VMOVUPS (SI), Y2
	VMOVUPS 64(SI), Y3
	VMINPS  32(SI), Y2, Y4
	VMAXPS  32(SI), Y2, Y2
	VMINPS  96(SI), Y3, Y5
	VMAXPS  96(SI), Y3, Y3
	VMINPS  Y4, Y5, Y4
	VMAXPS  Y2, Y3, Y2
	VMINPS  Y4, Y0, Y0
	VMAXPS  Y2, Y1, Y1
	ADDQ    $128, SI
	SUBQ    $32, CX
	JGT     loop
	FOLD(VMINPS, Y0, X0)
	FOLD(VMAXPS, Y1, X1)
	VZEROUPPER
	MOVSS   X0, low+24(FP)
	MOVSS   X1, high+28(FP)
	RET

// WITHIN sets a bit of r for each of the nth eight values that is at most Y0.
#define WITHIN(n, r) VCMPPS $0x1d, (32*n)(SI)(AX*4), Y0, Y1; VMOVMSKPS Y1, r

// func atMostAVX2(out []int32, values []float32, limit float32) (n int)
TEXT ·atMostAVX2(SB), NOSPLIT, $0-64
	MOVQ         out_base+0(FP), DI
	MOVQ         values_base+24(FP), SI
	MOVQ         values_len+32(FP), CX
	VBROADCASTSS limit+48(FP), Y0
	XORQ         DX, DX
	MOVQ         $-32, AX

block:
	ADDQ $32, AX
	CMPQ AX, CX
	JGE  done
	WITHIN(0, BX)
	WITHIN(1, R8)
	WITHIN(2, R9)
	WITHIN(3, R10)
	SHLL $8, R8
	SHLL $16, R9
	SHLL $24, R10
	ORL  R8, BX
	ORL  R10, R9
	ORL  R9, BX
	JZ   block

found:
	BSFL BX, R8
	ADDL AX, R8
	MOVL R8, (DI)(DX*4)
	INCQ DX
	LEAL -1(BX), R8
	ANDL R8, BX
	JNZ  found
	JMP  block

done:
	VZEROUPPER
	MOVQ DX, n+56(FP)
	RET

// TERM adds (Y4 + Y5*c) * c to a sum, for the nth eight codes c.
#define TERM(n, sum) \
	VPMOVZXBD (8*n)(SI), Y6; VCVTDQ2PS Y6, Y6; \
	VMOVAPS Y4, Y7; VFMADD231PS Y5, Y6, Y7; VFMADD231PS Y7, Y6, sum

#define FINISH(n, sum) VADDPS Y4, sum, sum; VMOVUPS sum, (32*n)(DI)

// func polynomialAVX2(out *[lanes]float32, linear, quadratic []float32, codes []byte, width int, constant float32)
TEXT ·polynomialAVX2(SB), NOSPLIT, $0-92
	MOVQ out+0(FP), DI
	MOVQ linear_base+8(FP), BX
	MOVQ linear_len+16(FP), CX
	MOVQ quadratic_base+32(FP), DX
	MOVQ codes_base+56(FP), SI
	MOVQ width+80(FP), R8
	CLEAR_SUMS
	XORQ AX, AX

dimension:
	VBROADCASTSS (BX)(AX*4), Y4
	VBROADCASTSS (DX)(AX*4), Y5
	TERM(0, Y0)
	TERM(1, Y1)
	TERM(2, Y2)
	TERM(3, Y3)
	ADDQ         R8, SI
	INCQ         AX
	CMPQ         AX, CX
	JLT          dimension
	VBROADCASTSS constant+88(FP), Y4
	FINISH(0, Y0)
	FINISH(1, Y1)
	FINISH(2, Y2)
	FINISH(3, Y3)
	VZEROUPPER
	RET
