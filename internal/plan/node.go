package plan

import (
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/position"
)

// A Node is the plan for one loop, which is not empty. Offsets count from its
// first stream byte. It is immutable, but for the Set methods, with which
// a caller plans into a node of its own.
type Node struct {
	kind    kind
	order   order // of a repeat
	passes  bool  // moving it across several steps takes several passes over them
	flat    bool  // it is a repeat of a block that is short enough for the kernel
	records bool  // it is a repeat in stream order, which is best moved by its child's table
	axes    int8  // of the nest that it is; -1 if it has a list or a struct inside
	machine *machine.Machine

	size, count int
	stride      int   // of a repeat without offsets
	child       *Node // of a repeat; of a list without children, that of which each step is a prefix
	offsets     []int

	lo, hi  int  // the span of its memory
	moves   int  // plain loads and stores that it takes, about
	pages   int  // that it touches, at most
	longest int  // of its blocks
	widest  uint // of its strides
	chunk   int  // see ChunkSize; 0 if any will do
	most    int  // steps of a repeat to take at once

	shuffles *[2]shuffle // of a repeat, for packing and unpacking
	*lists
}

type kind uint8

const (
	block kind = iota
	repeat
	runs
	sequence
)

// An order is the order in which the bytes of a repeat's steps are moved.
type order uint8

const (
	inStream order = iota
	inTiles        // as a permutation of a nest; see permute.go
	inBands        // a few steps of the child at a time, through many steps
)

// lists is what only irregular nodes have, and nests short enough for a table.
type lists struct {
	starts   *position.Starts
	children []*Node
	groups   []group
}

// Machine returns what n was planned for. Blocks are shared between all plans,
// and follow the current machine.
func (n *Node) Machine() *machine.Machine {
	if n.machine == nil {
		return machine.Current()
	}
	return n.machine
}

// IsBlock reports whether the stream lies in memory just as it is.
func (n *Node) IsBlock() bool { return n.kind == block }

// isTable reports whether one table moves all of n.
func (n *Node) isTable() bool { return n.lists != nil && !n.passes }

func (n *Node) span() uint { return uint(n.hi - n.lo) }

// shortBlocks spares most plans the allocation of their leaves.
var shortBlocks = func() (blocks [129]Node) {
	for size := 1; size < len(blocks); size++ {
		blocks[size].setBlock(size)
	}
	return blocks
}()

// Block plans size consecutive bytes.
func Block(size int) *Node { return BlockIn(size, func() *Node { return new(Node) }) }

// BlockIn is [Block] with a source of zero nodes, of which it needs at most one.
func BlockIn(size int, space func() *Node) *Node {
	if size < len(shortBlocks) {
		return &shortBlocks[size]
	}
	n := space()
	n.setBlock(size)
	return n
}

func (n *Node) setBlock(size int) {
	*n = Node{size: size, hi: size, longest: size, moves: kernel.CountMoves(size), pages: size/page + 1}
}

// Repeat makes the zero n the plan for count > 1 copies of child that lie stride
// apart, and returns it.
func (n *Node) Repeat(m *machine.Machine, count, stride int, child *Node) *Node {
	n.SetRepeat(m, count, stride, child)
	n.planShuffles()
	n.planTable()
	return n
}

// List plans a copy of child at each of the offsets, which it keeps. All of
// them lie within [lo, hi).
func List(m *machine.Machine, offsets []int, lo, hi int, child *Node) *Node {
	n := new(Node)
	n.SetList(m, offsets, lo, hi, child)
	n.planTable()
	return n
}

// SetList makes the zero n what [List] returns, without the tables that would have to be
// allocated, and that a list which is used once does not win back. The first
// offset need not be 0.
func (n *Node) SetList(m *machine.Machine, offsets []int, lo, hi int, child *Node) {
	n.machine, n.count, n.offsets, n.lo, n.hi, n.axes = m, len(offsets), offsets, lo, hi, -1
	n.planSteps(child, n.span())
}

// SetPrefix makes the zero n the first size bytes of whole, without allocating. They are
// all of whole, or whole steps of it if it is a repeat with a stride.
func (n *Node) SetPrefix(whole *Node, size int) {
	switch {
	case whole.kind == block:
		n.setBlock(size)
	case size == whole.size:
		*n = *whole
	default:
		n.SetRepeat(whole.machine, size/whole.child.size, whole.stride, whole.child)
		n.shuffles = whole.shuffles
	}
}

// SetRepeat makes the zero n what [Node.Repeat] does, without tables, for any count > 0.
func (n *Node) SetRepeat(m *machine.Machine, count, stride int, child *Node) {
	reach := (count - 1) * stride
	n.machine, n.count, n.stride, n.lo, n.hi, n.axes = m, count, stride, child.lo+min(reach, 0), child.hi+max(reach, 0), -1
	if child.axes >= 0 && child.axes < nest.MaxAxes {
		n.axes = child.axes + 1
	}
	n.planSteps(child, checked.Abs(stride))
}

