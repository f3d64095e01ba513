//go:build !purego && !race

#include "go_asm.h"
#include "textflag.h"

// R0 to R3 point to up to four records of the destination, R4 to R7 of the source.
#define DST      R8
#define SRC      R9
#define DST_STEP R10
#define SRC_STEP R11
#define DST_LIST R12
#define SRC_LIST R13
#define TABLE    R14
#define LEFT     R15 // records
#define MOVE     R19
#define END      R20 // of the moves of this width
#define TO       R21
#define FROM     R22
#define TO_FIELD R23 // where in a move the destination's offset is
#define FROM_FIELD R24

// TAKE points p to the next record of a side.
#define TAKE(base, step, list, p) \
	MOVD   base, p     \
	ADD    step, base  \
	CBZ    list, 3(PC) \
	MOVD.P 8(list), TO \
	ADD    TO, p

#define TAKE_BOTH(d, s) TAKE(DST, DST_STEP, DST_LIST, d); TAKE(SRC, SRC_STEP, SRC_LIST, s)

// COPY1 to COPY32 make one move in one record.
#define COPY1(d, s)  MOVBU (s)(FROM), R25; MOVB R25, (d)(TO)
#define COPY2(d, s)  MOVHU (s)(FROM), R25; MOVH R25, (d)(TO)
#define COPY4(d, s)  MOVWU (s)(FROM), R25; MOVW R25, (d)(TO)
#define COPY8(d, s)  MOVD (s)(FROM), R25; MOVD R25, (d)(TO)
#define COPY16(d, s) ADD s, FROM, R25; FMOVQ (R25), F0; ADD d, TO, R25; FMOVQ F0, (R25)
#define COPY32(d, s) ADD s, FROM, R25; FLDPQ (R25), (F0, F1); ADD d, TO, R25; FSTPQ (F0, F1), (R25)

#define ONE(COPY)  COPY(R0, R4)
#define FOUR(COPY) COPY(R0, R4); COPY(R1, R5); COPY(R2, R6); COPY(R3, R7)

// WIDTH makes the moves of width number w. The other arguments name its labels.
#define WIDTH(w, RECORDS, COPY, move, test) \
	MOVD Table_moves(TABLE), TO       \
	MOVD Table_ends+8*w(TABLE), END \
	ADD  END<<3, TO, END              \
	B    test                         \
move:                                 \
	MOVW (MOVE)(TO_FIELD), TO         \
	MOVW (MOVE)(FROM_FIELD), FROM     \
	ADD  $Move__size, MOVE            \
	RECORDS(COPY)                     \
test:                                 \
	CMP  END, MOVE                    \
	BNE  move

// func movesNEON(dst, src unsafe.Pointer, t *Table, back bool, d *nest.Dim)
TEXT ·movesNEON(SB), NOSPLIT, $0-40
	MOVD  dst+0(FP), DST
	MOVD  src+8(FP), SRC
	MOVD  t+16(FP), TABLE
	MOVD  d+32(FP), R0
	MOVD  dim_Count(R0), LEFT
	MOVD  dim_Dst(R0), DST_STEP
	MOVD  dim_Src(R0), SRC_STEP
	MOVD  dim_DstList(R0), DST_LIST
	MOVD  dim_SrcList(R0), SRC_LIST
	MOVD  $Move_Dst, R1
	MOVD  $Move_Src, R2
	MOVBU back+24(FP), R0
	CMP   $0, R0
	CSEL  EQ, R1, R2, TO_FIELD
	CSEL  EQ, R2, R1, FROM_FIELD

records:
	CBZ  LEFT, done
	TAKE_BOTH(R0, R4)
	MOVD Table_moves(TABLE), MOVE
	CMP  $4, LEFT
	BLT  single
	TAKE_BOTH(R1, R5)
	TAKE_BOTH(R2, R6)
	TAKE_BOTH(R3, R7)
	WIDTH(0, FOUR, COPY1, four1, testFour1)
	WIDTH(1, FOUR, COPY2, four2, testFour2)
	WIDTH(2, FOUR, COPY4, four4, testFour4)
	WIDTH(3, FOUR, COPY8, four8, testFour8)
	WIDTH(4, FOUR, COPY16, four16, testFour16)
	WIDTH(5, FOUR, COPY32, four32, testFour32)
	SUB  $4, LEFT
	B    records

single:
	WIDTH(0, ONE, COPY1, one1, testOne1)
	WIDTH(1, ONE, COPY2, one2, testOne2)
	WIDTH(2, ONE, COPY4, one4, testOne4)
	WIDTH(3, ONE, COPY8, one8, testOne8)
	WIDTH(4, ONE, COPY16, one16, testOne16)
	WIDTH(5, ONE, COPY32, one32, testOne32)
	SUB $1, LEFT
	B   records

done:
	RET
