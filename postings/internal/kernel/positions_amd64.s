//go:build !purego

// Twins of the position kernels in positions.go, which says what they do.

#include "go_asm.h"
#include "textflag.h"

TEXT ·locateAVX2(SB), NOSPLIT, $0-144
	MOVQ  data_base+0(FP), R8
	MOVQ  data_len+8(FP), R9
	MOVQ  groups_base+24(FP), R10
	MOVQ  extras_base+48(FP), R11
	MOVQ  hits_base+80(FP), SI
	MOVQ  places_base+104(FP), DI
	SHLQ  $3, R9                  // the end, in bits
	XORL  R12, R12                // places
	XORL  R13, R13                // gaps
	VPXOR X1, X1, X1
	JMP   more

next:
	MOVWLZX (SI)(R12*4), AX
	ADDQ    shift+72(FP), AX
	MOVQ    AX, BX
	SHRQ    $3, BX
	CMPQ    BX, groups_len+32(FP)
	JAE     done
	MOVBLZX (R11)(AX*1), R14      // the posting's gaps
	ANDL    $7, AX
	LEAL    (AX*8), CX
	BZHIQ   CX, (R11)(BX*8), CX
	VMOVQ   CX, X0
	VPSADBW X1, X0, X0
	VMOVD   X0, CX                // those of the group before it

	MOVBLZX Group_FirstWidth(R10)(BX*8), R15
	MOVBLZX Group_GapWidth(R10)(BX*8), DX
	MOVL    R14, Place_Left(DI)
	MOVL    DX, Place_Width(DI)
	IMULL   R15, AX
	IMULL   DX, CX
	IMULL   R14, DX
	ADDL    CX, AX
	MOVL    Group_Bit(R10)(BX*8), CX
	ADDQ    CX, AX                           // the bit of the first position
	LEAQ    (AX)(R15*1), CX
	MOVL    CX, Place_Bit(DI)
	ADDQ    DX, CX
	CMPQ    CX, R9
	JA      done

	MOVL    AX, CX
	SHRL    $3, CX
	ANDL    $7, AX
	SHRXQ   AX, (R8)(CX*1), AX
	BZHIL   R15, AX, AX
	MOVWLZX Group_Base(R10)(BX*8), CX
	ADDL    CX, AX
	MOVL    AX, Place_Position(DI)
	ADDQ    R14, R13
	ADDQ    $Place__size, DI
	INCQ    R12

more:
	CMPQ R12, hits_len+88(FP)
	JB   next

done:
	ADDQ R12, R13
	MOVQ R12, n+128(FP)
	MOVQ R13, positions+136(FP)
	RET

// NEXT_EIGHT puts in Y1 the 8 positions that follow the one in every lane of Y2.
// Their gaps, of R11 bits, start at bit R12 of the data at R8; Y7 holds the step and
// R13 the unpackers. Lanes past the posting's end are junk. It overwrites AX and Y3.
#define NEXT_EIGHT \
	MOVL           R12, AX            \
	SHRL           $3, AX             \
	VBROADCASTI128 (R8)(AX*1), Y1     \
	MOVL           R12, AX            \
	ANDL           $7, AX             \
	LEAL           (AX)(R11*8), AX    \
	SHLL           $7, AX             \
	VPSHUFB        (R13)(AX*1), Y1, Y1   \
	VPSRLVD        32(R13)(AX*1), Y1, Y1 \
	VPAND          64(R13)(AX*1), Y1, Y1 \
	VPADDD         Y7, Y1, Y1         \
	VPSLLDQ        $4, Y1, Y3         \
	VPADDD         Y3, Y1, Y1         \
	VPSLLDQ        $8, Y1, Y3         \
	VPADDD         Y3, Y1, Y1         \
	VPSHUFD        $0xff, Y1, Y3      \
	VPERM2I128     $0x08, Y3, Y3, Y3  \
	VPADDD         Y2, Y1, Y1         \
	VPADDD         Y3, Y1, Y1

// LAST_LANE copies the last lane of Y1 to every lane of Y2.
#define LAST_LANE \
	VPSHUFD $0xff, Y1, Y2 \
	VPERMQ  $0xff, Y2, Y2

