// Package arith holds the kernels that compute on numbers where they lie: those
// that combine two numbers, reverse their bytes, or cast them to another format.
//
// A [Kernel] runs over a grid of equal blocks, each of which is consecutive
// elements, so that dense data, rows, strides and lists all take one call. It
// goes through the blocks in order and stores to nothing else.
//
// Every kernel is defined by a loop in Go, its twin. The common ones also have
// assembly, which gives the same bits, those of NaN included. For amd64, the
// assembly is generated from the table in internal/asmgen.
//
// A Kernel is plain data, and both its twin and its assembly are reached by a
// switch. A function value would make the compiler move the caller's buffers to
// the heap, and a table of them would link every kernel into every program.
package arith

//go:generate go run -C ../asmgen . -out ../arith/vector_amd64.s arith
