//go:build !purego

#include "textflag.h"

// FILL sets every byte of a register.
#define FILL(value, x, y) \
	MOVL $(value), AX; \
	VMOVD AX, x; \
	VPBROADCASTB x, y

// func markRunsAVX2(runs []uint64, keys []byte, caseLanes uint64)
//
// Bytes compare as signed, so a range is tested by moving its start to -128.
TEXT ·markRunsAVX2(SB), NOSPLIT, $0-56
	MOVQ runs_base+0(FP), DI
	MOVQ runs_len+8(FP), CX
	MOVQ keys_base+24(FP), SI
	SHLQ $1, CX                 // half a block at a time
	JZ   done

	FILL(0x20, X8, Y8)
	FILL(0x80-0x61, X9, Y9)     // 'a'
	FILL(0x80+26, X10, Y10)
	FILL(0x80-0x30, X11, Y11)   // '0'
	FILL(0x80+10, X12, Y12)
	VPBROADCASTQ caseLanes+48(FP), Y13
	VPSRLQ       $2, Y13, Y13   // the bit that lower-cases a letter, or none

next:
	VMOVDQU   (SI), Y0
	VPOR      Y8, Y0, Y1
	VPADDB    Y9, Y1, Y1
	VPCMPGTB  Y1, Y10, Y1       // letters
	VPADDB    Y11, Y0, Y2
	VPCMPGTB  Y2, Y12, Y2       // digits
	VPOR      Y1, Y2, Y2
	VPOR      Y0, Y2, Y2        // the high bit of a byte that is not ASCII is set already
	VPMOVMSKB Y2, AX
	MOVL      AX, (DI)
	VPAND     Y13, Y1, Y1
	VPOR      Y1, Y0, Y0
	VMOVDQU   Y0, (SI)
	ADDQ      $32, SI
	ADDQ      $4, DI
	DECQ      CX
	JNZ       next
	VZEROUPPER

done:
	RET