TEXT ·expandAVX2(SB), NOSPLIT, $0-88
	MOVQ         data_base+0(FP), R8
	MOVQ         places_base+24(FP), SI
	MOVQ         places_len+32(FP), CX
	MOVQ         first+48(FP), R9
	MOVL         step+56(FP), AX
	MOVQ         out_base+64(FP), DI
	LEAQ         ·unpackers(SB), R13
	VMOVD        AX, X7
	VPBROADCASTD X7, Y7
	SHLQ         $32, R9
	VMOVQ        R9, X6
	VPBROADCASTQ X6, Y6                 // the owner, in the high half of a spot
	VPCMPEQD     Y5, Y5, Y5
	VPSLLQ       $32, Y5, Y5            // minus one owner
	SHLQ         $4, CX
	ADDQ         SI, CX
	JMP          more

next:
	VPBROADCASTD Place_Position(SI), Y2
	MOVL         Place_Left(SI), DX
	MOVL         Place_Bit(SI), R12
	MOVL         Place_Width(SI), R11
	VPBLENDD     $1, X2, X6, X0
	VMOVQ        X0, (DI)
	LEAQ         8(DI), BX
	LEAQ         (BX)(DX*8), DI

eight:
	NEXT_EIGHT
	VPMOVZXDQ    X1, Y0
	VEXTRACTI128 $1, Y1, X3
	VPMOVZXDQ    X3, Y3
	VPOR         Y6, Y0, Y0
	VPOR         Y6, Y3, Y3
	VMOVDQU      Y0, (BX)
	VMOVDQU      Y3, 32(BX)
	ADDQ         $64, BX
	CMPQ         BX, DI
	JB           onward
	VPSUBD       Y5, Y6, Y6
	ADDQ         $Place__size, SI

more:
	CMPQ SI, CX
	JB   next
	VZEROUPPER
	RET

onward:
	LAST_LANE
	LEAL (R12)(R11*8), R12
	JMP  eight

// IN_REACH sets each lane of Y3 whose position is from Y0 to Y0 + Y5.
#define IN_REACH(positions) \
	VPSUBD   Y0, positions, Y3 \
	VPMINUD  Y5, Y3, Y4        \
	VPCMPEQD Y4, Y3, Y3

TEXT ·matchAVX2(SB), NOSPLIT, $0-120
	MOVQ         data_base+0(FP), R8
	MOVQ         spots_base+48(FP), SI
	MOVQ         spots_len+56(FP), CX
	MOVQ         out_base+72(FP), DI
	MOVL         reach+104(FP), AX
	VMOVD        AX, X5
	VPBROADCASTD X5, Y5
	MOVL         step+108(FP), AX
	LEAQ         ·unpackers(SB), R13
	VMOVD        AX, X7
	VPBROADCASTD X7, Y7
	MOVQ         shift+96(FP), AX
	VMOVD        AX, X6
	VPBROADCASTD X6, Y6
	LEAQ         (SI)(CX*8), CX
	JMP          more

next:
	VPBROADCASTD (SI), Y0
	VPADDD       Y6, Y0, Y0             // the least position wanted
	MOVQ         (SI), R10
	MOVQ         R10, (DI)
	MOVQ         R10, BX
	SHRQ         $32, BX
	SHLQ         $4, BX
	ADDQ         places_base+24(FP), BX
	VPBROADCASTD Place_Position(BX), Y2
	MOVL         Place_Left(BX), DX
	MOVL         Place_Bit(BX), R12
	MOVL         Place_Width(BX), R11
	IN_REACH(Y2)
	VMOVD        X3, R9

eight:
	NEXT_EIGHT
	IN_REACH(Y1)
	VMOVMSKPS Y3, AX
	CMPL      DX, $8
	JA        longPosting
	BZHIL     DX, AX, AX

settle:
	ORL     AX, R9
	LEAQ    8(DI), AX
	CMOVQNE AX, DI
	ADDQ    $8, SI

more:
	CMPQ SI, CX
	JB   next
	SUBQ out_base+72(FP), DI
	SHRQ $3, DI
	MOVQ DI, kept+112(FP)
	VZEROUPPER
	RET

	// If all 8 lie before the positions wanted, the place moves past them for good.
longPosting:
	LAST_LANE
	VMOVD X2, R14
	MOVL  R10, R15
	ADDQ  shift+96(FP), R15
	CMPQ  R14, R15
	JGE   settle
	SUBL  $8, DX
	LEAL  (R12)(R11*8), R12
	MOVL  R14, Place_Position(BX)
	MOVL  DX, Place_Left(BX)
	MOVL  R12, Place_Bit(BX)
	JMP   eight
