//go:build !purego

#include "textflag.h"
#include "kernels_amd64.h"

// EACH runs EIGHT, and then ONE, with AX at each of CX places in turn.
#define EACH(EIGHT, ONE) \
	XORQ AX, AX; \
	LEAQ -8(CX), R11; \
	JMP  more; \
by8: \
	EIGHT; \
	ADDQ $8, AX; \
more: \
	CMPQ AX, R11; \
	JLE  by8; \
by1: \
	CMPQ AX, CX; \
	JGE  done; \
	ONE; \
	INCQ AX; \
	JMP  by1; \
done:

#define APPLY(MOVE, OP, r) MOVE (SI)(AX*4), r; OP (DX)(AX*4), r, r; MOVE r, (DI)(AX*4)

// ZIP is the whole of a kernel that takes (out, a, b []float32).
#define ZIP(PACKED, SINGLE) \
	MOVQ out_base+0(FP), DI; \
	MOVQ out_len+8(FP), CX; \
	MOVQ a_base+24(FP), SI; \
	MOVQ b_base+48(FP), DX; \
	EACH(APPLY(VMOVUPS, PACKED, Y0), APPLY(VMOVSS, SINGLE, X0)); \
	VZEROUPPER

// func addAVX2(out, a, b []float32)
TEXT ·addAVX2(SB), NOSPLIT, $0-72
	ZIP(VADDPS, VADDSS)
	RET

// func subtractAVX2(out, a, b []float32)
TEXT ·subtractAVX2(SB), NOSPLIT, $0-72
	ZIP(VSUBPS, VSUBSS)
	RET

// func multiplyAVX2(out, a, b []float32)
TEXT ·multiplyAVX2(SB), NOSPLIT, $0-72
	ZIP(VMULPS, VMULSS)
	RET

// func minimumAVX2(out, a, b []float32)
TEXT ·minimumAVX2(SB), NOSPLIT, $0-72
	ZIP(VMINPS, VMINSS)
	RET

// func maximumAVX2(out, a, b []float32)
TEXT ·maximumAVX2(SB), NOSPLIT, $0-72
	ZIP(VMAXPS, VMAXSS)
	RET

#define STRETCH8 VMULPS (DI)(AX*4), Y1, Y0; VMOVUPS Y0, (DI)(AX*4)
#define STRETCH1 VMULSS (DI)(AX*4), X1, X0; VMOVSS X0, (DI)(AX*4)

// func stretchAVX2(v []float32, factor float32)
TEXT ·stretchAVX2(SB), NOSPLIT, $0-28
	MOVQ         v_base+0(FP), DI
	MOVQ         v_len+8(FP), CX
	VBROADCASTSS factor+24(FP), Y1
	EACH(STRETCH8, STRETCH1)
	VZEROUPPER
	RET

#define EXPAND(MOVE, FMA, a, b) VCVTDQ2PS a, a; MOVE (BX)(AX*4), b; FMA (DX)(AX*4), a, b; MOVE b, (DI)(AX*4)
#define EXPAND8 VPMOVZXBD (SI)(AX*1), Y0; EXPAND(VMOVUPS, VFMADD231PS, Y0, Y1)
#define EXPAND1 MOVBLZX (SI)(AX*1), R8; VMOVD R8, X0; EXPAND(VMOVSS, VFMADD231SS, X0, X1)

// func expandAVX2(out []float32, codes []byte, origin, step []float32)
TEXT ·expandAVX2(SB), NOSPLIT, $0-96
	MOVQ out_base+0(FP), DI
	MOVQ out_len+8(FP), CX
	MOVQ codes_base+24(FP), SI
	MOVQ origin_base+48(FP), BX
	MOVQ step_base+72(FP), DX
	EACH(EXPAND8, EXPAND1)
	VZEROUPPER
	RET

#define WIDEN(MOVE, FMA, r, scale) VCVTDQ2PS r, r; FMA (BX)(AX*4), scale, r; MOVE r, (DI)(AX*4)
#define WIDEN8 VPMOVZXWD (SI)(AX*2), Y0; WIDEN(VMOVUPS, VFMADD213PS, Y0, Y1)
#define WIDEN1 MOVWLZX (SI)(AX*2), R8; VMOVD R8, X0; WIDEN(VMOVSS, VFMADD213SS, X0, X1)

