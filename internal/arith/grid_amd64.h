// The loop over a grid, which all kernels in vector_amd64.s share. Between
// EACH_BLOCK and NEXT_BLOCK a kernel does BX bytes at DI from those at SI. It
// may change both pointers, AX and CX. Its frame has 16 bytes.

#include "go_asm.h"

#define GRID  DX
#define COUNT R8 // the number of the row, and inside it the items that are left
#define ZERO  0(SP)
#define ROW   8(SP)

// START_ROW prepares one side for the items of a row. Where they have no list it
// reads one 0 over and over, so that the loop need not tell the cases apart.
#define START_ROW(stride, list, base, entry, step, unlisted, listed) \
	MOVQ  grid_Rows+stride(GRID), AX     \
	IMULQ COUNT, AX                      \
	MOVQ  grid_Rows+list(GRID), entry    \
	TESTQ entry, entry                   \
	JZ    unlisted                       \
	MOVQ  (entry)(COUNT*8), AX           \
unlisted:                                    \
	ADDQ  AX, base                       \
	MOVQ  grid_Items+list(GRID), entry   \
	MOVQ  $8, step                       \
	TESTQ entry, entry                   \
	JNZ   listed                         \
	LEAQ  ZERO, entry                    \
	XORQ  step, step                     \
listed:

// NEXT_ITEM points p at the next item of one side.
#define NEXT_ITEM(stride, base, entry, step, p) \
	MOVQ (entry), p  \
	ADDQ base, p     \
	ADDQ step, entry \
	ADDQ grid_Items+stride(GRID), base

#define EACH_BLOCK \
	MOVQ grid+24(FP), GRID                                             \
	MOVQ $0, ZERO                                                      \
	XORQ COUNT, COUNT                                                  \
row:                                                                       \
	MOVQ COUNT, ROW                                                    \
	MOVQ dst+0(FP), R9                                                 \
	MOVQ src+8(FP), R12                                                \
	START_ROW(dim_Dst, dim_DstList, R9, R10, R11, dst_row, dst_items)  \
	START_ROW(dim_Src, dim_SrcList, R12, R13, R14, src_row, src_items) \
	MOVQ grid_Items+dim_Count(GRID), COUNT                             \
	PCALIGN $32                                                        \
item:                                                                      \
	NEXT_ITEM(dim_Dst, R9, R10, R11, DI)                               \
	NEXT_ITEM(dim_Src, R12, R13, R14, SI)

#define NEXT_BLOCK \
	DECQ COUNT                              \
	JNZ  item                               \
	MOVQ ROW, COUNT                         \
	INCQ COUNT                              \
	CMPQ COUNT, grid_Rows+dim_Count(GRID)   \
	JB   row
