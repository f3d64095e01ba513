//go:build !purego && !race

#include "go_asm.h"
#include "textflag.h"

#define DST       R0
#define SRC       R1
#define SIZE      R2
#define SIDE      R3
#define ITEMS     R4
#define ROWS      R5
#define ITEM      R6 // the first of this tile
#define ROW       R7 // likewise
#define SRC_LIST  R8
#define DST_LIST  R9
#define TO        R10
#define FROM      R11
#define TO_LIST   R12
#define FROM_LIST R13
#define SRC_STEP  R19
#define DST_STEP  R20

// NEXT points R14 to the next line of a side, which has a stride or a list.
#define NEXT(base, stride, all, list) \
	MOVD   base, R14    \
	ADD    stride, base \
	CBZ    all, 3(PC)   \
	MOVD.P 8(list), R15 \
	ADD    R15, R14

#define LOAD(v)  NEXT(FROM, SRC_STEP, SRC_LIST, FROM_LIST); VLD1 (R14), [v.B16]
#define STORE(v) NEXT(TO, DST_STEP, DST_LIST, TO_LIST); VST1 [v.B16], (R14)

#define LOAD4(a, b, c, d)  LOAD(a); LOAD(b); LOAD(c); LOAD(d)
#define STORE4(a, b, c, d) STORE(a); STORE(b); STORE(c); STORE(d)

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

// ADVANCE moves i on to the next tile and jumps there, unless this was the last
// of count. A remainder is covered by stepping back.
#define ADVANCE(i, count) \
	ADD  SIDE, i          \
	CMP  count, i         \
	SUB  SIDE, count, R14 \
	BEQ  4(PC)            \
	CMP  R14, i           \
	CSEL GT, R14, i, i    \
	B    tile

// func tilesNEON(dst, src unsafe.Pointer, size, side int, loops *nest.Grid)
TEXT ·tilesNEON(SB), NOSPLIT, $0-40
	MOVD dst+0(FP), DST
	MOVD src+8(FP), SRC
	MOVD size+16(FP), SIZE
	MOVD side+24(FP), SIDE
	MOVD loops+32(FP), R14
	MOVD grid_Items+dim_Count(R14), ITEMS
	MOVD grid_Rows+dim_Count(R14), ROWS
	MOVD grid_Items+dim_SrcList(R14), SRC_LIST
	MOVD grid_Rows+dim_DstList(R14), DST_LIST
	MOVD grid_Items+dim_Src(R14), SRC_STEP
	MOVD grid_Rows+dim_Dst(R14), DST_STEP
	MOVD ZR, ITEM
	MOVD ZR, ROW

tile:
	MADD ITEM, DST, SIZE, TO
	MADD ROW, SRC, SIZE, FROM
	MADD ROW, TO, DST_STEP, TO
	MADD ITEM, FROM, SRC_STEP, FROM
	ADD  ITEM<<3, SRC_LIST, FROM_LIST
	ADD  ROW<<3, DST_LIST, TO_LIST
	TBNZ $1, SIZE, size2
	TBNZ $2, SIZE, size4
	TBNZ $3, SIZE, size8

	// 16 × 16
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
	B next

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
	B next

size4: // 4 × 4
	LOAD4(V0, V1, V2, V3)
	ZIP4(S4, V0, V1, V2, V3)
	STORE4(V0, V1, V2, V3)
	B next

size8: // 2 × 2
	LOAD(V0)
	LOAD(V1)
	ZIP(D2, V0, V1, V2, V3)
	STORE(V2)
	STORE(V3)

next: // along the rows, so that stores are sequential
	ADVANCE(ITEM, ITEMS)
	MOVD ZR, ITEM
	ADVANCE(ROW, ROWS)
	RET

// func prefetch(base uintptr, size int, offsets *int, count int)
TEXT ·prefetch(SB), NOSPLIT, $0-32
	MOVD base+0(FP), SRC
	MOVD size+8(FP), SIZE
	MOVD offsets+16(FP), SRC_LIST
	MOVD count+24(FP), ITEMS

block:
	MOVD.P 8(SRC_LIST), FROM
	ADD    SRC, FROM
	ADD    SIZE, FROM, TO
	AND    $~63, FROM

line:
	PRFM (FROM), PLDL2KEEP
	ADD  $64, FROM
	CMP  TO, FROM
	BLO  line
	SUBS $1, ITEMS
	BNE  block
	RET
