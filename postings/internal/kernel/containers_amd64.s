//go:build !purego

// Twins of the container kernels in containers.go, which says what they do.

#include "textflag.h"

// A byte of unary at a time: a table gives the high bytes of its ones.
TEXT ·decodeSplitAVX2(SB), NOSPLIT, $0-88
	MOVQ         unary_base+0(FP), SI
	MOVQ         skip+24(FP), CX
	MOVQ         high+32(FP), AX
	MOVQ         lows_base+40(FP), DX
	MOVQ         out_base+64(FP), DI
	MOVQ         out_len+72(FP), R10
	LEAQ         ·zerosBeforeOne(SB), R8
	SUBL         CX, AX                   // the skipped bits will pass for zeros
	SHLL         $8, AX
	VMOVD        AX, X0
	VPBROADCASTW X0, X0
	MOVBLZX      (SI), AX
	SHRL         CX, AX
	SHLL         CX, AX
	XORL         R9, R9

next:
	POPCNTL   AX, BX
	SHLL      $5, AX
	VPMOVZXBW (DX)(R9*1), X2
	VPADDW    (R8)(AX*1), X0, X1
	VPADDW    16(R8)(AX*1), X0, X0
	VPOR      X2, X1, X1
	VMOVDQU   X1, (DI)(R9*2)
	ADDQ      BX, R9
	INCQ      SI
	MOVBLZX   (SI), AX
	CMPQ      R9, R10
	JB        next
	RET

// 32 bits of unary at a time: a one's place, less its index, is how many zeros lie below it.
TEXT ·decodeSplitAVX512(SB), NOSPLIT, $0-88
	MOVQ   unary_base+0(FP), SI
	MOVQ   skip+24(FP), CX
	MOVQ   high+32(FP), R11
	MOVQ   lows_base+40(FP), DX
	MOVQ   out_base+64(FP), DI
	MOVQ   out_len+72(FP), R10
	VPSLLW $8, ·lanes(SB), Z3
	SUBL   CX, R11              // the skipped bits will pass for zeros
	MOVL   (SI), AX
	SHRL   CX, AX
	SHLL   CX, AX
	XORL   R9, R9

next:
	KMOVD         AX, K1
	POPCNTL       AX, BX
	VPBROADCASTW  R11, Z0
	VPSLLW        $8, Z0, Z0
	VPMOVZXBW     (DX)(R9*1), Z2
	VMOVDQA64     Z3, Z1
	VPCOMPRESSW   Z3, K1, Z1
	VPSUBW        Z3, Z0, Z0
	VPADDW        Z2, Z0, Z0
	VPADDW        Z1, Z0, Z0
	VMOVDQU16     Z0, (DI)(R9*2)
	ADDQ          BX, R9
	SUBL          BX, R11
	ADDL          $32, R11
	ADDQ          $4, SI
	MOVL          (SI), AX
	CMPQ          R9, R10
	JB            next
	VZEROUPPER
	RET

// DECODE_HALF writes the documents of the ones in the low half of DX, and drops that half.
// Z0 holds the documents of its 32 bits. Packing into a copy of them avoids the zeroing
// form, which on some CPUs waits for the register's last value.
#define DECODE_HALF \
	KMOVD       DX, K1     \
	POPCNTL     DX, BX     \
	SHRQ        $32, DX    \
	VMOVDQA64   Z0, Z1     \
	VPCOMPRESSW Z0, K1, Z1 \
	VPADDW      Z2, Z0, Z0 \
	VMOVDQU16   Z1, (DI)   \
	LEAQ        (DI)(BX*2), DI

TEXT ·decodeBitmapAVX512(SB), NOSPLIT, $0-48
	MOVQ         words+0(FP), SI
	MOVQ         at+8(FP), AX
	MOVQ         first+16(FP), DX
	MOVQ         out_base+24(FP), DI
	MOVQ         out_len+32(FP), CX
	LEAQ         (DI)(CX*2), CX
	LEAQ         (SI)(AX*8), SI
	SHLL         $6, AX
	VPBROADCASTW AX, Z0
	VPADDW       ·lanes(SB), Z0, Z0
	MOVL         $32, AX
	VPBROADCASTW AX, Z2
	JMP          word

next:
	ADDQ $8, SI
	MOVQ (SI), DX

word:
	DECODE_HALF
	DECODE_HALF
	CMPQ DI, CX
	JB   next
	VZEROUPPER
	RET

// DECODE_BYTE writes the places of the ones in the low byte of DX, and drops that byte.
#define DECODE_BYTE \
	MOVBLZX DL, AX             \
	SHRQ    $8, DX             \
	POPCNTL AX, BX             \
	ADDL    AX, AX             \
	VPADDW  (R8)(AX*8), X0, X1 \
	VPADDW  X2, X0, X0         \
	VMOVDQU X1, (DI)           \
	LEAQ    (DI)(BX*2), DI

TEXT ·decodeBitmapAVX2(SB), NOSPLIT, $0-48
	MOVQ         words+0(FP), SI
	MOVQ         at+8(FP), R9
	MOVQ         first+16(FP), DX
	MOVQ         out_base+24(FP), DI
	MOVQ         out_len+32(FP), CX
	LEAQ         (DI)(CX*2), CX
	LEAQ         ·onePlaces(SB), R8
	MOVL         $8, AX
	VMOVD        AX, X2
	VPBROADCASTW X2, X2
	JMP          word

