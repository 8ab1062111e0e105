//go:build !purego

// A prefetch never faults, whatever its address.

#include "go_asm.h"
#include "textflag.h"

TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVQ start+0(FP), SI
	MOVQ bytes+8(FP), CX
	ADDQ SI, CX
	ANDQ $-64, SI

next:
	PREFETCHT0 (SI)
	ADDQ       $64, SI
	CMPQ       SI, CX
	JB         next
	RET

TEXT ·PrefetchPositions(SB), NOSPLIT, $0-104
	MOVQ data_base+0(FP), R8
	MOVQ groups_base+24(FP), R10
	MOVQ groups_len+32(FP), R9
	MOVQ extras_base+48(FP), R11
	MOVQ shift+72(FP), DX
	MOVQ hits_base+80(FP), SI
	MOVQ hits_len+88(FP), CX
	LEAQ (SI)(CX*4), CX
	JMP  more

next:
	MOVWLZX    (SI), AX
	ADDQ       DX, AX
	PREFETCHT0 (R11)(AX*1)
	SHRQ       $3, AX
	CMPQ       AX, R9
	JAE        done
	MOVL       Group_Bit(R10)(AX*8), AX
	SHRL       $3, AX
	PREFETCHT0 8(R8)(AX*1)
	ADDQ       $4, SI

more:
	CMPQ SI, CX
	JB   next

done:
	RET
