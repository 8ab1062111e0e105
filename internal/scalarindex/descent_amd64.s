//go:build !purego

#include "textflag.h"

// In both kernels DI is dst, SI rows, DX bits, Y0 the flip, and Y1 gathers the rows that are left.
// Each step also asks for the same bytes of the slice's next strip; a prefetch cannot fault.

#define STRIP(STEP) \
	VPXOR      Y1, Y1, Y1; \
	PREFETCHT0 256(DX); STEP(0); STEP(32); \
	PREFETCHT0 320(DX); STEP(64); STEP(96); \
	PREFETCHT0 384(DX); STEP(128); STEP(160); \
	PREFETCHT0 448(DX); STEP(192); STEP(224); \
	VPTEST     Y1, Y1

#define DIVERT(at) \
	VMOVDQU at(SI), Y2; \
	VPXOR   at(DX), Y0, Y3; \
	VPAND   Y2, Y3, Y3; \
	VPXOR   Y2, Y3, Y2; \
	VPOR    at(DI), Y3, Y3; \
	VMOVDQU Y3, at(DI); \
	VMOVDQU Y2, at(SI); \
	VPOR    Y2, Y1, Y1

#define NARROW(at) \
	VPXOR   at(DX), Y0, Y2; \
	VPAND   at(SI), Y2, Y2; \
	VMOVDQU Y2, at(DI); \
	VPOR    Y2, Y1, Y1

// func divertAVX2(dst, rows *strip, bits *stripBytes, flip uint64) bool
TEXT ·divertAVX2(SB), NOSPLIT, $0-33
	MOVQ         dst+0(FP), DI
	MOVQ         rows+8(FP), SI
	MOVQ         bits+16(FP), DX
	VPBROADCASTQ flip+24(FP), Y0
	STRIP(DIVERT)
	SETNE        ret+32(FP)
	VZEROUPPER
	RET

// func narrowAVX2(dst, rows *strip, bits *stripBytes, flip uint64) bool
TEXT ·narrowAVX2(SB), NOSPLIT, $0-33
	MOVQ         dst+0(FP), DI
	MOVQ         rows+8(FP), SI
	MOVQ         bits+16(FP), DX
	VPBROADCASTQ flip+24(FP), Y0
	STRIP(NARROW)
	SETNE        ret+32(FP)
	VZEROUPPER
	RET
