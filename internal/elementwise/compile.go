package elementwise

import (
	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/nest"
)

// To spell a loop out is to list all its blocks in one sheet. The weight of a loop is
// an upper bound on the length of that list. A block's weight is its number of elements,
// but at most longBlock. Each limit names the benchmark's section and row to check it by.
const (
	// longBlock is the fewest elements for which a block is worth a column of its own.
	// Shorter blocks of differing sizes are listed element by element. See external32, ragged.
	longBlock = 16
	// maxSheet is the weight of the largest sheet. The calls for its columns cost
	// little beside its elements, and its lists fit the first cache. See elements, the
	// generated types.
	maxSheet = 2048
	// allSheets is the weight that a plan may spend on spelling loops out. After
	// that, it spells out only loops of weight longBlock or less. This keeps the cost of
	// compiling in proportion to the description; see TestSheetsFollowTheDescription.
	allSheets = 1 << 18
)

// newPlan returns the plan of l, which is not empty and whose leaves are all
// tagged. sizes returns the bytes of one element in memory and in the stream,
// without the gap of a pair.
func newPlan(l *dataloop.Loop, sizes func(*element.Type) (memory, stream int)) *Plan {
	c := compiler{
		Plan:    &Plan{loop: l, index: make(map[*element.Type]int)},
		weights: make(map[*dataloop.Loop]int),
		nodes:   make(map[*dataloop.Loop]*node),
	}
	for _, inner := range Postorder(l) {
		if _, known := c.index[loops.Element(inner)]; !known && loops.Element(inner) != nil {
			c.addElement(inner, sizes)
		}
		c.weights[inner] = c.weigh(inner)
	}
	c.root = c.node(l)
	c.row = c.firstRow()
	return c.Plan
}

type compiler struct {
	*Plan
	weights map[*dataloop.Loop]int // capped at maxSheet+1
	nodes   map[*dataloop.Loop]*node
	spent   int // the weight spelled out so far
	latest  int // the index of the element that was looked up last; a list asks for it at every step
}

func (c *compiler) addElement(leaf *dataloop.Loop, sizes func(*element.Type) (memory, stream int)) {
	e := Element{Tag: loops.Element(leaf)}
	e.Memory, e.Stream = sizes(e.Tag)
	if e.Gap = e.Tag.Gap(); e.Gap > 0 {
		e.GapAt, e.Memory = e.Tag.Value.Size, e.Memory+e.Gap
	}
	c.index[e.Tag] = len(c.Elements)
	c.Elements = append(c.Elements, e)
}

// asBlock returns the first size bytes of l as a block, if all of l is one.
func (c *compiler) asBlock(l *dataloop.Loop, size int) (_ block, ok bool) {
	leaf := l
	if loops.Element(l) == nil {
		_, _, leaf = l.Step(0)
	}
	if loops.Element(leaf) == nil {
		return block{}, false
	}
	if c.Elements[c.latest].Tag != loops.Element(leaf) {
		c.latest = c.index[loops.Element(leaf)]
	}
	e := &c.Elements[c.latest]
	ok = leaf == l || l.Kind() == dataloop.KindVector && l.Stride() == leaf.Size()/e.Stream*e.Memory
	return block{element: c.latest, count: size / e.Stream}, ok
}

// weigh returns the weight of l, given the weights of its children.
func (c *compiler) weigh(l *dataloop.Loop) (weight int) {
	if b, ok := c.asBlock(l, l.Size()); ok {
		return min(b.count, longBlock)
	}
	for i := 0; i < l.Count() && weight <= maxSheet; i++ {
		_, size, child := l.Step(i)
		if weight += c.weighPrefix(child, size); l.Kind() == dataloop.KindVector {
			weight *= min(l.Count(), maxSheet+1)
			break
		}
	}
	return min(weight, maxSheet+1)
}

// weighPrefix returns the weight of the first size bytes of l.
func (c *compiler) weighPrefix(l *dataloop.Loop, size int) int {
	if size == l.Size() {
		return c.weights[l]
	}
	if b, ok := c.asBlock(l, size); ok {
		return min(b.count, longBlock)
	}
	_, each, child := l.Step(0)
	if l.Kind() != dataloop.KindVector {
		return c.weights[l]
	}
	return min((size-1)/each+1, maxSheet+1) * c.weights[child]
}

// affords reports whether a loop of the given weight may be spelled out.
func (c *compiler) affords(weight int) bool {
	return weight <= longBlock || weight <= maxSheet && c.spent < allSheets
}

// node returns the node of l. It compiles each loop once, so shared loops have shared nodes.
func (c *compiler) node(l *dataloop.Loop) *node {
	if c.nodes[l] == nil {
		c.nodes[l] = c.estimate(c.compile(l))
	}
	return c.nodes[l]
}

