package datatype

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func parsed(t testing.TB, notation string) *Type {
	t.Helper()
	typ, err := Parse(notation)
	require.NoError(t, err, notation)
	return typ
}

// trials returns how often to repeat a property test.
func trials(n int) int {
	if testing.Short() {
		return n / 20
	}
	return n
}

// A typeMaker makes random types. A wild one also uses numbers near the limits
// of int, so that many of its calls overflow.
type typeMaker struct {
	*rand.Rand
	wild   bool
	leaves []*Type
}

func newTypeMaker(seed uint64, wild bool) typeMaker {
	leaves := []*Type{Byte, Int32, Float64, LB, UB, named("MPI_DOUBLE"), named("MPI_SHORT_INT"), named("MPI_2INT"), Must(NewBasic("rgb", 3, 1))}
	return typeMaker{rand.New(rand.NewPCG(seed, 0)), wild, leaves}
}

func (g typeMaker) count() int {
	if g.wild && g.IntN(4) == 0 {
		return math.MaxInt>>g.IntN(6)>>(g.IntN(2)*g.IntN(40)) - g.IntN(2)*g.IntN(9)
	}
	return g.IntN(4)
}

func (g typeMaker) displ() int { return g.count()*(1-2*g.IntN(2)) + g.IntN(3)*4 }

func draw[T any](n int, item func() T) []T {
	items := make([]T, n)
	for i := range items {
		items[i] = item()
	}
	return items
}

// make tries until a constructor accepts its arguments.
func (g typeMaker) make(depth int) *Type {
	if depth == 0 {
		return g.leaves[g.IntN(len(g.leaves))]
	}
	old := g.make(depth - 1)
	for {
		if t, err := g.try(old, depth); err == nil {
			return t
		}
	}
}

func (g typeMaker) try(old *Type, depth int) (*Type, error) {
	n := g.IntN(4)
	switch g.IntN(14) {
	case 0:
		return Dup(old)
	case 1:
		return Contiguous(g.count(), old)
	case 2:
		return Vector(g.count(), g.count(), g.displ(), old)
	case 3:
		return HVector(g.count(), g.count(), g.displ(), old)
	case 4:
		return Indexed(draw(n, g.count), draw(n, g.displ), old)
	case 5:
		return HIndexed(draw(n, g.count), draw(n, g.displ), old)
	case 6:
		return IndexedBlock(g.count(), draw(n, g.displ), old)
	case 7:
		return HIndexedBlock(g.count(), draw(n, g.displ), old)
	case 8:
		return Resized(old, g.displ(), g.displ())
	case 9:
		return Subarray(draw(n, func() int { return g.count() + 2 }), draw(n, g.count), draw(n, g.count), Order(g.IntN(2)), old)
	case 10:
		size := 1
		dims := draw(n, func() Dim {
			dim := Dim{g.count() + g.IntN(4), Distribution(g.IntN(3)), g.count(), 1 + g.IntN(2)}
			size *= dim.Procs
			return dim
		})
		return Darray(size, g.IntN(size), dims, Order(g.IntN(2)), old)
	}
	fields := draw(n, func() Field { return Field{g.count(), g.displ(), g.make(g.IntN(depth))} })
	return Struct(append(fields, Field{g.count(), g.displ(), old})...)
}

// sequence lists the basic types of t one by one, from its Contents and the
// numbers of elements alone.
func sequence(t *Type) (basics []*Type) {
	c := t.Contents()
	switch {
	case t.Size() == 0:
		return nil
	case c.Old != nil:
		c.Fields = []Field{{Count: t.Elements() / c.Old.Elements(), Type: c.Old}}
	case c.Fields == nil:
		return []*Type{t}
	}
	for _, f := range c.Fields {
		once := sequence(f.Type)
		for range f.Count {
			basics = append(basics, once...)
		}
	}
	return basics
}

// concat returns a type whose sequence is that of its arguments in turn.
func concat(types ...*Type) *Type {
	var fields []Field
	for _, t := range types {
		fields = append(fields, Field{1, 0, t})
	}
	return Must(Struct(fields...))
}

func times(n int, t *Type) *Type { return Must(HVector(n, 1, 0, t)) }

// facts is what the queries say about a type.
type facts struct {
	Size, LB, Extent, TrueLB, TrueExtent, Align, Elements, Runs int
	StickyLB, StickyUB                                          bool
}

func factsOf(t *Type) facts {
	return facts{t.Size(), t.LB(), t.Extent(), t.TrueLB(), t.TrueExtent(), t.Align(), t.Elements(), t.NumRuns(), t.StickyLB(), t.StickyUB()}
}