// func widenAVX2(out, own []float32, sums []uint16, scale float32)
TEXT ·widenAVX2(SB), NOSPLIT, $0-76
	MOVQ         out_base+0(FP), DI
	MOVQ         out_len+8(FP), CX
	MOVQ         own_base+24(FP), BX
	MOVQ         sums_base+48(FP), SI
	VBROADCASTSS scale+72(FP), Y1
	EACH(WIDEN8, WIDEN1)
	VZEROUPPER
	RET

#define NARROW8 \
	VMOVUPS (SI)(AX*4), Y1; VSUBPS Y4, Y1, Y1; VMULPS Y5, Y1, Y1; VCVTPS2DQ Y1, Y1; \
	VPADDD Y1, Y0, Y0; \
	VPSHUFB Y6, Y1, Y1; VEXTRACTI128 $1, Y1, X2; VPUNPCKLDQ X2, X1, X1; VMOVQ X1, (DI)(AX*1)

#define NARROW1 \
	VMOVSS (SI)(AX*4), X1; VSUBSS X4, X1, X1; VMULSS X5, X1, X1; VCVTSS2SI X1, BX; \
	ADDL BX, DX; MOVB BX, (DI)(AX*1)

// func narrowAVX2(out []byte, values []float32, low, scale float32) (sum int32)
TEXT ·narrowAVX2(SB), NOSPLIT, $0-60
	MOVQ         out_base+0(FP), DI
	MOVQ         values_base+24(FP), SI
	MOVQ         values_len+32(FP), CX
	VBROADCASTSS low+48(FP), Y4
	VBROADCASTSS scale+52(FP), Y5
	SPREAD(0x0c080400, X6, Y6)      // picks the low byte of each number
	VPXOR        Y0, Y0, Y0
	XORL         DX, DX
	EACH(NARROW8, NARROW1)
	FOLD(VPADDD, Y0, X0)
	VMOVD        X0, AX
	ADDL         DX, AX
	MOVL         AX, sum+56(FP)
	VZEROUPPER
	RET

// PAIRS sums a function of the CX values at SI and DI into Y0 to Y3: 32 at a time, then 8, then 1.
// STEP adds the function of Y4 and Y5 to a sum. A single value has zeros in its other lanes.
#define PAIRS(STEP) \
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
total:

// TOTAL adds all lanes of Y0 to Y3 into X0.
#define TOTAL \
	VADDPS Y1, Y0, Y0; VADDPS Y3, Y2, Y2; VADDPS Y2, Y0, Y0; \
	VEXTRACTF128 $1, Y0, X1; VADDPS X1, X0, X0; \
	VHADDPS X0, X0, X0; VHADDPS X0, X0, X0; \
	VZEROUPPER

// func dotAVX2(a, b []float32) (sum float32)
TEXT ·dotAVX2(SB), NOSPLIT, $0-52
	MOVQ a_base+0(FP), SI
	MOVQ a_len+8(FP), CX
	MOVQ b_base+24(FP), DI
	PAIRS(PRODUCT)
	TOTAL
	MOVSS X0, sum+48(FP)
	RET

// func squareAVX2(a, b []float32) (sum float32)
TEXT ·squareAVX2(SB), NOSPLIT, $0-52
	MOVQ a_base+0(FP), SI
	MOVQ a_len+8(FP), CX
	MOVQ b_base+24(FP), DI
	PAIRS(SQUARE)
	TOTAL
	MOVSS X0, sum+48(FP)
	RET

#define MAGNITUDE(most) VPAND Y6, Y4, Y4; VPMAXUD Y4, most, most

// func magnitudeAVX2(values []float32) float32
TEXT ·magnitudeAVX2(SB), NOSPLIT, $0-28
	MOVQ    values_base+0(FP), SI
	MOVQ    values_len+8(FP), CX
	MOVQ    SI, DI
	SPREAD(0x7fffffff, X6, Y6)
	PAIRS(MAGNITUDE)
	VPMAXUD Y1, Y0, Y0
	VPMAXUD Y3, Y2, Y2
	VPMAXUD Y2, Y0, Y0
	FOLD(VPMAXUD, Y0, X0)
	VZEROUPPER
	MOVSS   X0, ret+24(FP)
	RET

// func prefetchSSE(data []byte)
TEXT ·prefetchSSE(SB), NOSPLIT, $0-24
	MOVQ data_base+0(FP), SI
	MOVQ data_len+8(FP), CX
	ADDQ SI, CX
	ANDQ $-64, SI

line:
	PREFETCHT0 (SI)
	ADDQ       $64, SI
	CMPQ       SI, CX
	JB         line
	RET
