package plan

import (
	"math/bits"
	"unsafe"

	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/ptr"
)

// A Mode is the direction of a move, and how it treats the caches.
type Mode uint8

// The directions.
const (
	Pack   Mode = 0 // from memory to the stream
	Unpack Mode = 1 // from the stream to memory

)

// How a move treats the caches.
const (
	streaming  Mode = 2 << iota // long runs are stored past the caches
	cold                        // the message lies in main memory; see prefetch.go
	prefetched                  // it does, and this range has been prefetched
)

// Sized returns the mode for moving a whole message of size bytes in m's direction.
// A message that outgrows the caches is stored past them, which saves reading every
// line that it overwrites.
func (m Mode) Sized(size int) Mode {
	if size >= minStreamed && outgrowsCaches(machine.Current(), size) {
		return m | streaming | cold
	}
	return m
}

// Part is [Mode.Sized] for n bytes of a message of size bytes. Unpacked bytes stay in
// a cache only if the whole message does. Packed bytes are about to be read, so they
// stay in the caches unless they are too many. A short part is not worth a fence.
func (m Mode) Part(n, size int) Mode {
	switch {
	case n < MinChunk:
		return m
	case m == Pack && n < minStreamedPart:
		return m.Sized(size) &^ streaming
	}
	return m.Sized(size)
}

func (m Mode) unpacks() bool { return m&Unpack != 0 }

// A pass is what stays the same during one move.
type pass struct {
	*machine.Machine
	Mode
}

func (p pass) orient(stream, mem unsafe.Pointer) (dst, src unsafe.Pointer) {
	if p.unpacks() {
		return mem, stream
	}
	return stream, mem
}

// finish ends a pass, whose stores may have gone past the caches.
func (p pass) finish() {
	if p.Mode&streaming != 0 {
		kernel.Fence(p.Tier)
	}
}

// move cuts a range into the end of one step, whole steps, and the start of
// another, and goes down into the partial ones.
func (n *Node) move(p pass, stream, mem unsafe.Pointer, pos, size int) {
	for n.kind != block {
		if p.Mode&cold != 0 && n.prefetches(size) {
			n.moveCold(p, stream, mem, pos, size)
			return
		}
		if size <= n.longestRow && p.Mode&streaming == 0 {
			n.moveRow(p, stream, mem, pos, size)
			return
		}
		if size == n.size {
			n.moveSteps(p, stream, mem, 0, n.count)
			return
		}
		if n.hasFewRuns(size) {
			n.moveFewRuns(p, stream, mem, pos, size)
			return
		}
		first, into := n.find(pos)
		if into > 0 {
			offset, length, child := n.step(first)
			head := length - into
			if head >= size {
				n, mem, pos = child, ptr.Add(mem, offset), into
				continue
			}
			if child.kind == block {
				p.moveBlock(stream, ptr.Add(mem, offset+into), head)
			} else {
				child.move(p, stream, ptr.Add(mem, offset), into, head)
			}
			first, stream, size = first+1, ptr.Add(stream, head), size-head
		}
		count, whole := n.fit(first, size)
		if count > 0 {
			n.moveSteps(p, stream, mem, first, count)
		}
		if whole == size {
			return
		}
		offset, _, child := n.step(first + count)
		n, stream, mem, pos, size = child, ptr.Add(stream, whole), ptr.Add(mem, offset), 0, size-whole
	}
	p.moveBlock(stream, ptr.Add(mem, pos), size)
}

func (p pass) moveBlock(stream, mem unsafe.Pointer, size int) {
	if p.unpacks() {
		stream, mem = mem, stream
	}
	p.copyBlock(stream, mem, size)
}

// step returns step i: the first size bytes of child, at offset.
func (n *Node) step(i int) (offset, size int, child *Node) {
	switch {
	case n.offsets == nil:
		return i * n.stride, n.child.size, n.child
	case n.kind == repeat:
		return n.offsets[i], n.child.size, n.child
	}
	if child = n.child; child == nil {
		child = n.children[i]
	}
	return n.offsets[i], n.starts.At[i+1] - n.starts.At[i], child
}

// start returns the stream position of step i.
func (n *Node) start(i int) int {
	if n.kind == repeat {
		return i * n.child.size
	}
	return n.starts.At[i]
}

// find returns the step that holds position pos, and how far into it that is.
func (n *Node) find(pos int) (step, into int) {
	switch {
	case pos == 0:
		return 0, 0
	case n.kind == repeat:
		return divide(pos, n.child.size)
	}
	step = n.starts.Find(pos)
	return step, pos - n.starts.At[step]
}

// fit returns how many whole steps from step first on fit in room bytes, and their
// size. At least room bytes of n follow the start of step first.
func (n *Node) fit(first, room int) (count, size int) {
	if n.kind == repeat {
		count, rest := divide(room, n.child.size)
		return count, room - rest
	}
	start := n.starts.At[first]
	if start+room == n.size {
		return n.count - first, room
	}
	end := n.starts.Find(start + room)
	return end - first, n.starts.At[end] - start
}

// divide returns a/b and a%b, for a >= 0 and b > 0. Most divisors are powers of two, and
// most other numbers fit 32 bits, which some processors divide several times as fast.
func divide(a, b int) (quotient, rest int) {
	if b&(b-1) == 0 {
		return a >> (bits.TrailingZeros(uint(b)) & 63), a & (b - 1)
	}
	if uint64(a|b)>>32 == 0 {
		quotient = int(uint32(a) / uint32(b))
	} else {
		quotient = int(uint(a) / uint(b))
	}
	return quotient, a - quotient*b
}

// LongBlock finds the first run of at least long bytes of one block within stream
// bytes [pos, end). It returns the run's position, offset and size, or a size of 0 if
// there is none. It looks at no step that begins at or after position limit.
func (n *Node) LongBlock(pos, limit, end, long int) (at, offset, size int) {
	switch {
	case n.longest < long || end-pos < long || n.order != inStream:
		return 0, 0, 0
	case n.kind == block:
		return pos, pos, end - pos
	}
	for i, into := n.find(pos); pos < min(limit, end); i, into = i+1, 0 {
		start := pos - into
		base, length, child := n.step(i)
		if at, offset, size = child.LongBlock(into, limit-start, min(length, end-start), long); size > 0 {
			return start + at, base + offset, size
		}
		pos = start + length
	}
	return 0, 0, 0
}
