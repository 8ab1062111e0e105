#define CLEAR_SUMS \
	VXORPS Y0, Y0, Y0; \
	VXORPS Y1, Y1, Y1; \
	VXORPS Y2, Y2, Y2; \
	VXORPS Y3, Y3, Y3

// FOLD leaves OP of all of y's lanes in the first lane of x, its low half.
#define FOLD(OP, y, x) \
	VEXTRACTF128 $1, y, X2; OP X2, x, x; \
	VPERMILPS $0x4e, x, X2; OP X2, x, x; \
	VPERMILPS $0xb1, x, X2; OP X2, x, x

// These add a function of Y4 and Y5 to a sum.
#define PRODUCT(sum) VFMADD231PS Y4, Y5, sum
#define SQUARE(sum) VSUBPS Y4, Y5, Y5; VFMADD231PS Y5, Y5, sum

// SPREAD puts 32 bits in every lane of y, whose low half is x. It changes AX.
#define SPREAD(bits, x, y) MOVL $bits, AX; VMOVD AX, x; VPBROADCASTD x, y
