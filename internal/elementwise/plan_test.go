package elementwise

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/element"
)

// unsigned has an element for each size.
var unsigned = map[int]*element.Type{2: unsignedOf(2), 4: unsignedOf(4), 8: unsignedOf(8)}

func unsignedOf(size int) *element.Type {
	f := element.Format{Kind: element.Uint, Size: size}
	return &element.Type{Format: f, Number: f, Group: element.CInteger}
}

// A builder makes tagged loops.
type builder struct{ *testing.T }

func (b builder) must(l *dataloop.Loop, err error) *dataloop.Loop {
	require.NoError(b, err)
	return l
}

func (b builder) leaf(size int) *dataloop.Loop {
	return loops.Tag(unsigned[size], b.must(dataloop.Contig(size)))
}

// record returns fields of those sizes, each at its offset.
func (b builder) record(offsets []int, sizes ...int) *dataloop.Loop {
	fields := make([]*dataloop.Loop, len(sizes))
	for i, size := range sizes {
		fields[i] = b.leaf(size)
	}
	return b.must(dataloop.Struct(offsets, fields))
}

func (b builder) vector(count, stride int, l *dataloop.Loop) *dataloop.Loop {
	return b.must(dataloop.Vector(0, count, stride, l))
}

func compile(l *dataloop.Loop) *Plan {
	return newPlan(l, func(e *element.Type) (int, int) { return e.Size, e.Size })
}

// listing gives each column as its blocks × their bytes.
func listing(n *node) string {
	if n.child != nil {
		return fmt.Sprintf("%d of %s, %d at once", n.steps.Count, listing(n.child), n.reorderable)
	}
	var parts []string
	for _, m := range n.members {
		parts = append(parts, listing(m.node))
	}
	for _, c := range n.columns {
		parts = append(parts, fmt.Sprintf("%d×%d", c.items.Count, c.stream))
	}
	return "[" + strings.Join(parts, " ") + "]"
}

func TestPlans(t *testing.T) {
	b := builder{t}
	record := b.record([]int{0, 8, 16, 28}, 4, 8, 4, 2)
	for want, l := range map[string]*dataloop.Loop{
		"[1×4000]":                            b.vector(1000, 4, b.leaf(4)),
		"[9000×12]":                           b.vector(9000, 16, b.vector(3, 4, b.leaf(4))),
		"[81×4]":                              b.vector(9, 100, b.vector(9, 8, b.leaf(4))),
		"1000 of [2×4 1×8 1×2], 1000 at once": b.vector(1000, 32, record),
		"9000 of [1×4 1×2], 1000 at once":     b.vector(9000, 4, b.record([]int{0, 4000}, 4, 2)),
		"5000 of [4×8], 5000 at once":         b.vector(5000, 8, b.vector(4, 0, b.leaf(8))),
		"5000 of [4×8], 0 at once":            b.vector(5000, 4, b.vector(4, 0, b.leaf(8))),
		"[1×4 1×2 1×4]":                       b.record([]int{0, 2, 1}, 4, 2, 4),
		"2 of [1×4 1024×2 1023×4], 1 at once": b.vector(2000, 8, b.record([]int{0, 7}, 4, 2)),
	} {
		assert.Equal(t, want, listing(compile(l).root))
	}
}

func TestSheetsFollowTheDescription(t *testing.T) {
	b := builder{t}
	const members = 3000 // each of which a sheet could hold
	offsets, children := make([]int, members), make([]*dataloop.Loop, members)
	for i := range children {
		offsets[i], children[i] = 16*i, b.vector(maxSheet/2-i%2, 16*(i+1), b.record([]int{0, 8}, 4, 8))
	}
	entries := 0
	var count func(n *node)
	count = func(n *node) {
		for _, c := range n.columns {
			entries += c.items.Count
		}
		for _, m := range n.members {
			count(m.node)
		}
		if n.child != nil {
			count(n.child)
		}
	}
	count(compile(b.must(dataloop.Struct(offsets, children))).root)
	assert.Less(t, entries, allSheets+maxSheet+2*members)
}