next:
	INCQ R9
	MOVQ (SI)(R9*8), DX

word:
	TESTQ        DX, DX
	JEQ          next
	MOVL         R9, AX
	SHLL         $6, AX
	VMOVD        AX, X0
	VPBROADCASTW X0, X0
	DECODE_BYTE
	DECODE_BYTE
	DECODE_BYTE
	DECODE_BYTE
	DECODE_BYTE
	DECODE_BYTE
	DECODE_BYTE
	DECODE_BYTE
	CMPQ         DI, CX
	JB           next
	RET

// In the probes SI walks the documents up to CX, R10 is the document's index in the
// high half of a hit, and R9 counts the hits at DI. A hit is always written, and the
// carry flag decides whether it stays.

TEXT ·probeShortArrayAVX2(SB), NOSPLIT, $0-80
	MOVQ    values_base+0(FP), AX
	MOVQ    values_len+8(FP), DX
	MOVQ    docs_base+24(FP), SI
	MOVQ    docs_len+32(FP), CX
	MOVQ    hits_base+48(FP), DI
	LEAQ    (SI)(CX*2), CX
	XORL    R9, R9
	XORL    R10, R10
	VMOVDQU (AX), Y0
	VMOVDQU 32(AX), Y1

	// Packing works within 128-bit halves, so deal the values out to suit it.
	VPERM2I128 $0x20, Y1, Y0, Y2
	VPERM2I128 $0x31, Y1, Y0, Y3
	JMP        more

next:
	VPBROADCASTW (SI), Y0
	VPCMPEQW     Y0, Y2, Y1
	VPCMPEQW     Y0, Y3, Y0
	VPACKSSWB    Y0, Y1, Y0
	VPMOVMSKB    Y0, AX
	TZCNTL       AX, AX
	LEAL         (R10)(AX*1), BX
	MOVL         BX, (DI)(R9*4)
	CMPL         AX, DX
	ADCQ         $0, R9
	ADDL         $0x10000, R10
	ADDQ         $2, SI

more:
	CMPQ SI, CX
	JB   next
	MOVQ R9, found+72(FP)
	VZEROUPPER
	RET

// One comparison covers 32 low bytes from the start of the document's bucket.
TEXT ·probeSplitAVX2(SB), NOSPLIT, $0-88
	MOVQ lows_base+0(FP), R8
	MOVQ starts+24(FP), R11
	MOVQ docs_base+32(FP), SI
	MOVQ docs_len+40(FP), CX
	MOVQ hits_base+56(FP), DI
	LEAQ (SI)(CX*2), CX
	XORL R9, R9
	XORL R10, R10
	JMP  more

next:
	MOVBLZX      1(SI), AX
	MOVWLZX      (R11)(AX*2), BX
	MOVWLZX      2(R11)(AX*2), DX
	VPBROADCASTB (SI), Y0

compare:
	VPCMPEQB  (R8)(BX*1), Y0, Y1
	VPMOVMSKB Y1, AX
	LEAL      32(BX), R12
	CMPL      R12, DX
	JB        longBucket

settle:
	TZCNTL AX, AX
	ADDL   AX, BX
	LEAL   (R10)(BX*1), AX
	MOVL   AX, (DI)(R9*4)
	CMPL   BX, DX
	ADCQ   $0, R9
	ADDL   $0x10000, R10
	ADDQ   $2, SI

more:
	CMPQ SI, CX
	JB   next
	MOVQ R9, found+80(FP)
	VZEROUPPER
	RET

longBucket:
	TESTL AX, AX
	JNE   settle
	MOVL  R12, BX
	JMP   compare

TEXT ·probeBitmapAVX2(SB), NOSPLIT, $0-64
	MOVQ words+0(FP), R8
	MOVQ docs_base+8(FP), SI
	MOVQ docs_len+16(FP), CX
	MOVQ hits_base+32(FP), DI
	LEAQ (SI)(CX*2), CX
	XORL R9, R9
	XORL R10, R10
	JMP  more

next:
	MOVWLZX (SI), AX
	LEAL    (R10)(AX*1), BX
	MOVL    BX, (DI)(R9*4)
	MOVL    AX, DX
	SHRL    $6, DX
	MOVQ    (R8)(DX*8), DX
	BTQ     AX, DX
	ADCQ    $0, R9
	ADDL    $0x10000, R10
	ADDQ    $2, SI

more:
	CMPQ SI, CX
	JB   next
	MOVQ R9, found+56(FP)
	RET

TEXT ·rankBitmapAVX2(SB), NOSPLIT, $0-40
	MOVQ words+0(FP), R8
	MOVQ ranks+8(FP), R11
	MOVQ hits_base+16(FP), DI
	MOVQ hits_len+24(FP), CX
	LEAQ (DI)(CX*4), CX
	JMP  more

next:
	MOVL    (DI), R9
	MOVWLZX R9, AX
	XORL    AX, R9
	MOVL    AX, DX
	SHRL    $6, DX
	ANDL    $63, AX
	MOVWLZX (R11)(DX*2), BX
	BZHIQ   AX, (R8)(DX*8), AX
	POPCNTQ AX, AX
	ADDL    BX, R9
	ADDL    AX, R9
	MOVL    R9, (DI)
	ADDQ    $4, DI

more:
	CMPQ DI, CX
	JB   next
	RET
