//go:build !purego && !race

#include "grid_amd64.h"
#include "textflag.h"

// The kernels on the host's own long double, whose twins go through math/big.

// EACH_NUMBER and NEXT_NUMBER loop with x at DI and y at SI. They round to 64
// bits with exceptions masked, which is not every system's setting.
#define EACH_NUMBER \
	FSTCW 16(SP)          \
	MOVW  $0x037f, 18(SP) \
	FLDCW 18(SP)          \
	EACH_ROW              \
item:                         \
	NEXT_ITEM             \
	MOVQ  size+16(FP), CX \
number:

#define NEXT_NUMBER \
next:                 \
	ADDQ  $16, DI \
	ADDQ  $16, SI \
	SUBQ  $16, CX \
	JNZ   number  \
	DECQ  COUNT   \
	JNZ   item    \
	NEXT_ROW      \
	FLDCW 16(SP)  \
	RET

// ARITHMETIC stores x OP y with zeros for padding, and every NaN as the same one.
#define ARITHMETIC(OP) \
	EACH_NUMBER                    \
	FMOVX  (DI), F0                \
	FMOVX  (SI), F0                \
	OP     F0, F1                  \
	FUCOMI F0, F0                  \
	MOVQ   $0, 8(DI)               \
	FMOVXP F0, (DI)                \
	JPS    nan                     \
	NEXT_NUMBER                    \
nan:                                   \
	MOVQ   $0xc000000000000000, AX \
	MOVQ   AX, (DI)                \
	MOVQ   $0x7fff, 8(DI)          \
	JMP    next

// PICK keeps x if it is NaN or JUMP_IF_KEPT says so of x against y. Of two equal
// numbers it keeps x if JUMP_BY_SIGN says so of y's sign.
#define PICK(JUMP_IF_KEPT, JUMP_BY_SIGN) \
	EACH_NUMBER          \
	FMOVX   (SI), F0     \
	FMOVX   (DI), F0     \
	FUCOMIP F0, F1       \
	FMOVDP  F0, F0       \
	JPS     unordered    \
	JUMP_IF_KEPT next    \
	JNE     take         \
	TESTB   $0x80, 9(SI) \
	JUMP_BY_SIGN next    \
take:                        \
	MOVUPS  (SI), X0     \
	MOVUPS  X0, (DI)     \
	NEXT_NUMBER          \
unordered:                   \
	FMOVX   (DI), F0     \
	FUCOMIP F0, F0       \
	JPS     next         \
	JMP     take

TEXT ·sumX87(SB), NOSPLIT, $24-32
	ARITHMETIC(FADDDP)

TEXT ·prodX87(SB), NOSPLIT, $24-32
	ARITHMETIC(FMULDP)

TEXT ·minX87(SB), NOSPLIT, $24-32
	PICK(JCS, JEQ)

TEXT ·maxX87(SB), NOSPLIT, $24-32
	PICK(JHI, JNE)
