package datatype

import (
	"sync"
	"sync/atomic"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/limit"
)

// Commit compiles t now, which cannot fail. Otherwise its first use does.
func (t *Type) Commit() { t.Program() }

// IsCommitted reports whether t has been compiled, by Commit or by use.
// Predefined types count as committed. Committing a type does not commit those
// that it was built from.
func (t *Type) IsCommitted() bool { return t.IsPredefined() || t.view().program.Load() != nil }

// Loop commits t and returns the optimised loop that moves one copy. That of
// a nil or zero Type is empty.
func (t *Type) Loop() *dataloop.Loop { return t.Program().Loop() }

// Program commits t and returns the program that moves its bytes, or nil for a
// nil or zero Type. The program knows nothing of basic types.
func (t *Type) Program() *dataloop.Program { return t.programOr(compileBytes) }

// programOr takes the slow path as a parameter, because the compiler then
// rates the call cheap enough to inline Program.
func (t *Type) programOr(compile func(*desc) *dataloop.Program) *dataloop.Program {
	if t == nil || t.d == nil {
		return nil
	}
	if p := t.d.program.Load(); p != nil {
		return p
	}
	return compile(t.d)
}

func compileBytes(d *desc) *dataloop.Program { return lowering{}.compile(d, &d.program) }

// TypedProgram is like Program, but each basic type, and each pair as a whole,
// stays a leaf of its own whose [dataloop.Element] is its *Type. Reductions
// and stretches run on it. It is compiled on first use.
func (t *Type) TypedProgram() *dataloop.Program {
	if t.desc() == nil {
		return nil
	}
	cache := &t.d.extras().typedProgram
	if p := cache.Load(); p != nil {
		return p
	}
	return lowering{typed: true}.compile(t.d, cache)
}

// A lowering translates descriptions to loops, level by level. It spells each
// constructor in the plainest way and leaves the rest to dataloop's optimiser.
type lowering struct{ typed bool }

// built drops a builder's error. Constructors refuse all that a builder would,
// and were that ever untrue, the nil result would make every builder above it
// fail too and leave the type with no program.
func built[T any](v *T, _ error) *T { return v }

func (w lowering) compile(d *desc, cache *atomic.Pointer[dataloop.Program]) *dataloop.Program {
	return publish(cache, built(dataloop.NewProgram(w.loop(d), d.extent)))
}

// loop lowers each description once, so what types share, their loops share.
func (w lowering) loop(d *desc) *dataloop.Loop {
	cache := &d.loop
	if w.typed {
		cache = &d.extras().typedLoop
	}
	if l := cache.Load(); l != nil {
		return l
	}
	return publish(cache, w.lower(d))
}

func (w lowering) lower(d *desc) *dataloop.Loop {
	switch {
	case d.size == 0:
		return built(dataloop.Contig(0))
	case d.basic != nil && w.typed:
		return built(dataloop.Tag(d.typ(), lowering{}.loop(d)))
	case d.members != nil:
		return w.lowerStruct(d)
	case d.basic != nil:
		return built(dataloop.Contig(d.size))
	}
	old := w.loop(d.old)
	switch d.by {
	case ByContiguous:
		return repeated(d.nums[0], d.old.extent, old)
	case ByVector, ByHVector:
		count, blockLen, stride := d.nums[0], d.nums[1], d.nums[2]
		return repeated(count, stride*d.scale(), repeated(blockLen, d.old.extent, old))
	case ByIndexed, ByHIndexed, ByIndexedBlock, ByHIndexedBlock:
		return lowerIndexed(d, old)
	case BySubarray, ByDarray:
		return lowerArray(d, old)
	}
	return old // dup and resized move no data
}

// repeated ignores the stride of a single copy, which may have overflowed.
func repeated(count, stride int, l *dataloop.Loop) *dataloop.Loop {
	if count == 1 {
		return l
	}
	return built(dataloop.Vector(0, count, stride, l))
}

func (w lowering) lowerStruct(d *desc) *dataloop.Loop {
	offsets := make([]int, 0, len(d.members))
	children := make([]*dataloop.Loop, 0, len(d.members))
	for i, member := range d.members {
		if count, offset := d.field(i); count > 0 && member.size > 0 {
			offsets = append(offsets, offset)
			children = append(children, repeated(count, member.extent, w.loop(member)))
		}
	}
	return built(dataloop.Struct(offsets, children))
}

// offsetPool holds room for displacements in bytes, which the builders copy.
var offsetPool = sync.Pool{New: func() any { return new([]int) }}

func lowerIndexed(d *desc, old *dataloop.Loop) *dataloop.Loop {
	blockLen, blockLens, displs := d.blocks()
	offsets := displs
	if scale := d.scale(); scale != 1 {
		room := offsetPool.Get().(*[]int)
		defer offsetPool.Put(room)
		*room = limit.Grow((*room)[:0], len(displs))
		offsets = (*room)[:len(displs)]
		for i, displ := range displs {
			offsets[i] = displ * scale // wraps only for an empty block
		}
	}
	if blockLens == nil {
		return built(dataloop.BlockIndexed(offsets, repeated(blockLen, d.old.extent, old)))
	}
	return built(dataloop.Indexed(offsets, blockLens, d.old.extent, old))
}

func lowerArray(d *desc, l *dataloop.Loop) *dataloop.Loop {
	var buf [usualDims]axis
	offset, stride := 0, d.old.extent
	axes := d.axes(buf[:0])
	for i := range axes {
		x := &axes[i]
		offset += x.start * stride
		if i == len(axes)-1 && x.blocks == 1 && x.tail == 0 { // the usual case takes no loop for the offset
			return built(dataloop.Vector(offset, x.blockLen, stride, l))
		}
		blocks := repeated(x.blocks, x.step*stride, repeated(x.blockLen, stride, l))
		if x.tail > 0 {
			tail := repeated(x.tail, stride, l)
			blocks = built(dataloop.Struct([]int{0, x.blocks * x.step * stride}, []*dataloop.Loop{blocks, tail}))
		}
		l = blocks
		stride *= x.size
	}
	return built(dataloop.Vector(offset, 1, 0, l))
}
