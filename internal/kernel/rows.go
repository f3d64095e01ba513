package kernel

import (
	"unsafe"

	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// Rows are separate allocations, and Go allows no arithmetic that leads from one
// into another. So they are listed as pointers, and the Go loops here follow each
// pointer. Assembly needs no loops of its own for rows: to it, a list of pointers
// is a list of offsets from address 0.

// Rows is one side of a copy, whose other side is a stream. In each method, stream
// is where the bytes of the first row lie.
type Rows struct {
	Rows   []unsafe.Pointer // not empty
	Unpack bool             // the rows are the destination
}

// Blocks copies size bytes for each row. In the stream they lie stride apart.
func (r *Rows) Blocks(t machine.Tier, stream unsafe.Pointer, size, stride int) {
	switch {
	case readsAddresses(t):
		dst, src := r.origins(stream)
		Blocks(t, dst, src, size, &nest.Grid{Items: r.dim(stride), Rows: nest.Dim{Count: 1}})
	case size == 4:
		rowWords[[4]byte](r, stream, stride)
	case size == 8:
		rowWords[[8]byte](r, stream, stride)
	default:
		for i := range r.Rows {
			dst, src := r.sides(stream, i, i*stride)
			copyBytes(dst, src, size)
		}
	}
}

func rowWords[W word](r *Rows, stream unsafe.Pointer, stride int) {
	for i := range r.Rows {
		dst, src := r.sides(stream, i, i*stride)
		moveWord[W](dst, 0, src, 0)
	}
}

// Moves applies a table that packs to each row, or its reverse. In the stream the
// records lie stride apart.
func (r *Rows) Moves(t machine.Tier, stream unsafe.Pointer, table *Table, stride int) {
	if readsAddresses(t) {
		d := r.dim(stride)
		dst, src := r.origins(stream)
		Moves(t, dst, src, table, r.Unpack, &d)
		return
	}
	for i := range r.Rows {
		dst, src := r.sides(stream, i, i*stride)
		Moves(t, dst, src, table, r.Unpack, &nest.Dim{Count: 1})
	}
}

// Ragged copies starts[i+1]-starts[i] bytes for row i, which is 1 to longest. In the
// stream the rows follow each other.
func (r *Rows) Ragged(t machine.Tier, stream unsafe.Pointer, starts []int, longest int) {
	if readsAddresses(t) {
		runs := Runs{Count: len(r.Rows), Longest: longest, Starts: &starts[0], Dst: &starts[0], Src: r.addresses()}
		if r.Unpack {
			runs.Dst, runs.Src = runs.Src, runs.Dst
		}
		dst, src := r.sides(stream, 0, 0)
		Ragged(t, dst, src, &runs)
		return
	}
	for i := range r.Rows {
		dst, src := r.sides(stream, i, starts[i]-starts[0])
		copyBytes(dst, src, starts[i+1]-starts[i])
	}
}

// readsAddresses reports whether all kernels of t that take a list are assembly.
func readsAddresses(t machine.Tier) bool { return t == machine.AVX2 || t == machine.AVX512 }

// sides returns row i and the byte at an offset in the stream.
func (r *Rows) sides(stream unsafe.Pointer, i, offset int) (dst, src unsafe.Pointer) {
	if r.Unpack {
		return r.Rows[i], ptr.Add(stream, offset)
	}
	return ptr.Add(stream, offset), r.Rows[i]
}

func (r *Rows) addresses() *int { return (*int)(unsafe.Pointer(&r.Rows[0])) }

// dim returns the loop over the rows, for assembly alone.
func (r *Rows) dim(stride int) nest.Dim {
	if r.Unpack {
		return nest.Dim{Count: len(r.Rows), DstList: r.addresses(), Src: stride}
	}
	return nest.Dim{Count: len(r.Rows), Dst: stride, SrcList: r.addresses()}
}

// origins returns what the offsets of [Rows.dim] count from.
func (r *Rows) origins(stream unsafe.Pointer) (dst, src unsafe.Pointer) {
	if r.Unpack {
		return nil, stream
	}
	return stream, nil
}
