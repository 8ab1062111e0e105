//go:build !purego

// Twins of the kernels in bitmaps.go, which says what they do.

#include "textflag.h"

// The bitmap kernels count ones by looking up each nibble, and sum them in Y7.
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
