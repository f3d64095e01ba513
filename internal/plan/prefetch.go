package plan

import (
	"unsafe"

	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// In main memory, the hardware's prefetcher follows only a few long runs. A nest of many
// short runs, such as a tile of a large array, would wait for each cache line in turn. So
// a range of a cold nest first asks for all its lines in the order of their addresses,
// and is then moved as if it lay in the cache.
//
// A range prefetches every step that begins inside it, and always the whole step. A step
// that two ranges share is so fetched once, in runs of their full length:
//
//	steps       |    0    |    1    |    2    |    3    |
//	range            [-------------------)
//	prefetched            [-------------------)

// prefetches reports whether a cold range of size bytes of n goes to [Node.moveCold].
// A long range of a permutation does its own prefetching; see [pass.transposeBuffered].
func (n *Node) prefetches(size int) bool {
	return n.axes > 0 && n.longest <= maxPrefetchedRun && n.child.size <= maxPrefetched &&
		(n.order != inTiles || size <= maxPrefetched)
}

// moveCold is [Node.move] for a nest in main memory.
func (n *Node) moveCold(p pass, stream, mem unsafe.Pointer, pos, size int) {
	p.Mode = p.Mode&^cold | prefetched
	each := n.child.size
	first, into := divide(pos, each)
	first, last := first+min(into, 1), (pos+size-1)/each
	for done, end := 0, 0; done < size; done = end {
		if count := min(last+1-first, maxPrefetched/each); count > 0 {
			var x nest.Nest
			n.setNest(&x, first, count)
			x.Mirror()
			p.prefetch(uintptr(mem), &x)
			first += count
		}
		end = min(first*each-pos, size)
		n.move(p, ptr.Add(stream, done), mem, pos+done, end-done)
	}
}

// prefetch asks for the cache lines of the destination side of x, whose offsets count
// from base. It overwrites x.
func (p pass) prefetch(base uintptr, x *nest.Nest) {
	// Of a block that is stored past the caches, only partial lines at its ends are read.
	onlyEnds := p.unpacks() && p.Mode&streaming != 0 && x.Size >= minStreamed
	x.Sort()
	base += uintptr(x.Dst)
	run, axes := x.Size, x.Axes()
	for ; len(axes) > 0 && axes[0].Dst-minRunGap < run; axes = axes[1:] {
		run += (axes[0].Count - 1) * axes[0].Dst
	}
	if len(axes) == 0 || run < minPrefetchedRun || run > maxPrefetchedRun || onlyEnds && areWholeLines(base, run, axes) {
		return
	}
	var space [128]int
	offsets, inner, axes := listRuns(space[:], axes)
	cut, steps := axes[0], len(offsets)/inner
	for o, more := (nest.Odometer{}), true; more; more = o.Next(axes[1:]) {
		for i := 0; i < cut.Count; i += steps {
			at, list := base+uintptr(o.Dst+i*cut.Dst), offsets[:inner*min(steps, cut.Count-i)]
			if onlyEnds {
				kernel.Prefetch(p.Tier, at, 1, list)
				kernel.Prefetch(p.Tier, at+uintptr(run-1), 1, list)
			} else {
				for range prefetchTries {
					kernel.Prefetch(p.Tier, at, run, list)
				}
			}
		}
	}
}

// areWholeLines reports whether runs of size bytes at base, repeated along the destination
// side of axes, all begin and end with a cache line.
func areWholeLines(base uintptr, size int, axes []nest.Axis) bool {
	bits := int(base) | size
	for _, a := range axes {
		bits |= a.Dst
	}
	return bits%cacheLine == 0
}

// listRuns lists in space the destination offsets of the innermost axes, enough for one
// call of a kernel. The list holds some steps of rest[0], with inner offsets for each.
func listRuns(space []int, axes []nest.Axis) (offsets []int, inner int, rest []nest.Axis) {
	for inner = 1; ; inner, axes = len(offsets), axes[1:] {
		offsets = space[:inner*min(axes[0].Count, len(space)/inner)]
		for i := inner; i < len(offsets); i++ {
			offsets[i] = offsets[i-inner] + axes[0].Dst
		}
		if len(axes) == 1 || len(offsets) >= len(space)/4 {
			return offsets, inner, axes
		}
	}
}
