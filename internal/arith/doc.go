// Package arith holds the kernels that compute on numbers where they lie: those
// that combine two numbers, reverse their bytes, or cast them to another format.
//
// A [Kernel] runs over a grid of equal blocks, each of which is consecutive
// elements, so that dense data, rows, strides and lists all take one call. It
// goes through the blocks in order and stores to nothing else.
//
// Every kernel is defined by a loop in Go, its twin. The common ones also have
// vector code, which gives the same bits, those of NaN included. For amd64 that
// is generated from the table in _gen.
package arith

//go:generate go run -C _gen . -out ../vector_amd64.s
