// Package layout holds the benchmark's memory layouts. Each is written twice: as
// a datatype, and as the loops that a careful Go programmer would write without
// one. Those use typed slices, copy for rows and tiles for transposes, and no
// assembly or unchecked indexing.
package layout

import (
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/ddt/ddt/datatype"
)

// A Layout is Count copies of a type.
type Layout struct {
	Name  string
	Count int
	Extra bool                  // outside the standard set
	Type  func() *datatype.Type // builds anew, so that each kernel tier can commit its own
	Hand  *Loops                // nil if none were written
}

// Loops move a whole message between the memory, from its lowest byte on, and the stream.
type Loops struct {
	Pack, Unpack func(stream, mem []byte)
}

// All returns the standard layouts and then the extra ones.
func All() []Layout {
	extras := extra()
	for i := range extras {
		extras[i].Extra = true
	}
	return slices.Concat(applications(), everyday(), extras)
}

var must = datatype.Must

// loops adapts loops over typed slices.
func loops[S, M any](pack, unpack func(stream []S, mem []M)) *Loops {
	return &Loops{
		Pack:   func(stream, mem []byte) { pack(view[S](stream), view[M](mem)) },
		Unpack: func(stream, mem []byte) { unpack(view[S](stream), view[M](mem)) },
	}
}

// view returns b as the slice that an application would have had to begin with.
func view[E any](b []byte) []E {
	var e E
	return unsafe.Slice((*E)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(e)))
}

// sample returns n different numbers below limit in random order, the same on every run.
func sample(n, limit int) []int {
	return slices.Clone(rand.New(rand.NewPCG(uint64(n), uint64(limit))).Perm(limit)[:n])
}

// scaled returns list with each number multiplied by k.
func scaled(list []int, k int) []int {
	out := make([]int, len(list))
	for i, v := range list {
		out[i] = v * k
	}
	return out
}

// Ragged returns the lengths and displacements of n ascending blocks. Blocks and
// gaps are 1 to 8 elements long, at random but the same on every run.
func Ragged(n int) (blockLens, displs []int) {
	r := rand.New(rand.NewPCG(1, 8))
	blockLens, displs = make([]int, n), make([]int, n)
	at := 0
	for i := range n {
		blockLens[i], displs[i] = 1+r.IntN(8), at
		at += blockLens[i] + 1 + r.IntN(8)
	}
	return blockLens, displs
}

func field(count, offset int, t *datatype.Type) datatype.Field {
	return datatype.Field{Count: count, Offset: offset, Type: t}
}
