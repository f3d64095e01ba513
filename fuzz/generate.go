package fuzz

import (
	"fmt"
	"slices"

	"github.com/ddt/ddt/datatype"
)

// The limits of a generated type. The largest kernels need a matrix of 80 × 80
// elements of 32 bytes; most types are kept far smaller, to run fast.
const (
	maxWeight = 1 << 18
	maxReach  = 1 << 20
	maxParts  = 24
)

// Generate turns any bytes into a valid type. A few hundred random bytes reach
// every constructor and corner (empty parts, negative and zero strides and
// extents, overlaps, misalignment, lone markers, pairs, user-defined basic
// types, shared children) and the long, regular shapes that the optimiser and
// the vector kernels look for.
//
// The type has at most 256 KiB of data, its bounds and true bounds lie within
// 1 MiB of 0, and [Expand] accepts it. The same bytes give the same type within
// one version of ddt on one platform. Generate panics if a constructor refuses
// its valid arguments, which is a fault in ddt.
func Generate(data []byte) *datatype.Type {
	g := generator{source: &source{data}}
	if g.oneIn(64) {
		return g.kept(pick(g.source, g.derived, g.transpose, g.permutation, g.longRuns, g.deepTwins)(maxWeight)).Type
	}
	return g.derived(pick(g.source, 256, 1<<10, 2<<10, 4<<10, 8<<10, 16<<10)).Type
}

// A part is a type with its weight: at least 1, and at least its size and its
// number of entries, markers included.
type part struct {
	*datatype.Type
	weight int
}

// reach returns the greatest distance of any bound of p from 0.
func (p part) reach() int {
	return max(p.LB(), -p.LB(), p.UB(), -p.UB(), -p.TrueLB(), p.TrueLB()+p.TrueExtent())
}

// fit returns the most copies of p, up to want, that there is room for. It is
// never 0 unless want is, and is low enough that no stride overflows.
func (p part) fit(want, room int) int {
	step := max(p.Extent(), -p.Extent(), 1)
	return min(want, max(1, min(room/p.weight, maxReach/step)))
}

// times returns a function that makes a constructor's result, which holds n
// copies of p, a part.
func (p part) times(n int) func(*datatype.Type, error) part {
	return func(t *datatype.Type, err error) part {
		return part{datatype.Must(t, err), max(n*p.weight, 1)}
	}
}

// remarked is p.times for constructors that set both markers.
func (p part) remarked(n int) func(*datatype.Type, error) part {
	return part{weight: n*p.weight + 2}.times(1)
}

func plain(t *datatype.Type) part { return part{t, max(t.Size(), 1)} }

// A generator's methods make a part whose weight is about room at most.
type generator struct {
	*source
	started int    // derived parts begun
	made    []part // derived parts finished, for sharing
}

// child returns any part.
func (g *generator) child(room int) part {
	switch choice := g.intn(8); {
	case choice < 3 || room < 4 || g.started >= maxParts:
	case choice > 3 || len(g.made) == 0:
		return g.derived(room)
	default:
		if p := pick(g.source, g.made...); p.weight <= room {
			return p
		}
	}
	return g.leaf()
}

func (g *generator) derived(room int) part {
	g.started++
	return g.kept(pick(g.source,
		g.contiguous, g.vector, g.vector, g.shortList, g.shortList, g.structure, g.structure, g.structure,
		g.subarray, g.darray, g.resized, g.resized, g.dup,
		g.strided, g.strided, g.strided, g.rows, g.transpose, g.transpose, g.permutation, g.listedColumns, g.longList, g.longList, g.longList,
		g.record, g.writtenOut, g.deep, g.lookalikes,
	)(room))
}

// kept returns p and keeps it for sharing, or a leaf if p is past the limits.
func (g *generator) kept(p part) part {
	if !p.modest() {
		return g.leaf()
	}
	g.made = append(g.made, p)
	return p
}

func (p part) modest() bool { return p.weight <= maxWeight && p.reach() <= maxReach }

var (
	predefined = slices.Collect(datatype.AllPredefined())
	pairs      = slices.DeleteFunc(slices.Clone(predefined), func(t *datatype.Type) bool { return t.Kind() != datatype.KindPair })
	common     = []*datatype.Type{
		datatype.Byte, datatype.Int8, datatype.Uint8, datatype.Int16, datatype.Uint16, datatype.Int32, datatype.Uint32,
		datatype.Float32, datatype.Int64, datatype.Float64, datatype.Complex64, datatype.Complex128,
	}
)

func (g *generator) leaf() part {
	switch g.intn(32) {
	case 20, 21, 22:
		return plain(pick(g.source, predefined...))
	case 23, 24:
		return plain(pick(g.source, pairs...))
	case 25:
		value := pick(g.source, datatype.Int8, datatype.Uint16, datatype.Float32, datatype.Float64)
		return plain(datatype.Must(datatype.ValueIndex(value, pick(g.source, datatype.Uint8, datatype.Int16, datatype.Int64))))
	case 26, 27, 28:
		return plain(pick(g.source, datatype.LB, datatype.UB))
	case 29, 30:
		return plain(datatype.Must(datatype.Contiguous(0, datatype.Float64)))
	case 31:
		align := 1 << g.intn(5)
		size := align * g.between(1, 3)
		return plain(datatype.Must(datatype.NewBasic(fmt.Sprintf("user%d", size), size, align)))
	}
	return plain(pick(g.source, common...))
}

