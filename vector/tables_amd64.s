//go:build !purego

#include "textflag.h"

// SIXTEEN looks the codes in Y0 up in the nth 16 entries of a table. Adding 0x70 sets the high
// bit, which makes a shuffle yield zero, of every code that is not among them.
#define SIXTEEN(n) \
	VBROADCASTI128 (16*n)(BX), Y2; \
	VPADDUSB Y14, Y0, Y3; VPSHUFB Y3, Y2, Y2; VPOR Y2, Y1, Y1; \
	VPSUBB Y13, Y0, Y0

#define SIXTY_FOUR(n) SIXTEEN(n); SIXTEEN((n+1)); SIXTEEN((n+2)); SIXTEEN((n+3))

// func lookUpAVX2(tables [][codewords]byte, codes []byte, rows int, sums []uint16)
TEXT ·lookUpAVX2(SB), NOSPLIT, $0-80
	MOVQ         tables_base+0(FP), BX
	MOVQ         tables_len+8(FP), DX
	MOVQ         codes_base+24(FP), SI
	MOVQ         rows+48(FP), CX
	MOVQ         sums_base+56(FP), DI
	MOVQ         $0x70, AX
	VMOVQ        AX, X14
	VPBROADCASTB X14, Y14
	MOVQ         $16, AX
	VMOVQ        AX, X13
	VPBROADCASTB X13, Y13

table:
	XORQ AX, AX

rows:
	VMOVDQU      (SI)(AX*1), Y0
	VPXOR        Y1, Y1, Y1
	SIXTY_FOUR(0)
	SIXTY_FOUR(4)
	SIXTY_FOUR(8)
	SIXTY_FOUR(12)
	VEXTRACTI128 $1, Y1, X2
	VPMOVZXBW    X1, Y1
	VPMOVZXBW    X2, Y2
	VPADDW       (DI)(AX*2), Y1, Y1
	VPADDW       32(DI)(AX*2), Y2, Y2
	VMOVDQU      Y1, (DI)(AX*2)
	VMOVDQU      Y2, 32(DI)(AX*2)
	ADDQ         $32, AX
	CMPQ         AX, CX
	JLT          rows
	ADDQ         CX, SI
	ADDQ         $256, BX
	DECQ         DX
	JNZ          table
	VZEROUPPER
	RET

// A whole table fits four registers. Each permutation looks in one half of it, and a code's
// high bit chooses between the two.
//
// func lookUpVBMI(tables [][codewords]byte, codes []byte, rows int, sums []uint16)
TEXT ·lookUpVBMI(SB), NOSPLIT, $0-80
	MOVQ tables_base+0(FP), BX
	MOVQ tables_len+8(FP), DX
	MOVQ codes_base+24(FP), SI
	MOVQ rows+48(FP), CX
	MOVQ sums_base+56(FP), DI

table:
	VMOVDQU64 (BX), Z4
	VMOVDQU64 64(BX), Z5
	VMOVDQU64 128(BX), Z6
	VMOVDQU64 192(BX), Z7
	XORQ      AX, AX

rows:
	PREFETCHT0    1024(SI)(AX*1)
	VMOVDQU64     (SI)(AX*1), Z0
	VMOVDQA64     Z0, Z1
	VPMOVB2M      Z0, K1
	VPERMI2B      Z5, Z4, Z1
	VPERMI2B      Z7, Z6, Z0
	VMOVDQU8      Z0, K1, Z1
	VEXTRACTI64X4 $1, Z1, Y2
	VPMOVZXBW     Y1, Z1
	VPMOVZXBW     Y2, Z2
	VPADDW        (DI)(AX*2), Z1, Z1
	VPADDW        64(DI)(AX*2), Z2, Z2
	VMOVDQU64     Z1, (DI)(AX*2)
	VMOVDQU64     Z2, 64(DI)(AX*2)
	ADDQ          $64, AX
	CMPQ          AX, CX
	JLT           rows
	ADDQ          CX, SI
	ADDQ          $256, BX
	DECQ          DX
	JNZ           table
	VZEROUPPER
	RET
