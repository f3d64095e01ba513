//go:build !purego && !race

#include "go_asm.h"
#include "textflag.h"

#define DST      R0 // this row
#define SRC      R1
#define GRID     R2
#define ROWS     R3
#define LEFT     R4 // items left in this row
#define TO       R5
#define FROM     R6
#define DST_STEP R7
#define SRC_STEP R8
#define DST_BACK R9
#define SRC_BACK R10
#define WINDOWS  R11

// PICK1 to PICK4 store one vector, from the windows at R12 to R15.
#define STORE VST1 [V5.B16], (TO)
#define LOAD(offset, f) ADD FROM, offset, R19; FMOVQ (R19), f
#define PICK1 LOAD(R12, F0); VTBL V4.B16, [V0.B16], V5.B16; STORE
#define PICK2 LOAD(R12, F0); LOAD(R13, F1); VTBL V4.B16, [V0.B16, V1.B16], V5.B16; STORE
#define PICK3 LOAD(R12, F0); LOAD(R13, F1); LOAD(R14, F2); VTBL V4.B16, [V0.B16, V1.B16, V2.B16], V5.B16; STORE
#define PICK4 LOAD(R12, F0); LOAD(R13, F1); LOAD(R14, F2); LOAD(R15, F3); VTBL V4.B16, [V0.B16, V1.B16, V2.B16, V3.B16], V5.B16; STORE

// ROW runs PICK on every item of a row, with the last moved back. The other
// arguments name its labels, of which entry is the entry.
#define ROW(PICK, item, entry) \
item:                  \
	PICK               \
	ADD  DST_STEP, TO  \
	ADD  SRC_STEP, FROM \
entry:                 \
	SUBS $1, LEFT      \
	BNE  item          \
	SUB  DST_BACK, TO  \
	SUB  SRC_BACK, FROM \
	PICK               \
	B    next

// func shuffleNEON(dst, src unsafe.Pointer, c *Column, loops *nest.Grid, backDst, backSrc int)
TEXT ·shuffleNEON(SB), NOSPLIT, $0-48
	MOVD  dst+0(FP), DST
	MOVD  src+8(FP), SRC
	MOVD  c+16(FP), R19
	MOVD  loops+24(FP), GRID
	MOVD  backDst+32(FP), DST_BACK
	MOVD  backSrc+40(FP), SRC_BACK
	MOVD  Column_Dst(R19), R12
	ADD   R12, DST
	MOVD  Column_Windows(R19), WINDOWS
	MOVD  Column_Src(R19), R12
	MOVD  Column_Src+16(R19), R13
	MOVD  Column_Src+32(R19), R14
	MOVD  Column_Src+48(R19), R15
	FMOVQ Column_Index(R19), F4
	MOVD  grid_Rows+dim_Count(GRID), ROWS
	MOVD  grid_Items+dim_Dst(GRID), DST_STEP
	MOVD  grid_Items+dim_Src(GRID), SRC_STEP

row:
	MOVD DST, TO
	MOVD SRC, FROM
	MOVD grid_Items+dim_Count(GRID), LEFT
	CMP  $3, WINDOWS
	BGT  four
	BEQ  three
	TBNZ $1, WINDOWS, two
	B    one

	ROW(PICK1, item1, one)
	ROW(PICK2, item2, two)
	ROW(PICK3, item3, three)
	ROW(PICK4, item4, four)

next:
	MOVD grid_Rows+dim_Dst(GRID), R19
	ADD  R19, DST
	MOVD grid_Rows+dim_Src(GRID), R19
	ADD  R19, SRC
	SUBS $1, ROWS
	BNE  row
	RET
