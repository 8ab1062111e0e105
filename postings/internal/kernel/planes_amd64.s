//go:build !purego

// The twin of the kernel in planes.go, which says what it does.

#include "textflag.h"

// ADD_BITS doubles 32 sums and adds to each its bit of the 4 bytes at an address.
#define ADD_BITS(from, sums) \
	VPBROADCASTD from, Y2         \
	VPSHUFB      Y3, Y2, Y2       \
	VPAND        Y4, Y2, Y2       \
	VPCMPEQB     Y4, Y2, Y2       \
	VPADDB       sums, sums, sums \
	VPSUBB       Y2, sums, sums

TEXT ·joinWholePlanesAVX2(SB), NOSPLIT, $0-32
	MOVQ    planes_base+0(FP), SI
	MOVQ    planes_len+8(FP), CX
	MOVQ    out+24(FP), DI
	VMOVDQU ·byteOfBit(SB), Y3
	VMOVDQU ·bitAt(SB), Y4
	VPXOR   Y0, Y0, Y0
	VPXOR   Y1, Y1, Y1

next:
	ADD_BITS(-8(SI)(CX*1), Y0)
	ADD_BITS(-4(SI)(CX*1), Y1)
	SUBQ    $8, CX
	JG      next
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	VZEROUPPER
	RET