// few returns a small count, seldom 0.
func (g *generator) few() int { return pick(g.source, 1, 2, 3, 2, 1, 4, 2, 3, 1, 5, 2, 0, 7, 3) }

// near returns natural, or a distance in bytes that is not.
func (g *generator) near(natural int) int {
	switch g.intn(8) {
	case 0, 1:
		return natural
	case 2:
		return -natural
	case 3:
		return g.between(-2, 2)
	case 4:
		return g.between(-64, 64)
	case 5:
		return natural + 4*g.between(1, 4)
	}
	return natural + g.between(-3, 9)
}

func (g *generator) contiguous(room int) part {
	n := g.few()
	old := g.child(room / max(n, 1))
	n = old.fit(n, room)
	return old.times(n)(datatype.Contiguous(n, old.Type))
}

func (g *generator) vector(room int) part {
	n, blockLen := g.few(), g.few()
	old := g.child(room / max(n*blockLen, 1))
	blockLen = old.fit(blockLen, room/max(n, 1))
	if g.oneIn(2) {
		return old.times(n * blockLen)(datatype.HVector(n, blockLen, g.near(blockLen*old.Extent()), old.Type))
	}
	return old.times(n * blockLen)(datatype.Vector(n, blockLen, g.signed(blockLen+g.between(-2, 3)), old.Type))
}

func (g *generator) shortList(room int) part {
	var l indexList
	at := 0
	for range g.few() {
		n := g.few()
		at += pick(g.source, 0, 1, 2, 0, -1, -n, -9, 5)
		l.add(n, at)
		at += n
	}
	return g.spell(l, g.child(room/max(l.copies(), 1)), room)
}

func (g *generator) structure(room int) part {
	var s fieldList
	n, at := g.few(), 0
	for range n {
		count := pick(g.source, 1, 1, 1, 1, 2, 3, 0, 4)
		old := g.child(room / n / max(count, 1))
		count = old.fit(count, room/n)
		at = g.near(at)
		s.add(count, at, old)
		at += count * old.Extent()
	}
	return s.part()
}

// A fieldList collects the members of a struct.
type fieldList struct {
	fields []datatype.Field
	weight int
}

func (s *fieldList) add(count, offset int, p part) {
	s.fields = append(s.fields, datatype.Field{Count: count, Offset: offset, Type: p.Type})
	s.weight += count * p.weight
}

func (s *fieldList) part() part {
	return part{datatype.Must(datatype.Struct(s.fields...)), max(s.weight, 1)}
}

// shape returns the sizes of an array, its number of cells, and its element.
func (g *generator) shape(room int) (sizes []int, cells int, old part) {
	sizes, cells = make([]int, g.between(1, 4)), 1
	longest := pick(g.source, 4, 7, 12, 40)
	old = g.child(room / 16)
	most := old.fit(room, room)
	for i := range sizes {
		sizes[i] = min(g.between(1, longest), max(most/cells, 1))
		cells *= sizes[i]
	}
	return sizes, cells, old
}

func (g *generator) order() datatype.Order {
	return pick(g.source, datatype.RowMajor, datatype.ColumnMajor)
}

func (g *generator) subarray(room int) part {
	sizes, cells, old := g.shape(room)
	subsizes, starts := make([]int, len(sizes)), make([]int, len(sizes))
	for i, size := range sizes {
		subsizes[i] = pick(g.source, size, g.between(1, size), g.between(0, size))
		starts[i] = g.between(0, size-subsizes[i])
	}
	return old.remarked(cells)(datatype.Subarray(sizes, subsizes, starts, g.order(), old.Type))
}

func (g *generator) darray(room int) part {
	sizes, cells, old := g.shape(room)
	dims, procs := make([]datatype.Dim, len(sizes)), 1
	for i, size := range sizes {
		d := datatype.Dim{Size: size, Dist: pick(g.source, datatype.Block, datatype.Cyclic, datatype.Cyclic, datatype.None), Procs: 1}
		if d.Dist != datatype.None {
			d.Procs, d.BlockLen = pick(g.source, 2, 1, 3, 2, 4), g.intn(4)
		}
		if d.Dist == datatype.Block && d.BlockLen > 0 {
			d.BlockLen += (size - 1) / d.Procs // the blocks must cover the dimension
		}
		dims[i], procs = d, procs*d.Procs
	}
	return old.remarked(cells)(datatype.Darray(procs, g.intn(procs), dims, g.order(), old.Type))
}

func (g *generator) resized(room int) part {
	old := g.child(room)
	return old.remarked(1)(datatype.Resized(old.Type, g.near(old.LB()), g.near(pick(g.source, old.Extent(), old.Size()))))
}

func (g *generator) dup(room int) part {
	old := g.child(room)
	return old.times(1)(datatype.Dup(old.Type))
}
