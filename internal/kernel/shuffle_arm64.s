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
#define FIRST    R11 // window
#define END      R12
#define WINDOW   R13
#define AT       R14

// PICK adds the bytes of this window to v, and STORE stores it. Both step AT on
// to the next item.
#define PICK(v)  VLD1.P (AT)(SRC_STEP), [V5.B16]; VTBX V4.B16, [V5.B16], v.B16
#define STORE(v) VST1.P [v.B16], (AT)(DST_STEP)

#define ONE(DO)  DO(V0)
#define FOUR(DO) DO(V0); DO(V1); DO(V2); DO(V3)

// WINDOWS takes all windows through ITEMS items. The last argument names its label.
#define WINDOWS(ITEMS, window) \
	MOVD  FIRST, WINDOW                        \
window:                                        \
	MOVD  Window_Src(WINDOW), AT               \
	ADD   FROM, AT                             \
	FMOVQ Window_Index(WINDOW), F4             \
	ITEMS(PICK)                                \
	MOVBU Window_Last(WINDOW), R15             \
	MOVD  Window_Dst(WINDOW), AT               \
	ADD   $Window__size, WINDOW                \
	CBZ   R15, window                          \
	ADD   TO, AT                               \
	ITEMS(STORE)                               \
	CMP   END, WINDOW                          \
	BNE   window

// func shuffleNEON(dst, src unsafe.Pointer, windows *Window, count int, loops *nest.Grid, backDst, backSrc int)
TEXT ·shuffleNEON(SB), NOSPLIT, $0-56
	MOVD dst+0(FP), DST
	MOVD src+8(FP), SRC
	MOVD windows+16(FP), FIRST
	MOVD count+24(FP), END
	MOVD $Window__size, AT
	MADD AT, FIRST, END, END
	MOVD loops+32(FP), GRID
	MOVD backDst+40(FP), DST_BACK
	MOVD backSrc+48(FP), SRC_BACK
	MOVD grid_Rows+dim_Count(GRID), ROWS
	MOVD grid_Items+dim_Dst(GRID), DST_STEP
	MOVD grid_Items+dim_Src(GRID), SRC_STEP

row:
	MOVD DST, TO
	MOVD SRC, FROM
	MOVD grid_Items+dim_Count(GRID), LEFT

four:
	CMP $4, LEFT
	BLT one
	WINDOWS(FOUR, ofFour)
	ADD DST_STEP<<2, TO
	ADD SRC_STEP<<2, FROM
	SUB $4, LEFT
	B   four

one:
	CBZ LEFT, last
	WINDOWS(ONE, ofOne)
	ADD DST_STEP, TO
	ADD SRC_STEP, FROM
	SUB $1, LEFT
	B   one

last:
	CBZ DST_BACK, next
	SUB DST_BACK, TO
	SUB SRC_BACK, FROM
	WINDOWS(ONE, ofLast)

next:
	MOVD grid_Rows+dim_Dst(GRID), AT
	ADD  AT, DST
	MOVD grid_Rows+dim_Src(GRID), AT
	ADD  AT, SRC
	SUBS $1, ROWS
	BNE  row
	RET
