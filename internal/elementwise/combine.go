package elementwise

import (
	"unsafe"

	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/ptr"
	"github.com/ddt/ddt/internal/staging"
)

// A Reduction is an operation, prepared for regions of one type and shape. It is immutable.
type Reduction struct {
	layout   *Layout
	elements *Plan
	choice   choice
	// An action for each element: for incoming elements in a stream, and for those in
	// memory of the same layout. A user's operation has only the first.
	actions, alike []Action
}

// Reduction prepares op for regions of l that have the given shape. If op does not
// suit some element, it returns that element instead.
func (l *Layout) Reduction(op Op, shape Shape) (_ *Reduction, unsuited *element.Type) {
	if r := l.reductions[op][shape].Load(); r != nil {
		return r, nil
	}
	var actions, alike []Action
	for _, e := range l.Elements {
		if !op.suits(e) {
			return nil, e
		}
		actions, alike = append(actions, op.action(e, false)), append(alike, op.action(e, true))
	}
	r := &Reduction{l, l.planFor(shape), l.chooseReduction(shape, actions), actions, alike}
	l.reductions[op][shape].Store(r)
	return r, nil
}

// CustomReduction is [Layout.Reduction] for a user's operation, and is not remembered.
// functions has one for each element of l, which combines a batch of them.
func (l *Layout) CustomReduction(functions map[*element.Type]func(acc, in []byte), shape Shape) *Reduction {
	actions := make([]Action, len(l.Elements))
	for i, e := range l.Elements {
		combine := functions[e]
		actions[i] = Action{ReadsDst: true, Func: func(acc, in []byte) (int, error) {
			combine(acc, in)
			return len(acc) / e.Size, nil
		}}
	}
	return &Reduction{l, l.planFor(shape), l.chooseReduction(shape, actions), actions, nil}
}

// MayStage reports whether r is faster on a region that is known to name no byte twice.
func (r *Reduction) MayStage() bool { return r.choice.long == staged }

// TakesAlike reports whether [Reduction.CombineAlike] is the best way for r to combine
// memory of its own layout.
func (r *Reduction) TakesAlike() bool { return r.alike != nil && r.choice.usual != staged }

// CombineAlike combines size stream bytes of two places in memory that both hold copies
// of r's type. dst and src are their first stream bytes. The two ranges begin at dstPos
// and srcPos, which are equal unless both places are blocks of one kind of element.
func (r *Reduction) CombineAlike(dst unsafe.Pointer, dstPos int, src unsafe.Pointer, srcPos, size int) {
	if r.choice.usual == asStream {
		r.alike[0].Kernel.Block(ptr.Add(dst, dstPos), ptr.Add(src, srcPos), size)
	} else if !r.alike[0].isNone() {
		r.elements.applyAlike(r.alike, dst, src, dstPos, dstPos+size)
	}
}

// A Combiner combines a native stream into one region.
type Combiner struct {
	// Reduction is nil for a zipped region.
	*Reduction
	// Columns has a combiner for each column of a zipped region.
	Columns []Combiner
	// Distinct says that the region names no byte twice or, if it is zipped, that no
	// two columns share one. Elements may then be combined in any order.
	Distinct bool
}

// Combine combines the whole elements in p into r. The range is not empty, and begins
// at position pos.
func (c *Combiner) Combine(r *plan.Region, p []byte, pos int) {
	if c.Reduction == nil {
		c.combineColumns(r.Zip, p, pos)
		return
	}
	switch m := c.choice.methodFor(len(p)); {
	case m == asStream:
		c.actions[0].Kernel.Dense(r.Bytes(pos, len(p)), p)
	case c.actions[0].isNone():
	case m == staged && c.Distinct:
		c.combineStaged(r, p, pos)
	default:
		c.layout.apply(c.elements, operation{actions: c.actions}, r, p, pos)
	}
}

// combineStaged packs, combines and unpacks a chunk at a time.
func (c *Combiner) combineStaged(r *plan.Region, p []byte, pos int) {
	b := staging.Get()
	defer b.Release()
	each := c.layout.elementSize
	for limit := max(r.ChunkSize()/each, 1) * each; len(p) > 0; {
		packed := b.Sized(min(len(p), limit))
		r.Move(plan.Pack, packed, pos)
		c.elements.applyPacked(&c.actions[0], packed, p[:len(packed)])
		r.Move(plan.Unpack, packed, pos)
		p, pos = p[len(packed):], pos+len(packed)
	}
}

// combineColumns takes batches of records column by column. It goes field by field
// through a partial record, and wherever the order of two columns could matter.
func (c *Combiner) combineColumns(z *plan.Zip, p []byte, pos int) {
	b := staging.Get()
	defer b.Release()
	for len(p) > 0 {
		record, into := pos/z.Record, pos%z.Record
		count := min(len(p), plan.MinChunk) / z.Record
		size := count * z.Record
		if into == 0 && count > 1 && c.Distinct {
			for i := range z.Columns {
				fields := b.Sized(count * z.Columns[i].Field)
				z.Gather(i, fields, p)
				c.Columns[i].Combine(&z.Columns[i].Region, fields, record*z.Columns[i].Field)
			}
		} else {
			i := z.ColumnAt(into)
			column := &z.Columns[i]
			size = min(len(p), column.Start+column.Field-into)
			c.Columns[i].Combine(&column.Region, p[:size], record*column.Field+into-column.Start)
		}
		p, pos = p[size:], pos+size
	}
}