// planSteps completes the repeat n, two of whose steps lie at most jump apart.
func (n *Node) planSteps(child *Node, jump uint) {
	n.kind, n.child, n.size, n.moves = repeat, child, n.count*child.size, n.count*child.moves
	n.pages = int(min(uint(n.count)*uint(child.pages), n.span()/page+1))
	n.longest, n.chunk = child.longest, child.chunk
	n.passes, n.flat = child.kind != block, child.kind == block && child.size < minCopied

	distance := n.distance()
	n.widest = max(child.widest, distance)
	if n.pages < maxCallPages {
		jump = 0
	}
	n.most = perCall(child.moves, child.pages, jump)
	if child.passes && !child.isLong() { // long blocks share no lines that a pass could keep for the next
		lines := min(child.span(), uint(child.moves)*cacheLine)
		n.most = min(n.most, perBatch(n.machine, uint(child.size)/2+lines/2+1)/2+1)
	}
	if child.kind == repeat {
		n.planOrder(distance)
	}
	n.records = child.isTable() && child.shuffles == nil && n.order == inStream && !rowsBeatTable(child, n.count)
}

// planOrder finds the repeats that stream order would make fetch every cache
// line many times.
func (n *Node) planOrder(distance uint) {
	child := n.child
	transposed := isTransposed(distance, child)
	_, hasTiles := kernel.TileOf(n.machine.Tier, minTile, min(child.longest, minTile/2))
	manyRuns := child.size/child.longest > maxStreams
	switch {
	case n.axes > 0 && (child.order == inTiles || continuesFarBlocks(n, distance)),
		n.axes > 0 && transposed && n.moves >= minTiledMoves/4 && (manyRuns || hasTiles && child.size >= minTile):
		n.order = inTiles
	case transposed && child.count > minBand && child.distance() >= cacheLine && child.child.moves <= maxCallMoves/minBand:
		n.order = inBands
	default:
		return
	}
	n.planChunk(distance)
}

// Ragged plans listed ranges: step i is the first bytes of child, which is a
// block or a repeat, at offsets[i]. It keeps its arguments.
func Ragged(m *machine.Machine, offsets []int, starts *position.Starts, lo, hi int, child *Node) *Node {
	if list := splitRanges(m, offsets, starts.At, lo, hi, child); list != nil {
		return list
	}
	n := newIrregular(m, offsets, starts, lo, hi)
	n.child, n.longest, n.widest, n.chunk = child, child.longest, child.widest, child.chunk
	if child.kind == block {
		n.kind, n.moves = runs, min(n.count+n.count/2+n.size/32, n.size)
		n.pages = min(n.pages, n.count+n.size/page)
	} else {
		elements := n.size / child.child.size
		n.moves, n.pages = elements*child.child.moves, min(n.pages, elements*child.child.pages)
	}
	n.planGroups()
	return n
}

// splitRanges returns the list of all elements of some ranges, or nil if the
// ranges are better left whole.
func splitRanges(m *machine.Machine, offsets, starts []int, lo, hi int, child *Node) *Node {
	size, element, stride := starts[len(offsets)], child.child, child.stride
	if child.kind == block {
		// The search ends as soon as the common divisor is too small.
		stride = child.size
		for i := 0; i < len(offsets) && splitsIntoElements(len(offsets), size/stride, true); i++ {
			stride = gcd(stride, starts[i+1]-starts[i])
		}
		element = Block(stride)
	}
	if !splitsIntoElements(len(offsets), size/element.size, child.kind == block) {
		return nil
	}
	each := make([]int, 0, size/element.size)
	for i, offset := range offsets {
		for at := starts[i]; at < starts[i+1]; at, offset = at+element.size, offset+stride {
			each = append(each, offset)
		}
	}
	return List(m, each, lo, hi, element)
}

// Sequence plans each child at its offset. It keeps its arguments.
func Sequence(m *machine.Machine, offsets []int, starts *position.Starts, lo, hi int, children []*Node) *Node {
	n := newIrregular(m, offsets, starts, lo, hi)
	n.children = children
	pages := 0
	for _, c := range children {
		n.moves, pages = n.moves+c.moves, pages+c.pages
		n.longest, n.widest, n.chunk = max(n.longest, c.longest), max(n.widest, c.widest), max(n.chunk, c.chunk)
	}
	if n.pages = min(n.pages, pages); n.isLong() && n.moves <= maxTabledMoves {
		return n.asRuns()
	}
	n.planGroups()
	return n
}

// asRuns returns the plan for all runs of n, which are few. One kernel then takes the
// long ones together with the short ones between them.
func (n *Node) asRuns() *Node {
	all, longest := n.appendRuns(nil, 0, 0, 0, n.size), 0
	offsets, starts := make([]int, len(all)), &position.Starts{At: make([]int, len(all)+1)}
	for i, r := range all {
		offsets[i], starts.At[i+1], longest = r.Src, r.Dst+r.Size, max(longest, r.Size)
	}
	starts.Index()
	return Ragged(n.machine, offsets, starts, n.lo, n.hi, Block(longest))
}

func newIrregular(m *machine.Machine, offsets []int, starts *position.Starts, lo, hi int) *Node {
	return &Node{
		kind: sequence, machine: m, axes: -1, size: starts.At[len(offsets)], count: len(offsets), offsets: offsets,
		lo: lo, hi: hi, pages: (hi-lo)/page + 1, lists: &lists{starts: starts},
	}
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
