//go:build !purego

#include "textflag.h"

// FOLD leaves OP of all of y's lanes in the first lane of x, its low half.
#define FOLD(OP, y, x) \
	VEXTRACTF128 $1, y, X2; OP X2, x, x; \
	VPERMILPS $0x4e, x, X2; OP X2, x, x; \
	VPERMILPS $0xb1, x, X2; OP X2, x, x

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

// func firstAtMostAVX2(values []float32, limit float32) int
TEXT ·firstAtMostAVX2(SB), NOSPLIT, $0-40
	MOVQ         values_base+0(FP), SI
	MOVQ         values_len+8(FP), CX
	VBROADCASTSS limit+24(FP), Y0
	MOVQ         $-1, DX
	MOVQ         $-8, AX

loop:
	ADDQ      $8, AX
	CMPQ      AX, CX
	JGE       done
	VCMPPS    $0x1d, (SI)(AX*4), Y0, Y1 // limit >= value
	VMOVMSKPS Y1, BX
	TESTL     BX, BX
	JZ        loop
	BSFL      BX, DX
	ADDQ      AX, DX

done:
	VZEROUPPER
	MOVQ DX, ret+32(FP)
	RET

#define SCALE(at, y) VMOVUPS at(SI), y; VSUBPS Y0, y, y; VMULPS Y1, y, y; VCVTTPS2DQ y, y

// func narrowAVX2(values *[codewords]float32, low, scale float32, out *[codewords]byte)
TEXT ·narrowAVX2(SB), NOSPLIT, $0-24
	MOVQ         values+0(FP), SI
	VBROADCASTSS low+8(FP), Y0
	VBROADCASTSS scale+12(FP), Y1
	MOVQ         out+16(FP), DI
	MOVQ         $0x0703060205010400, AX // undoes the packs' interleaving of halves
	VMOVQ        AX, X6
	VPMOVZXBD    X6, Y6
	MOVQ         $8, CX

loop:
	SCALE(0, Y2)
	SCALE(32, Y3)
	SCALE(64, Y4)
	SCALE(96, Y5)
	VPACKSSDW Y3, Y2, Y2
	VPACKSSDW Y5, Y4, Y4
	VPACKUSWB Y4, Y2, Y2
	VPERMD    Y2, Y6, Y2
	VMOVDQU   Y2, (DI)
	ADDQ      $128, SI
	ADDQ      $32, DI
	DECQ      CX
	JNZ       loop
	VZEROUPPER
	RET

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
