//go:build !purego

// Twins of the scoring kernels in scores.go, which says what they do.

#include "textflag.h"

// SCORE puts in X0 the score of the document in DX at the rank in BX. R8 holds the norms,
// R9 the scale, R10 the extras, R11 the frequencies and X7 the weight. Each lane would
// need three gathers, which cost more than scoring one at a time.
#define SCORE \
	MOVBLZX (R8)(DX*1), DX     \
	MOVBLZX (R10)(BX*1), BX    \
	VMOVSS  (R11)(BX*4), X0    \
	VADDSS  (R9)(DX*4), X0, X1 \
	VDIVSS  X1, X0, X0         \
	VMULSS  X7, X0, X0

TEXT ·scoreAVX2(SB), NOSPLIT, $0-112
	VMOVSS s_Weight+0(FP), X7
	MOVQ   s_Scale+8(FP), R9
	MOVQ   s_Norms_base+16(FP), R8
	MOVQ   docs_base+40(FP), SI
	MOVQ   docs_len+48(FP), CX
	MOVQ   values_base+64(FP), DI
	MOVQ   extras_base+88(FP), R10
	LEAQ   ·frequencies(SB), R11
	XORL   AX, AX
	JMP    more

next:
	MOVWLZX (SI)(AX*2), DX
	MOVWLZX (DI)(AX*4), BX
	SCORE
	VMOVSS  X0, (DI)(AX*4)
	INCQ    AX

more:
	CMPQ AX, CX
	JB   next
	RET

TEXT ·addScoresAVX2(SB), NOSPLIT, $0-136
	VMOVSS s_Weight+0(FP), X7
	MOVQ   s_Scale+8(FP), R9
	MOVQ   s_Norms_base+16(FP), R8
	MOVQ   docs_base+40(FP), R12
	MOVQ   scores_base+64(FP), DI
	MOVQ   extras_base+88(FP), R10
	MOVQ   hits_base+112(FP), SI
	MOVQ   hits_len+120(FP), CX
	LEAQ   ·frequencies(SB), R11
	LEAQ   (SI)(CX*4), CX
	JMP    more

next:
	MOVL    (SI), AX
	MOVWLZX AX, BX
	SHRL    $16, AX
	MOVWLZX (R12)(AX*2), DX
	SCORE
	VADDSS  (DI)(AX*4), X0, X0
	VMOVSS  X0, (DI)(AX*4)
	ADDQ    $4, SI

more:
	CMPQ SI, CX
	JB   next
	RET

// Eight at a time: the places of the comparison's ones say which lanes to keep.
TEXT ·atLeastAVX2(SB), NOSPLIT, $0-40
	MOVQ         docs+0(FP), SI
	MOVQ         values+8(FP), DI
	MOVQ         n+16(FP), CX
	MOVL         least+24(FP), AX
	DECL         AX
	VMOVD        AX, X7
	VPBROADCASTD X7, Y7
	MOVL         $0x0202, AX
	VMOVD        AX, X6
	VPBROADCASTW X6, X6
	MOVL         $0x0100, AX
	VMOVD        AX, X5
	VPBROADCASTW X5, X5
	LEAQ         ·onePlaces(SB), R8
	XORL         R9, R9            // kept
	XORL         R10, R10          // seen
	MOVL         $8, R11
	JMP          more

next:
	VMOVDQU   (DI)(R10*4), Y0
	VMOVDQU   (SI)(R10*2), X1
	VPCMPGTD  Y7, Y0, Y2
	VMOVMSKPS Y2, AX
	CMPQ      CX, R11
	CMOVQLT   CX, R11
	BZHIL     R11, AX, AX
	POPCNTL   AX, BX
	ADDL      AX, AX
	VMOVDQU   (R8)(AX*8), X2
	VPMOVZXWD X2, Y3
	VPERMD    Y0, Y3, Y0
	VPMULLW   X6, X2, X2
	VPADDW    X5, X2, X2
	VPSHUFB   X2, X1, X1
	VMOVDQU   Y0, (DI)(R9*4)
	VMOVDQU   X1, (SI)(R9*2)
	ADDQ      BX, R9
	ADDQ      $8, R10
	SUBQ      $8, CX

more:
	TESTQ CX, CX
	JGT   next
	MOVQ  R9, kept+32(FP)
	VZEROUPPER
	RET

TEXT ·countUpAVX2(SB), NOSPLIT, $0-28
	MOVQ         values_base+0(FP), DI
	MOVQ         values_len+8(FP), CX
	MOVL         first+24(FP), AX
	LEAQ         (DI)(CX*4), CX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0
	VPMOVZXWD    ·onePlaces+255*16(SB), Y1 // 0 to 7
	VPADDD       Y1, Y0, Y0
	MOVL         $8, AX
	VMOVD        AX, X1
	VPBROADCASTD X1, Y1

next:
	VMOVDQU Y0, (DI)
	VPADDD  Y1, Y0, Y0
	ADDQ    $32, DI
	CMPQ    DI, CX
	JB      next
	VZEROUPPER
	RET
