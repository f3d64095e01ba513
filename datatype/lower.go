package datatype

import (
	"sync"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/access"
	"github.com/ddt/ddt/internal/compiled"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/limit"
)

var loops = dataloop.Internal.Export(&access.Key)

// Commit compiles t now, so that its first use does not have to. Calling it is
// optional, and it cannot fail.
func (t *Type) Commit() { t.compiled() }

// IsCommitted reports whether t has been compiled, by Commit or by use.
// Predefined types count as committed. Committing a type does not commit the
// types that it was built from.
func (t *Type) IsCommitted() bool { return t.IsPredefined() || t.view().compiled.Load() != nil }

// Loop commits t and returns its compiled form: the optimised loop that moves one
// copy. Print it to see what ddt made of a type. The loop of a nil or zero Type is
// empty.
func (t *Type) Loop() *dataloop.Loop {
	if c := t.compiled(); c != nil {
		return c.Loop(1)
	}
	return built(dataloop.Contig(0))
}

// compiled commits t and returns its compiled form, or nil for a nil or zero Type.
func (t *Type) compiled() *compiled.Type { return t.compiledOr((*desc).commit) }

// compiledOr takes the slow path as a parameter, because the compiler then rates
// its callers cheap enough to inline.
func (t *Type) compiledOr(commit func(*desc) *compiled.Type) *compiled.Type {
	if t == nil || t.d == nil {
		return nil
	}
	if c := t.d.compiled.Load(); c != nil {
		return c
	}
	return commit(t.d)
}

func (d *desc) commit() *compiled.Type { return publish(&d.compiled, d.compile()) }

// compile returns a compiled form of d, and does not commit d.
func (d *desc) compile() *compiled.Type {
	if e := d.extra.Load(); e != nil && e.asItem.Load() != nil {
		return e.asItem.Load()
	}
	item := d
	for item.repeatsOld() {
		item = item.old
	}
	if item == d || d.size == 0 {
		return compiled.New(d, lowering{}.loop(d), d.extent, nil)
	}
	c := item.compiled.Load()
	if c == nil {
		c = publish(&item.extras().asItem, item.compile())
	}
	return compiled.New(d, lowering{}.loop(d), d.extent, c)
}

// repeatsOld reports whether d is copies of d.old at whole multiples of its extent, and
// has such a multiple as its own extent.
func (d *desc) repeatsOld() bool {
	switch d.by {
	case ByContiguous, ByVector, ByIndexed, ByIndexedBlock, BySubarray, ByDarray:
		return d.old.extent > 0 && d.extent%d.old.extent == 0
	}
	return false
}

// String is part of [compiled.Description].
func (d *desc) String() string { return d.typ().String() }

// TypedLoop is part of [compiled.Description].
func (d *desc) TypedLoop() *dataloop.Loop { return lowering{typed: true}.loop(d) }

// Unit is part of [compiled.Description].
func (d *desc) Unit() (size int, only *element.Type) {
	if d.unit.isBasic() {
		only = d.unit.asElement()
	}
	return d.unit.size, only
}

// asElement returns the engine's description of the basic type or pair d.
func (d *desc) asElement() *element.Type {
	cache := &d.extras().element
	if e := cache.Load(); e != nil {
		return e
	}
	f := element.Format{Kind: element.Kind(d.kind()), Size: d.size}
	e := &element.Type{Format: f, Number: f, Group: element.Group(d.basic.group), Description: d}
	switch d.kind() {
	case KindChar:
		e.Number.Kind = element.Kind(host.char)
	case KindPair:
		e.Value, e.Index = d.members[0].asElement(), d.members[1].asElement()
		_, e.IndexOffset = d.field(1)
	}
	return publish(cache, e)
}

// A lowering translates descriptions to loops, level by level. It spells each
// constructor in the plainest way and leaves the rest to dataloop's optimiser.
// A typed lowering tags each basic type and pair, so that only equal elements merge.
type lowering struct{ typed bool }

// built drops a builder's error, since constructors refuse all that a builder would.
func built(l *dataloop.Loop, _ error) *dataloop.Loop { return l }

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
		return loops.Tag(d.asElement(), lowering{}.loop(d))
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