func (c *compiler) compile(l *dataloop.Loop) *node {
	if b, ok := c.asBlock(l, l.Size()); ok {
		return c.sheet([]block{b})
	}
	_, size, child := l.Step(0)
	_, isBlock := c.asBlock(child, size)
	regular := l.Kind() == dataloop.KindVector || l.Kind() == dataloop.KindBlockIndexed
	switch {
	case c.affords(c.weights[l]) && (!regular || !isBlock):
		return c.sheet(c.appendBlocks(nil, l, 0, l.Size()))
	case l.Kind() == dataloop.KindVector:
		if n := c.repeat(nest.Dim{Count: l.Count(), Dst: l.Stride()}, child); !c.goesRowByRow(n, child) {
			return n
		}
		return c.unrolled(l)
	}
	offsets, item := shortRanges(l)
	if l.Kind() == dataloop.KindBlockIndexed {
		offsets, item = make([]int, l.Count()), child
		for i := range offsets {
			offsets[i], _, _ = l.Step(i)
		}
	}
	if offsets != nil {
		if n := c.repeat(nest.Dim{Count: len(offsets), DstList: &offsets[0]}, item); !c.goesRowByRow(n, item) {
			return n
		}
	}
	return c.sequence(l)
}

// goesRowByRow reports whether the repetition n of child would take a call for
// each column of each step, where a sheet of several steps would take fewer.
func (c *compiler) goesRowByRow(n *node, child *dataloop.Loop) bool {
	return n.child != nil && len(n.child.columns) > 1 && n.reorderable < min(shortRow, n.steps.Count) &&
		c.spent < allSheets && 2*c.weights[child] <= maxSheet
}

// unrolled returns the vector l as a repetition of one sheet, which holds as many
// steps of l as fit. The last repetition may be only a prefix of the sheet.
func (c *compiler) unrolled(l *dataloop.Loop) *node {
	_, each, child := l.Step(0)
	steps := min(maxSheet/c.weights[child], l.Count())
	n := &node{size: l.Size(), child: c.estimate(c.sheet(c.appendBlocks(nil, l, 0, steps*each))), reorderable: 1}
	n.steps = nest.Dim{Count: (l.Count()-1)/steps + 1, Dst: steps * l.Stride(), Src: steps * each}
	return n
}

// shortRanges takes an indexed loop in which each step is a few items of one vector,
// and returns the offsets of all items. For any other loop it returns nil.
func shortRanges(l *dataloop.Loop) (offsets []int, item *dataloop.Loop) {
	_, _, vector := l.Step(0)
	if l.Kind() != dataloop.KindIndexed || vector.Kind() != dataloop.KindVector || loops.Element(vector) != nil {
		return nil, nil
	}
	_, each, item := vector.Step(0)
	if l.Size()/each/l.Count() >= longBlock {
		return nil, nil
	}
	offsets = make([]int, 0, l.Size()/each)
	for i := range l.Count() {
		offset, size, _ := l.Step(i)
		if size%each != 0 {
			return nil, nil
		}
		for k := range size / each {
			offsets = append(offsets, offset+k*vector.Stride())
		}
	}
	return offsets, item
}

// repeat returns the node of child at each of the steps.
func (c *compiler) repeat(steps nest.Dim, child *dataloop.Loop) *node {
	steps.Src = child.Size()
	n := &node{size: steps.Count * steps.Src}
	if b, ok := c.asBlock(child, child.Size()); ok {
		n.sheet = repeatedBlock(c.column(b), steps)
		return n
	}
	n.steps, n.child = steps, c.node(child)
	n.reorderable = n.child.reorderableSteps(&steps)
	return n
}

// sequence spells out neighbouring steps of l together, where their weight allows. Each
// heavier step gets a node of its own.
func (c *compiler) sequence(l *dataloop.Loop) *node {
	n := &node{size: l.Size()}
	var (
		blocks        []block
		first         member // where the first of the blocks lies
		weight, start int
	)
	flush := func() {
		if len(blocks) > 0 {
			first.node = c.estimate(c.sheet(blocks))
			n.members, blocks, weight = append(n.members, first), blocks[:0], 0
		}
	}
	for i := range l.Count() {
		offset, size, child := l.Step(i)
		if w := c.weighPrefix(child, size); c.affords(w) {
			if weight+w > maxSheet {
				flush()
			}
			if len(blocks) == 0 {
				first = member{offset: offset, start: start}
			}
			blocks, weight = c.appendBlocks(blocks, child, offset-first.offset, size), weight+w
		} else {
			flush()
			n.members = append(n.members, member{offset, start, c.node(child)})
		}
		start += size
	}
	flush()
	return n
}

// appendBlocks appends the blocks of the first size bytes of l, placed at offset.
func (c *compiler) appendBlocks(blocks []block, l *dataloop.Loop, offset, size int) []block {
	if b, ok := c.asBlock(l, size); ok {
		c.spent += min(b.count, longBlock)
		if n := len(blocks) - 1; n >= 0 && blocks[n].element == b.element && c.end(blocks[n]) == offset {
			blocks[n].count += b.count
			return blocks
		}
		b.offset = offset
		return append(blocks, b)
	}
	for i := 0; size > 0; i++ {
		at, n, child := l.Step(i)
		blocks = c.appendBlocks(blocks, child, offset+at, min(n, size))
		size -= n
	}
	return blocks
}
