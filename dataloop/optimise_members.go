package dataloop

import "github.com/ddt/ddt/internal/limit"

// members is a struct under optimisation: children[i], which is not empty, has
// its first byte at offsets[i]. It owns its slices.
type members struct {
	offsets  []int
	children []*Loop
}

// maxSpliced is the most steps of a child that a struct takes over as its own.
// A bound keeps shared children shared.
const maxSpliced = 8

// splice adds child, which is not empty. If child is a short struct or a short list of
// runs, splice adds its steps instead, so that they can merge with their new neighbours.
func (ms *members) splice(offset int, child *Loop) {
	short := child.elem == nil && child.list != nil && child.count <= maxSpliced
	switch {
	case short && (child.kind == KindStruct || child.child.kind == KindContig):
		for i := range child.count {
			at, size, step := child.Step(i)
			if size < step.size {
				step = contig(0, size, step.elem)
			}
			ms.add(offset+at, step)
		}
	default:
		ms.add(offset, child)
	}
}

func (ms *members) add(offset int, child *Loop) {
	ms.offsets, ms.children = limit.Append(ms.offsets, offset), limit.Append(ms.children, child)
}

// optimise returns the cheapest loop for ms, and may overwrite the slices of ms.
func (ms members) optimise() *Loop {
	n := len(ms.offsets)
	if n == 0 {
		return empty
	}
	// Members that repeat with a period are an array of structs.
	if p := period(ms.offsets, func(i, j int) bool { return same(ms.children[i], ms.children[j]) }); p < n {
		first := members{limit.Clone(ms.offsets[:p]), limit.Clone(ms.children[:p])}
		return vector(ms.offsets[0], n/p, ms.offsets[p]-ms.offsets[0], first.optimise())
	}

	// Neighbours that one index list can describe become that list.
	var out members
	for i, j := 0, 0; i < n; i = j {
		for j = i + 1; j < n && listable(ms.children[i], ms.children[j]); {
			j++
		}
		out.add(ms.offsets[i], members{ms.offsets[i:j], ms.children[i:j]}.asList())
	}
	if len(out.children) == 1 {
		return out.children[0].at(out.offsets[0])
	}
	return out.loop()
}

func listable(a, b *Loop) bool {
	return a.kind == KindContig && b.kind == KindContig && a.elem == b.elem || same(a, b)
}

// asList returns one loop for members that are all listable. Its offset means nothing.
func (ms members) asList() *Loop {
	first := ms.children[0]
	if len(ms.children) == 1 {
		return first
	}
	b := blocks{limit.Clone(ms.offsets), make([]int, len(ms.offsets)), first.size, first}
	if first.kind == KindContig {
		b.stride, b.child = 1, contig(0, 1, first.elem)
	}
	for i, child := range ms.children {
		b.counts[i] = child.size / b.child.size
	}
	return b.optimise()
}

// loop returns ms as a struct loop, just as it is.
func (ms members) loop() *Loop {
	l := irregular(KindStruct, ms.offsets, nil)
	starts, apart := make([]int, len(ms.offsets)+1), 0
	for i, child := range ms.children {
		l.add(ms.offsets[i], 1, 0, &child.summary)
		ms.offsets[i] -= l.offset
		l.depth, starts[i+1], apart = max(l.depth, child.depth+1), l.size, apart+child.runs
	}
	l.list.children, l.list.starts.At, l.list.merges = ms.children, starts, l.runs < apart
	l.list.starts.Index()
	return l
}
