package datatype

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/tiling"
)

// Tile reorders a message so that it moves fast in chunks of chunk bytes. Use it
// when a large transpose, or any other permutation of axes, has to go through a
// buffer of a fixed size. In the usual order, each chunk of such a message uses only
// a few bytes of every cache line that it touches.
//
// send and recv describe one copy of the message in the sender's and in the
// receiver's memory. The results move every byte to the same place as send and recv
// do, but tile by tile. A tile has at most chunk bytes, and has long runs in both
// memories. Bounds and signatures do not change.
//
// The sender must use tiledSend, and the receiver tiledRecv, from calls with the
// same three arguments. The results depend on nothing else, so the two ends may call
// Tile separately, on any platform and in any version. docs/formats.md has the rule.
//
// Tile works on whatever nested loops with constant strides can describe, whichever
// constructors built it. It returns send and recv themselves if either is irregular,
// if recv is larger than send or may name a byte twice, or if there is nothing to gain.
//
// If the types do not match, the error is that of [Match]; a type that holds only
// bytes matches any other. A chunk below 1 is [ErrArgument].
func Tile(send, recv *Type, chunk int) (tiledSend, tiledRecv *Type, err error) {
	if err := checkTile(send, recv, chunk); err != nil {
		return nil, nil, err
	}
	if send.Size() <= chunk || send.Size() != recv.Size() {
		return send, recv, nil
	}
	r := newNestReader()
	p, ok := pairNests(r.nestOf(send.d), r.nestOf(recv.d))
	if !ok || !r.nestOf(recv.d).isDisjoint() {
		return send, recv, nil
	}
	bands := tiling.Cut(p.axes, p.itemSize, chunk)
	if bands == nil {
		return send, recv, nil
	}
	if tiledSend, err = tiledType(send.d, p.items[tiling.Send], bands, tiling.Send); err != nil {
		return nil, nil, err
	}
	if tiledRecv, err = tiledType(recv.d, p.items[tiling.Recv], bands, tiling.Recv); err != nil {
		return nil, nil, err
	}
	return tiledSend, tiledRecv, nil
}

func checkTile(send, recv *Type, chunk int) error {
	const op = "Tile"
	switch {
	case send.desc() == nil:
		return noType(op, "send")
	case recv.desc() == nil:
		return noType(op, "recv")
	case chunk < 1:
		return badArgument(op, "chunk is %d, must be positive", chunk)
	}
	err := Match(send, 1, recv, 1)
	if errors.Is(err, ErrMismatch) && (holdsOnlyBytes(send) || holdsOnlyBytes(recv)) {
		return Match(Must(Contiguous(send.Size(), Byte)), 1, Byte, recv.Size())
	}
	return err
}

func holdsOnlyBytes(t *Type) bool {
	for basic := range t.BasicCounts() {
		if basic.Kind() != KindByte && basic.Kind() != KindPacked {
			return false
		}
	}
	return true
}

// isDisjoint reports whether n is sure to name no byte in two of its items: each
// stride, in ascending order, steps over all that the shorter strides span.
func (n itemNest) isDisjoint() bool {
	span := uint(n.item.data.hi - n.item.data.lo)
	byStride := func(a, b nestAxis) int { return cmp.Compare(checked.Abs(a.stride), checked.Abs(b.stride)) }
	for _, x := range slices.SortedFunc(slices.Values(n.axes), byStride) {
		if checked.Abs(x.stride) < span {
			return false
		}
		span += uint(x.count-1) * checked.Abs(x.stride)
	}
	return true
}

// A nestPair is the two sides of a message, cut into the same items and axes.
type nestPair struct {
	itemSize int
	items    [2]itemNest   // the first item, on each side
	axes     []tiling.Axis // the fastest first
}

// pairNests pairs two nests of the same size. It fails if their axes cannot be split
// into common ones, as with rows of 2 on one side and rows of 3 on the other.
func pairNests(send, recv itemNest) (p nestPair, ok bool) {
	p.itemSize = send.item.size / gcd(send.item.size, recv.item.size) * recv.item.size
	var rest [2][]nestAxis
	for side, n := range []itemNest{tiling.Send: send, tiling.Recv: recv} {
		rest[side], p.items[side] = slices.Clone(n.axes), itemNest{item: n.item, offset: n.offset}
		for need := p.itemSize / n.item.size; need > 1; {
			count := min(need, rest[side][0].count)
			stride, ok := takeSteps(&rest[side], count)
			if !ok || need%count != 0 {
				return p, false
			}
			p.items[side], need = p.items[side].repeat(count, stride), need/count
		}
	}
	for len(rest[tiling.Send]) > 0 {
		x := tiling.Axis{Count: min(rest[tiling.Send][0].count, rest[tiling.Recv][0].count)}
		for side := range rest {
			if x.Stride[side], ok = takeSteps(&rest[side], x.Count); !ok {
				return p, false
			}
		}
		p.axes = append(p.axes, x)
	}
	return p, true
}

// takeSteps splits an axis of count steps off the first of the axes, and returns
// its stride. It fails if count does not divide the length of that axis.
func takeSteps(axes *[]nestAxis, count int) (stride int, ok bool) {
	x := (*axes)[0]
	if x.count == count {
		*axes = (*axes)[1:]
	} else {
		(*axes)[0] = nestAxis{x.count / count, x.stride * count}
	}
	return x.stride, x.count%count == 0
}

// tiledType returns one side of the bands, as a type with the markers of plain.
func tiledType(plain *desc, item itemNest, bands []tiling.Band, side int) (*Type, error) {
	var c chain
	var fields []Field
	for _, band := range bands {
		var row []Field
		for _, box := range band.Row {
			n := item
			for _, x := range box.Axes {
				n = n.repeat(x.Count, x.Stride[side])
			}
			t := n.item.typ()
			for _, x := range n.axes {
				t = c.keep(HVector(x.count, 1, x.stride, t))
			}
			row = append(row, Field{1, item.offset + box.Offset[side], t})
		}
		t := c.keep(Struct(row...))
		for _, x := range band.Axes {
			t = c.keep(HVector(x.Count, 1, x.Stride[side], t))
		}
		fields = append(fields, Field{1, 0, t})
	}
	switch {
	case plain.hasLower && plain.hasUpper:
		return c.keep(Resized(c.keep(Struct(fields...)), plain.lb, plain.extent)), c.err
	case plain.hasLower:
		fields = append(fields, Field{1, plain.lower.lo, named("MPI_LB")}, Field{1, plain.lower.hi, named("MPI_LB")})
	case plain.hasUpper:
		fields = append(fields, Field{1, plain.upper.lo, named("MPI_UB")}, Field{1, plain.upper.hi, named("MPI_UB")})
	}
	return c.keep(Struct(fields...)), c.err
}
