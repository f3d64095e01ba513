package segment

import (
	"slices"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/elementwise"
)

// An elementCounter counts the elements of typed loops by their basic type. That
// gives a walk its ordinals wherever it starts.
type elementCounter struct {
	// The loops that need no taking apart: leaves, and single runs of one basic
	// type. The optimiser cannot fuse those that have pairs in them.
	members map[*dataloop.Loop][]member
}

// A member is one of the two in a leaf's pair, or the one basic type that all of
// a loop consists of.
type member struct {
	typ          *datatype.Type
	offset, size int
	seen         *int // the count, shared by all members of that type
}

func newElementCounter(loops map[*part]typedLoop) elementCounter {
	c, seen := elementCounter{make(map[*dataloop.Loop][]member)}, make(map[datatype.Type]*int)
	for _, t := range loops {
		if _, known := c.members[t.loop]; known {
			continue
		}
		for _, l := range elementwise.Postorder(t.loop) {
			if c.members[l] = nil; l.Element() != nil {
				c.members[l] = membersOf(t.types[l.Element()], seen)
			} else if l.NumRuns() == 1 {
				c.members[l] = c.commonMember(l)
			}
		}
	}
	return c
}

// membersOf returns those of a basic type or pair, with their counts in seen.
func membersOf(t *datatype.Type, seen map[datatype.Type]*int) (members []member) {
	fields := t.Contents().Fields
	if basic, ok := t.Basic(); ok {
		fields = []datatype.Field{{Type: basic}}
	}
	for _, f := range fields {
		if seen[*f.Type] == nil {
			seen[*f.Type] = new(int)
		}
		members = append(members, member{f.Type, f.Offset, f.Type.Size(), seen[*f.Type]})
	}
	return members
}

// commonMember returns the one member that all children of l have, or nil.
func (c *elementCounter) commonMember(l *dataloop.Loop) (common []member) {
	for i := range elementwise.NumChildren(l) {
		_, _, child := l.Step(i)
		members := c.members[child]
		if len(members) != 1 || i > 0 && members[0] != common[0] {
			return nil
		}
		common = members
	}
	return common
}

// count counts the first size bytes of root, which are whole elements, n times. It
// opens a shared loop once, when it knows how often that loop occurs.
func (c *elementCounter) count(root *dataloop.Loop, size, n int) {
	if size == 0 || n == 0 {
		return
	}
	times := make(map[*dataloop.Loop]int)
	c.tally(times, root, size, n)
	for _, l := range slices.Backward(elementwise.Postorder(root)) {
		if times[l] > 0 {
			c.tally(times, l, l.Size(), times[l])
		}
	}
}

// tally counts the first size bytes of l n times, and leaves whole loops inside
// it to be counted as often as times says.
func (c *elementCounter) tally(times map[*dataloop.Loop]int, l *dataloop.Loop, size, n int) {
	if members := c.members[l]; members != nil {
		period := 0
		for _, m := range members {
			period += m.size
		}
		for _, m := range members {
			*m.seen += size / period * n
		}
		return
	}
	for i := 0; size > 0; i++ {
		_, each, child := l.Step(i)
		if each = min(each, size); each < child.Size() {
			c.tally(times, child, each, n)
			size -= each
			continue
		}
		steps := 1
		if l.Kind() == dataloop.KindVector || l.Kind() == dataloop.KindBlockIndexed {
			steps = size / each
		}
		times[child] += steps * n
		size, i = size-steps*each, i+steps-1
	}
}
