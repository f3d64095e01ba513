package plan

import (
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/position"
)

// A Node is the plan for one loop, which is not empty. Its offsets count from its
// first stream byte. A node is immutable once it is planned. The Set methods plan
// into a node that the caller owns, so that binding need not allocate.
type Node struct {
	kind   kind
	order  order // of a repeat
	passes bool  // inside a loop, it takes several passes over the loop's steps
	flat   bool  // it is a repeat of a block that is short enough for kernel.Blocks
	axes   int8  // the number of its axes if it is a nest or a block, and otherwise -1
	methods
	machine *machine.Machine

	size, count int   // its bytes in the stream, and its steps
	stride      int   // of a repeat without offsets
	child       *Node // of a repeat; of a list without children, each step is a prefix of it
	offsets     []int // of each step, if the steps are listed

	lo, hi  int  // its memory lies within offsets [lo, hi)
	moves   int  // about how many moves it takes
	pages   int  // at most how many pages it touches
	longest int  // the size of its longest block
	widest  uint // the widest stride inside it
	chunk   int  // see ChunkSize; 0 if any length will do
	most    int  // the most steps of a repeat that one call of a kernel may take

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

// lists is the fields of runs and sequences. A repeat that has a table has one group.
type lists struct {
	starts   *position.Starts
	children []*Node
	groups   []group // nil if no group has a table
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

// BlockIn is [Block], but calls space for a zero node if it needs one.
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

// SetList is [List] into the zero node n. It builds no tables: they would allocate,
// and a list that is used once does not win their cost back. The first offset need
// not be 0.
//
// Of two steps at the same offset, the later one is unpacked last. If child is a
// block, all steps are unpacked in order, even where they overlap in part.
func (n *Node) SetList(m *machine.Machine, offsets []int, lo, hi int, child *Node) {
	n.machine, n.count, n.offsets, n.lo, n.hi, n.axes = m, len(offsets), offsets, lo, hi, -1
	n.planSteps(child, n.span())
}

// SetPrefix makes the zero node n the first size bytes of whole, without allocating.
// Unless whole is a block, the prefix is all of it, or whole steps of a strided repeat.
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

// SetRepeat is [Node.Repeat] for any count > 0. It builds no tables and no shuffles, so
// it does not allocate.
func (n *Node) SetRepeat(m *machine.Machine, count, stride int, child *Node) {
	reach := (count - 1) * stride
	n.machine, n.count, n.stride, n.lo, n.hi, n.axes = m, count, stride, child.lo+min(reach, 0), child.hi+max(reach, 0), -1
	if child.axes >= 0 && child.axes < nest.MaxAxes {
		n.axes = child.axes + 1
	}
	n.planSteps(child, checked.Abs(stride))
}

// planSteps completes the repeat n. Neighbouring steps lie at most jump bytes apart.
func (n *Node) planSteps(child *Node, jump uint) {
	n.kind, n.child, n.size, n.moves = repeat, child, n.count*child.size, n.count*child.moves
	n.pages = int(min(uint(n.count)*uint(child.pages), n.span()/page+1))
	n.longest, n.chunk = child.longest, child.chunk
	n.passes, n.flat = child.kind != block, child.kind == block && child.size < minCopied

	distance := n.distance()
	n.widest = max(child.widest, distance)
	if n.pages < limit.Pages {
		jump = 0
	}
	n.most = limit.Steps(child.moves, child.pages, jump)
	if child.passes && !child.isLong() { // long blocks share no lines that a pass could keep for the next
		lines := min(child.span(), uint(child.moves)*cacheLine)
		n.most = min(n.most, perBatch(n.machine, uint(child.size)/2+lines/2+1)/2+1)
	}
	if child.kind == repeat {
		n.planOrder(distance)
	}
	n.chooseForRepeat()
}

// planOrder gives the repeat n another order if stream order would fetch each cache
// line many times. Its steps lie distance bytes apart.
func (n *Node) planOrder(distance uint) {
	child := n.child
	transposed := isTransposed(distance, child)
	_, hasTiles := kernel.TileOf(n.machine.Tier, minTile, min(child.longest, minTile/2))
	manyRuns := child.size/child.longest > maxStreams
	switch {
	case n.axes > 0 && (child.order == inTiles || continuesFarBlocks(n, distance)),
		n.axes > 0 && transposed && n.moves >= minTransposedMoves && (manyRuns || hasTiles && child.size >= minTile):
		n.order = inTiles
	case transposed && child.count > bandRows && child.distance() >= cacheLine && child.child.moves <= limit.Moves/bandRows:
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
	if n.pages = min(n.pages, pages); n.isLong() && n.moves <= maxFlattenedMoves {
		return n.asRuns()
	}
	n.planGroups()
	return n
}

// asRuns plans the sequence n, which has few blocks, as runs. One kernel then takes the
// long blocks together with the short ones between them.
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
