//go:build !purego

// Twins of the scoring kernels in scores.go, which says what they do.

#include "textflag.h"

// SCORE puts in X0 the score of the document in DX at the rank in BX. R8 holds the norms,
// R9 the scale, R10 the extras, R11 the frequencies and X7 the weight. Gathers
// would cost more than these loads.
#define SCORE \
	MOVBLZX (R8)(DX*1), DX     \
	MOVBLZX (R10)(BX*1), BX    \
	VMOVSS  (R11)(BX*4), X0    \
	VADDSS  (R9)(DX*4), X0, X1 \
	VDIVSS  X1, X0, X0         \
	VMULSS  X7, X0, X0

// FETCH puts in one lane of X0 the frequency, and of X1 the scale, of a document from number AX on.
#define FETCH(lane) \
	MOVWLZX   (2*lane)(SI)(AX*2), DX              \
	MOVWLZX   (4*lane)(DI)(AX*4), BX              \
	MOVBLZX   (R8)(DX*1), DX                      \
	MOVBLZX   (R10)(BX*1), BX                     \
	VINSERTPS $(16*lane), (R11)(BX*4), X0, X0 \
	VINSERTPS $(16*lane), (R9)(DX*4), X1, X1

// Division is the slow step, so four documents share one.
TEXT ·scoreAVX2(SB), NOSPLIT, $0-112
	VBROADCASTSS s_Weight+0(FP), X7
	MOVQ         s_Scale+8(FP), R9
	MOVQ         s_Norms_base+16(FP), R8
	MOVQ         docs_base+40(FP), SI
	MOVQ         docs_len+48(FP), CX
	MOVQ         values_base+64(FP), DI
	MOVQ         extras_base+88(FP), R10
	LEAQ         ·frequencies(SB), R11
	LEAQ         -3(CX), R12
	XORL         AX, AX
	JMP          moreFours

four:
	VXORPS  X0, X0, X0
	VXORPS  X1, X1, X1
	FETCH(0)
	FETCH(1)
	FETCH(2)
	FETCH(3)
	VADDPS  X0, X1, X1
	VDIVPS  X1, X0, X0
	VMULPS  X7, X0, X0
	VMOVUPS X0, (DI)(AX*4)
	ADDQ    $4, AX

moreFours:
	CMPQ AX, R12
	JLT  four
	JMP  moreOnes

one:
	MOVWLZX (SI)(AX*2), DX
	MOVWLZX (DI)(AX*4), BX
	SCORE
	VMOVSS  X0, (DI)(AX*4)
	INCQ    AX

moreOnes:
	CMPQ AX, CX
	JB   one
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

TEXT ·atLeastAVX512(SB), NOSPLIT, $0-40
	MOVQ         docs+0(FP), SI
	MOVQ         values+8(FP), DI
	MOVQ         n+16(FP), CX
	MOVL         least+24(FP), AX
	VPBROADCASTD AX, Z7
	XORL         R9, R9           // kept
	XORL         R10, R10         // seen
	MOVL         $16, R11
	JMP          more

next:
	VMOVDQU32   (DI)(R10*4), Z0
	VMOVDQU     (SI)(R10*2), Y1
	VPCMPUD     $5, Z7, Z0, K1   // not less
	KMOVW       K1, AX
	CMPQ        CX, R11
	CMOVQLT     CX, R11
	BZHIL       R11, AX, AX
	POPCNTL     AX, AX
	VPCOMPRESSD Z0, K1, Z0
	VPCOMPRESSW Y1, K1, Y1
	VMOVDQU32   Z0, (DI)(R9*4)
	VMOVDQU     Y1, (SI)(R9*2)
	ADDQ        AX, R9
	ADDQ        $16, R10
	SUBQ        $16, CX

more:
	TESTQ CX, CX
	JGT   next
	MOVQ  R9, kept+32(FP)
	VZEROUPPER
	RET

TEXT ·firstAtLeastAVX2(SB), NOSPLIT, $0-40
	MOVQ         values_base+0(FP), SI
	MOVQ         values_len+8(FP), CX
	VBROADCASTSS weight+24(FP), Y1
	VBROADCASTSS least+28(FP), Y2
	MOVQ         $-8, DX

next:
	ADDQ      $8, DX
	CMPQ      DX, CX
	JAE       done
	VMULPS    (SI)(DX*4), Y1, Y0
	VCMPPS    $13, Y2, Y0, Y0    // greater or equal
	VMOVMSKPS Y0, AX
	TZCNTL    AX, AX
	JCS       next
	ADDQ      AX, DX

done:
	MOVQ DX, at+32(FP)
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
