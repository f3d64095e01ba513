// The loop over the rows of a grid, which all kernels share.
// Between EACH_ROW and NEXT_ROW, a kernel does COUNT items. Their offsets count
// from R9 in dst and R12 in src, and their lists are at R10 and R13. It may change
// all of those, and AX, CX, SI and DI, and DX if it puts the grid back. The loop keeps 16 bytes at the start of the frame.

#include "go_asm.h"

#define GRID  DX
#define COUNT R8
#define ZERO  0(SP)
#define ROW   8(SP)

// START_ROW prepares one side, with the row's number in COUNT. Where the items
// have no list, it reads one 0 over and over in steps of 0, so that NEXT_ITEM
// need not tell the cases apart.
#define START_ROW(stride, list, base, entry, step, unlisted, listed) \
	MOVQ  grid_Rows+stride(GRID), AX   \
	IMULQ COUNT, AX                    \
	MOVQ  grid_Rows+list(GRID), entry  \
	TESTQ entry, entry                 \
	JZ    unlisted                     \
	MOVQ  (entry)(COUNT*8), AX         \
unlisted:                                  \
	ADDQ  AX, base                     \
	MOVQ  grid_Items+list(GRID), entry \
	MOVQ  $8, step                     \
	TESTQ entry, entry                 \
	JNZ   listed                       \
	LEAQ  ZERO, entry                  \
	XORQ  step, step                   \
listed:

#define EACH_ROW \
	MOVQ grid+24(FP), GRID                                             \
	MOVQ $0, ZERO                                                      \
	XORQ COUNT, COUNT                                                  \
row:                                                                       \
	MOVQ COUNT, ROW                                                    \
	MOVQ dst+0(FP), R9                                                 \
	MOVQ src+8(FP), R12                                                \
	START_ROW(dim_Dst, dim_DstList, R9, R10, R11, dst_row, dst_items)  \
	START_ROW(dim_Src, dim_SrcList, R12, R13, R14, src_row, src_items) \
	MOVQ grid_Items+dim_Count(GRID), COUNT

// NEXT_ITEM points DI and SI at the next item.
#define NEXT_ITEM \
	MOVQ (R10), DI                    \
	MOVQ (R13), SI                    \
	ADDQ R9, DI                       \
	ADDQ R12, SI                      \
	ADDQ R11, R10                     \
	ADDQ R14, R13                     \
	ADDQ grid_Items+dim_Dst(GRID), R9 \
	ADDQ grid_Items+dim_Src(GRID), R12

#define NEXT_ROW \
	MOVQ ROW, COUNT                       \
	INCQ COUNT                            \
	CMPQ COUNT, grid_Rows+dim_Count(GRID) \
	JB   row
