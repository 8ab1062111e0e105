//go:build !purego

// Twins of the kernels in bitmaps.go, which says what they do.

#include "textflag.h"

// SET_BIT sets in the bitmap at DI the bit of a document. R8 holds bitAt.
#define SET_BIT(doc) \
	MOVWLZX doc, AX        \
	MOVBLZX AL, BX         \
	SHRL    $3, AX         \
	MOVBLZX (R8)(BX*1), BX \
	ORB     BL, (DI)(AX*1)

TEXT ·setBitsAVX2(SB), NOSPLIT, $0-32
	MOVQ words+0(FP), DI
	MOVQ docs_base+8(FP), SI
	MOVQ docs_len+16(FP), CX
	LEAQ ·bitAt(SB), R8
	LEAQ (SI)(CX*2), R12     // the end
	SHRQ $2, CX
	LEAQ (CX)(CX*2), DX
	LEAQ (SI)(CX*2), R9      // the end of the first quarter
	JMP  moreFours

four:
	SET_BIT((SI))
	SET_BIT((SI)(CX*2))
	SET_BIT((SI)(CX*4))
	SET_BIT((SI)(DX*2))
	ADDQ $2, SI

moreFours:
	CMPQ SI, R9
	JB   four
	LEAQ (SI)(DX*2), SI
	JMP  moreOnes

one:
	SET_BIT((SI))
	ADDQ $2, SI

moreOnes:
	CMPQ SI, R12
	JB   one
	RET

// The AVX2 kernels count ones by looking up each nibble, and sum them in Y7.
#define START_COUNT \
	VBROADCASTI128 ·nibbleOnes(SB), Y4 \
	MOVL           $15, AX             \
	VMOVD          AX, X5              \
	VPBROADCASTB   X5, Y5              \
	VPXOR          Y6, Y6, Y6          \
	VPXOR          Y7, Y7, Y7          \
	XORL           AX, AX

#define STORE_AND_COUNT \
	VMOVDQU Y0, (DI)(AX*1) \
	VPSRLW  $4, Y0, Y1     \
	VPAND   Y5, Y0, Y0     \
	VPAND   Y5, Y1, Y1     \
	VPSHUFB Y0, Y4, Y0     \
	VPSHUFB Y1, Y4, Y1     \
	VPADDB  Y0, Y1, Y0     \
	VPSADBW Y6, Y0, Y0     \
	VPADDQ  Y0, Y7, Y7     \
	ADDQ    $32, AX        \
	CMPQ    AX, $8192

#define FINISH_COUNT \
	VEXTRACTI128 $1, Y7, X0 \
	VPADDQ       X0, X7, X0 \
	VPSRLDQ      $8, X0, X1 \
	VPADDQ       X0, X1, X0 \
	VMOVQ        X0, AX     \
	VZEROUPPER

TEXT ·andBitmapsAVX2(SB), NOSPLIT, $0-40
	MOVQ         a+0(FP), SI
	MOVQ         b+8(FP), DX
	MOVQ         out+16(FP), DI
	VPBROADCASTQ flip+24(FP), Y3
	START_COUNT

next:
	VPXOR (DX)(AX*1), Y3, Y0
	VPAND (SI)(AX*1), Y0, Y0
	STORE_AND_COUNT
	JB    next
	FINISH_COUNT
	MOVQ  AX, n+32(FP)
	RET

TEXT ·orBitmapsAVX2(SB), NOSPLIT, $0-32
	MOVQ a+0(FP), SI
	MOVQ b+8(FP), DX
	MOVQ out+16(FP), DI
	START_COUNT

next:
	VMOVDQU (DX)(AX*1), Y0
	VPOR    (SI)(AX*1), Y0, Y0
	STORE_AND_COUNT
	JB      next
	FINISH_COUNT
	MOVQ    AX, n+24(FP)
	RET

#define STORE_AND_COUNT_WIDE \
	VMOVDQU64 Z0, (DI)(AX*1) \
	VPOPCNTQ  Z0, Z0         \
	VPADDQ    Z0, Z7, Z7     \
	ADDQ      $64, AX        \
	CMPQ      AX, $8192

#define FINISH_COUNT_WIDE \
	VEXTRACTI64X4 $1, Z7, Y0 \
	VPADDQ        Y0, Y7, Y7 \
	FINISH_COUNT

TEXT ·andBitmapsAVX512(SB), NOSPLIT, $0-40
	MOVQ         a+0(FP), SI
	MOVQ         b+8(FP), DX
	MOVQ         out+16(FP), DI
	VPBROADCASTQ flip+24(FP), Z3
	VPXOR        X7, X7, X7
	XORL         AX, AX

next:
	VPXORQ (DX)(AX*1), Z3, Z0
	VPANDQ (SI)(AX*1), Z0, Z0
	STORE_AND_COUNT_WIDE
	JB     next
	FINISH_COUNT_WIDE
	MOVQ   AX, n+32(FP)
	RET

TEXT ·orBitmapsAVX512(SB), NOSPLIT, $0-32
	MOVQ  a+0(FP), SI
	MOVQ  b+8(FP), DX
	MOVQ  out+16(FP), DI
	VPXOR X7, X7, X7
	XORL  AX, AX

next:
	VMOVDQU64 (DX)(AX*1), Z0
	VPORQ     (SI)(AX*1), Z0, Z0
	STORE_AND_COUNT_WIDE
	JB        next
	FINISH_COUNT_WIDE
	MOVQ      AX, n+24(FP)
	RET
