//go:build !purego && !race

#include "go_asm.h"
#include "textflag.h"

#define DST        R0 // the first tile of this column of tiles
#define SRC        R1
#define DST_STRIDE R2
#define SRC_STRIDE R3
#define ROWS       R4
#define ROWS_LEFT  R5
#define COLS_LEFT  R6
#define SIDE       R7
#define WIDTH      R8 // bytes in a row of a tile
#define TILE       R9 // the destination of this tile
#define TO         R10
#define FROM       R11

// LOAD4 and STORE4 move four rows of one vector, and step past them.
#define LOAD4(a, b, c, d) \
	VLD1.P (FROM)(SRC_STRIDE), [a.B16] \
	VLD1.P (FROM)(SRC_STRIDE), [b.B16] \
	VLD1.P (FROM)(SRC_STRIDE), [c.B16] \
	VLD1.P (FROM)(SRC_STRIDE), [d.B16]

#define STORE4(a, b, c, d) \
	VST1.P [a.B16], (TO)(DST_STRIDE) \
	VST1.P [b.B16], (TO)(DST_STRIDE) \
	VST1.P [c.B16], (TO)(DST_STRIDE) \
	VST1.P [d.B16], (TO)(DST_STRIDE)

// LOAD_WIDE and STORE_WIDE move one row of two consecutive vectors.
#define LOAD_WIDE(a, b)  VLD1.P (FROM)(SRC_STRIDE), [a.B16, b.B16]
#define STORE_WIDE(a, b) VST1.P [a.B16, b.B16], (TO)(DST_STRIDE)

// ZIP interleaves the elements, of arrangement T, of a and b. Zipping the upper
// half of a square's rows with the lower, once for each bit of a row number,
// transposes it.
#define ZIP(T, a, b, lo, hi) \
	VZIP1 b.T, a.T, lo.T \
	VZIP2 b.T, a.T, hi.T

// ZIP4 interleaves four vectors in place, which is two such rounds.
#define ZIP4(T, a, b, c, d) \
	ZIP(T, a, c, V16, V17) \
	ZIP(T, b, d, V18, V19) \
	ZIP(T, V16, V18, a, b) \
	ZIP(T, V17, V19, c, d)

// START_COLUMN goes to the top of the column of tiles at SRC.
#define START_COLUMN \
	MOVD SRC, FROM \
	MOVD DST, TILE \
	MOVD DST, TO   \
	MOVD ROWS, ROWS_LEFT

// NEXT_TILE jumps to tile, unless this was the last. It walks down each column
// of tiles, so that stores are sequential.
#define NEXT_TILE(tile) \
	ADD  WIDTH, TILE                \
	MOVD TILE, TO                   \
	SUBS SIDE, ROWS_LEFT            \
	BNE  tile                       \
	MADD SIDE, DST, DST_STRIDE, DST \
	ADD  WIDTH, SRC                 \
	START_COLUMN                    \
	SUBS SIDE, COLS_LEFT            \
	BNE  tile

// func transposeNEON(dst, src unsafe.Pointer, x *matrix, side int)
TEXT ·transposeNEON(SB), NOSPLIT, $0-32
	MOVD dst+0(FP), DST
	MOVD src+8(FP), SRC
	MOVD x+16(FP), R12
	MOVD side+24(FP), SIDE
	MOVD matrix_rows(R12), ROWS
	MOVD matrix_cols(R12), COLS_LEFT
	MOVD matrix_dstStride(R12), DST_STRIDE
	MOVD matrix_srcStride(R12), SRC_STRIDE
	MOVD matrix_size(R12), R12
	MUL  R12, SIDE, WIDTH
	START_COLUMN
	TBNZ $1, R12, size2
	TBNZ $2, R12, size4
	TBNZ $3, R12, size8
	TBNZ $4, R12, size16

size1: // 16 × 16
	LOAD4(V0, V1, V2, V3)
	LOAD4(V4, V5, V6, V7)
	LOAD4(V8, V9, V10, V11)
	LOAD4(V12, V13, V14, V15)
	ZIP4(B16, V0, V4, V8, V12)
	ZIP4(B16, V1, V5, V9, V13)
	ZIP4(B16, V2, V6, V10, V14)
	ZIP4(B16, V3, V7, V11, V15)
	ZIP4(B16, V0, V1, V2, V3)
	ZIP4(B16, V4, V5, V6, V7)
	ZIP4(B16, V8, V9, V10, V11)
	ZIP4(B16, V12, V13, V14, V15)
	STORE4(V0, V1, V2, V3)
	STORE4(V4, V5, V6, V7)
	STORE4(V8, V9, V10, V11)
	STORE4(V12, V13, V14, V15)
	NEXT_TILE(size1)
	RET

size2: // 8 × 8
	LOAD4(V0, V1, V2, V3)
	LOAD4(V4, V5, V6, V7)
	ZIP(H8, V0, V4, V8, V12)
	ZIP(H8, V1, V5, V9, V13)
	ZIP(H8, V2, V6, V10, V14)
	ZIP(H8, V3, V7, V11, V15)
	ZIP4(H8, V8, V9, V10, V11)
	ZIP4(H8, V12, V13, V14, V15)
	STORE4(V8, V9, V10, V11)
	STORE4(V12, V13, V14, V15)
	NEXT_TILE(size2)
	RET

size4: // 4 × 4
	LOAD4(V0, V1, V2, V3)
	ZIP4(S4, V0, V1, V2, V3)
	STORE4(V0, V1, V2, V3)
	NEXT_TILE(size4)
	RET

size8: // 4 × 4
	LOAD_WIDE(V0, V1)
	LOAD_WIDE(V2, V3)
	LOAD_WIDE(V4, V5)
	LOAD_WIDE(V6, V7)
	ZIP(D2, V0, V2, V8, V10)
	ZIP(D2, V4, V6, V9, V11)
	ZIP(D2, V1, V3, V12, V14)
	ZIP(D2, V5, V7, V13, V15)
	STORE_WIDE(V8, V9)
	STORE_WIDE(V10, V11)
	STORE_WIDE(V12, V13)
	STORE_WIDE(V14, V15)
	NEXT_TILE(size8)
	RET

size16: // 2 × 2
	LOAD_WIDE(V0, V1)
	LOAD_WIDE(V2, V3)
	FSTPQ (F0, F2), (TO)
	ADD   DST_STRIDE, TO
	FSTPQ (F1, F3), (TO)
	NEXT_TILE(size16)
	RET
