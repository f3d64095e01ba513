//go:build !purego && !race

#include "go_asm.h"
#include "textflag.h"

#define DST      R0
#define SRC      R1
#define SIZE     R2
#define LEFT     R3 // items left in this row
#define COUNT    R4
#define ROWS     R5
#define DST_STEP R6
#define SRC_STEP R7
#define DST_SKIP R8 // from behind a row's last item to the next row
#define SRC_SKIP R9
#define TAIL     R10 // where in a block its last move begins
#define TO       R11
#define FROM     R12

// LOAD_GRID sets the registers of both loops from the grid at n.
#define LOAD_GRID(n) \
	MOVD grid_Items+dim_Count(n), COUNT    \
	MOVD grid_Rows+dim_Count(n), ROWS      \
	MOVD grid_Items+dim_Dst(n), DST_STEP   \
	MOVD grid_Items+dim_Src(n), SRC_STEP   \
	MOVD grid_Rows+dim_Dst(n), DST_SKIP    \
	MOVD grid_Rows+dim_Src(n), SRC_SKIP    \
	MSUB COUNT, DST_SKIP, DST_STEP, DST_SKIP \
	MSUB COUNT, SRC_SKIP, SRC_STEP, SRC_SKIP \
	MOVD COUNT, LEFT

// NEXT_ROW jumps to row, unless this was the last.
#define NEXT_ROW(row) \
	ADD  DST_SKIP, DST \
	ADD  SRC_SKIP, SRC \
	MOVD COUNT, LEFT   \
	SUBS $1, ROWS      \
	BNE  row

// NEXT_ITEM jumps to item, unless this was the last of the last row.
#define NEXT_ITEM(item) \
	ADD  DST_STEP, DST \
	ADD  SRC_STEP, SRC \
	SUBS $1, LEFT      \
	BNE  item          \
	NEXT_ROW(item)

// WORDS copies blocks that are one MOV: the odd one of a row, then two at a
// time. The other arguments name its labels, of which row is the entry.
#define WORDS(MOV, row, pair, end) \
row:                          \
	TBZ  $0, LEFT, pair       \
	MOV  (SRC), R13           \
	MOV  R13, (DST)           \
	ADD  DST_STEP, DST        \
	ADD  SRC_STEP, SRC        \
	SUBS $1, LEFT             \
	BEQ  end                  \
pair:                         \
	MOV  (SRC), R13           \
	MOV  (SRC)(SRC_STEP), R14 \
	MOV  R13, (DST)           \
	MOV  R14, (DST)(DST_STEP) \
	ADD  DST_STEP<<1, DST     \
	ADD  SRC_STEP<<1, SRC     \
	SUBS $2, LEFT             \
	BNE  pair                 \
end:                          \
	NEXT_ROW(row)

// ENDS copies a block with two MOVs that overlap.
#define ENDS(MOV) \
	MOV (SRC), R13       \
	MOV (SRC)(TAIL), R14 \
	MOV R13, (DST)       \
	MOV R14, (DST)(TAIL)

// FIND_TAIL points FROM and TO at the last move of a block.
#define FIND_TAIL \
	ADD TAIL, SRC, FROM \
	ADD TAIL, DST, TO

// COPY64 copies 64 bytes.
#define COPY64(from, to) \
	FLDPQ (from), (F0, F1)   \
	FLDPQ 32(from), (F2, F3) \
	FSTPQ (F0, F1), (to)     \
	FSTPQ (F2, F3), 32(to)

// func stridedNEON(dst, src unsafe.Pointer, size int, loops *nest.Grid)
TEXT ·stridedNEON(SB), NOSPLIT, $0-32
	MOVD dst+0(FP), DST
	MOVD src+8(FP), SRC
	MOVD size+16(FP), SIZE
	MOVD loops+24(FP), R13
	LOAD_GRID(R13)

	// Up to 64 bytes, a block is one move or two of the power of two below.
	SUBS $64, SIZE, TAIL
	BGT  long
	SUBS $32, SIZE, TAIL
	BGT  ends32
	SUBS $16, SIZE, TAIL
	BGT  ends16
	BEQ  size16
	SUBS $8, SIZE, TAIL
	BGT  ends8
	BEQ  size8
	SUBS $4, SIZE, TAIL
	BGT  ends4
	BEQ  size4
	SUBS $2, SIZE, TAIL
	BGT  ends2
	BEQ  size2

	WORDS(MOVBU, size1, pair1, end1)
	RET

	WORDS(MOVHU, size2, pair2, end2)
	RET

	WORDS(MOVWU, size4, pair4, end4)
	RET

	WORDS(MOVD, size8, pair8, end8)
	RET

size16:
	FMOVQ (SRC), F0
	FMOVQ F0, (DST)
	NEXT_ITEM(size16)
	RET

ends2:
	ENDS(MOVHU)
	NEXT_ITEM(ends2)
	RET

ends4:
	ENDS(MOVWU)
	NEXT_ITEM(ends4)
	RET

ends8:
	ENDS(MOVD)
	NEXT_ITEM(ends8)
	RET

ends16:
	FIND_TAIL
	FMOVQ (SRC), F0
	FMOVQ (FROM), F1
	FMOVQ F0, (DST)
	FMOVQ F1, (TO)
	NEXT_ITEM(ends16)
	RET

ends32:
	FIND_TAIL
	FLDPQ (SRC), (F0, F1)
	FLDPQ (FROM), (F2, F3)
	FSTPQ (F0, F1), (DST)
	FSTPQ (F2, F3), (TO)
	NEXT_ITEM(ends32)
	RET

long:
	// The first 64 bytes, the middle with aligned stores, and the last 64.
	COPY64(SRC, DST)
	CMP $64, TAIL
	BLE last
	ADD $64, DST, TO
	AND $~15, TO
	SUB DST, TO, R13
	ADD R13, SRC, FROM
	SUB R13, TAIL, R13 // bytes before the last move

middle:
	COPY64(FROM, TO)
	ADD  $64, FROM
	ADD  $64, TO
	SUBS $64, R13
	BGT  middle

last:
	FIND_TAIL
	COPY64(FROM, TO)
	NEXT_ITEM(long)
	RET
