//go:build !purego && !race

#include "go_asm.h"
#include "textflag.h"

// Every kernel is KERNEL around a macro OP(x, y, n), which sets the vector
// register x, whose number is n, from itself and y. It may change y and V4.

#define DST      R0
#define SRC      R1
#define SIZE     R2
#define GRID     R3
#define ROW      R4
#define ITEM     R5
#define DST_ROW  R6
#define SRC_ROW  R7
#define TO       R8
#define FROM     R9
#define LEFT     R10 // bytes of the block

// STEP sets p to step i from base, by the stride or the list of one Dim in the grid.
#define STEP(dim, stride, list, i, base, p) \
	MOVD dim+stride(GRID), R11   \
	MUL  i, R11            \
	MOVD dim+list(GRID), R12     \
	CBZ  R12, 2(PC)        \
	MOVD (R12)(i<<3), R11  \
	ADD  R11, base, p

// TAIL does the part of a block that one bit of its size stands for.
#define TAIL(OP, bit, bytes, lane, skip) \
	TBZ    $bit, SIZE, skip           \
	VLD1   (TO), V0.lane[0]           \
	VLD1.P bytes(FROM), V2.lane[0]    \
	OP(V0, V2, 0)                     \
	VST1.P V0.lane[0], bytes(TO)      \
skip:

#define KERNEL(OP) \
	MOVD dst+0(FP), DST                    \
	MOVD src+8(FP), SRC                    \
	MOVD size+16(FP), SIZE                 \
	MOVD grid+24(FP), GRID                 \
	MOVD ZR, ROW                           \
row:                                           \
	STEP(grid_Rows, dim_Dst, dim_DstList, ROW, DST, DST_ROW) \
	STEP(grid_Rows, dim_Src, dim_SrcList, ROW, SRC, SRC_ROW) \
	MOVD ZR, ITEM                          \
item:                                          \
	STEP(grid_Items, dim_Dst, dim_DstList, ITEM, DST_ROW, TO) \
	STEP(grid_Items, dim_Src, dim_SrcList, ITEM, SRC_ROW, FROM) \
	SUBS $32, SIZE, LEFT                   \
	BLO  below32                           \
by32:                                          \
	VLD1   (TO), [V0.B16, V1.B16]          \
	VLD1.P 32(FROM), [V2.B16, V3.B16]      \
	OP(V0, V2, 0)                          \
	OP(V1, V3, 1)                          \
	VST1.P [V0.B16, V1.B16], 32(TO)        \
	SUBS $32, LEFT                         \
	BHS  by32                              \
below32:                                       \
	TBZ    $4, SIZE, below16               \
	VLD1   (TO), [V0.B16]                  \
	VLD1.P 16(FROM), [V2.B16]              \
	OP(V0, V2, 0)                          \
	VST1.P [V0.B16], 16(TO)                \
below16:                                       \
	TAIL(OP, 3, 8, D, below8)                 \
	TAIL(OP, 2, 4, S, below4)                 \
	TST  $3, SIZE                          \
	BEQ  next                              \
	TAIL(OP, 1, 2, H, below2)                 \
	TAIL(OP, 0, 1, B, next)                   \
	ADD  $1, ITEM                          \
	MOVD grid_Items+dim_Count(GRID), R11   \
	CMP  R11, ITEM                         \
	BLO  item                              \
	ADD  $1, ROW                           \
	MOVD grid_Rows+dim_Count(GRID), R11    \
	CMP  R11, ROW                          \
	BLO  row                               \
	RET

// Go's assembler has no FCMEQ and FADD on vectors. Where x is NaN it is added to
// itself, because the processor would prefer a signalling y.
#define SUM_FLOATS(x, y, n, double) \
	WORD $(0x4e20e404 | double<<22 | n<<16 | n<<5) \
	VBSL x.B16, y.B16, V4.B16                      \
	WORD $(0x4e24d400 | double<<22 | n<<5 | n)

#define SUM_UINT8(x, y, n)   VADD y.B16, x.B16, x.B16
#define SUM_UINT16(x, y, n)  VADD y.H8, x.H8, x.H8
#define SUM_UINT32(x, y, n)  VADD y.S4, x.S4, x.S4
#define SUM_UINT64(x, y, n)  VADD y.D2, x.D2, x.D2
#define SUM_FLOAT32(x, y, n) SUM_FLOATS(x, y, n, 0)
#define SUM_FLOAT64(x, y, n) SUM_FLOATS(x, y, n, 1)
#define BIT_AND(x, y, n)     VAND y.B16, x.B16, x.B16
#define BIT_OR(x, y, n)      VORR y.B16, x.B16, x.B16
#define BIT_XOR(x, y, n)     VEOR y.B16, x.B16, x.B16
#define REVERSE16(x, y, n)   VREV16 y.B16, x.B16
#define REVERSE32(x, y, n)   VREV32 y.B16, x.B16
#define REVERSE64(x, y, n)   VREV64 y.B16, x.B16
#define REVERSE128(x, y, n)  VREV64 y.B16, y.B16; VEXT $8, y.B16, y.B16, x.B16

TEXT ·sumUint8NEON(SB), NOSPLIT, $0-32
	KERNEL(SUM_UINT8)

TEXT ·sumUint16NEON(SB), NOSPLIT, $0-32
	KERNEL(SUM_UINT16)

TEXT ·sumUint32NEON(SB), NOSPLIT, $0-32
	KERNEL(SUM_UINT32)

TEXT ·sumUint64NEON(SB), NOSPLIT, $0-32
	KERNEL(SUM_UINT64)

TEXT ·sumFloat32NEON(SB), NOSPLIT, $0-32
	KERNEL(SUM_FLOAT32)

TEXT ·sumFloat64NEON(SB), NOSPLIT, $0-32
	KERNEL(SUM_FLOAT64)

TEXT ·bitAndNEON(SB), NOSPLIT, $0-32
	KERNEL(BIT_AND)

TEXT ·bitOrNEON(SB), NOSPLIT, $0-32
	KERNEL(BIT_OR)

TEXT ·bitXorNEON(SB), NOSPLIT, $0-32
	KERNEL(BIT_XOR)

TEXT ·reverseUint16NEON(SB), NOSPLIT, $0-32
	KERNEL(REVERSE16)

TEXT ·reverseUint32NEON(SB), NOSPLIT, $0-32
	KERNEL(REVERSE32)

TEXT ·reverseUint64NEON(SB), NOSPLIT, $0-32
	KERNEL(REVERSE64)

TEXT ·reverseUint128NEON(SB), NOSPLIT, $0-32
	KERNEL(REVERSE128)
