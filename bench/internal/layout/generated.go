package layout

import (
	"fmt"
	"math/rand/v2"

	"github.com/ddt/ddt/datatype"
)

// Generated returns n ordinary layouts of about 100 KB, the same on every run:
// a number or a struct of 2 to 150 members, inside up to three levels of any
// constructor. Nobody has tuned for them, so they show where speed falls off.
// None names a byte twice, and all their elements can be summed.
func Generated(n int) []Layout {
	all := make([]Layout, n)
	for i := range all {
		build := func() *datatype.Type { return generator{rand.New(rand.NewPCG(uint64(i), 9))}.layout() }
		all[i] = Layout{Name: fmt.Sprint("generated_", i), Count: max(generatedSize/build().Size(), 1), Type: build}
	}
	return all
}

const generatedSize = 100_000

type generator struct{ *rand.Rand }

func (g generator) between(lo, hi int) int { return lo + g.IntN(hi-lo+1) }

func (g generator) oneOf(choices ...int) int { return choices[g.IntN(len(choices))] }

func (g generator) layout() *datatype.Type {
	t := g.number()
	if g.IntN(3) > 0 {
		t = g.record(g.between(2, g.oneOf(4, 12, 40, 150)))
	}
	for range g.IntN(4) {
		if room := generatedSize / t.Size(); room >= 2 && t.Extent() < 1<<20 {
			t = g.wrap(t, g.between(2, min(room, g.oneOf(4, 12, 100, 3000))))
		}
	}
	return t
}

func (g generator) number() *datatype.Type {
	numbers := []*datatype.Type{datatype.Int8, datatype.Int16, datatype.Int32, datatype.Int64, datatype.Float32, datatype.Float64}
	return numbers[g.IntN(len(numbers))]
}

// record returns some fields of a C struct: numbers, short arrays, and now and
// then every other element of one.
func (g generator) record(members int) *datatype.Type {
	fields, at := make([]datatype.Field, members), 0
	for i := range fields {
		t, count := g.number(), g.oneOf(1, 1, 1, 1, 2, 3, g.between(1, 20))
		at = (at + g.oneOf(0, 0, 0, 4, 8, 40) + t.Size() - 1) / t.Size() * t.Size()
		if count > 1 && g.IntN(5) == 0 {
			t, count = must(datatype.Vector(count, 1, 2, t)), 1
		}
		fields[i] = field(count, at, t)
		at += count * t.Extent()
	}
	return must(datatype.Struct(fields...))
}

// wrap returns about n copies of old, by any constructor.
func (g generator) wrap(old *datatype.Type, n int) *datatype.Type {
	blockLen := min(g.oneOf(1, 1, 2, 3, 8), n)
	blocks, stride := max(n/blockLen, 2), blockLen+g.between(1, 4)
	switch g.IntN(10) {
	case 0:
		return must(datatype.Contiguous(n, old))
	case 1:
		return must(datatype.Vector(blocks, blockLen, stride, old))
	case 2:
		return must(datatype.HVector(blocks, blockLen, blockLen*old.Extent()+old.Align()*g.between(1, 9), old))
	case 3:
		return must(datatype.IndexedBlock(blockLen, scaled(g.Perm(2 * blocks)[:blocks], blockLen), old))
	case 4, 5:
		blockLens, displs := make([]int, blocks), make([]int, blocks)
		for i, at := 0, 0; i < blocks; i++ {
			blockLens[i], displs[i] = g.between(1, 2*blockLen), at
			at += blockLens[i] + g.IntN(4)
		}
		return must(datatype.Indexed(blockLens, displs, old))
	case 6:
		return must(datatype.Subarray([]int{blocks + 2, stride + 1}, []int{blocks, blockLen}, []int{1, 1}, datatype.RowMajor, old))
	case 7:
		cyclic := func(size int) datatype.Dim {
			return datatype.Dim{Size: size, Dist: datatype.Cyclic, BlockLen: g.between(1, 4), Procs: 2}
		}
		return must(datatype.Darray(4, 0, []datatype.Dim{cyclic(blocks + 1), cyclic(4*blockLen + 1)}, datatype.RowMajor, old))
	case 8:
		return must(datatype.Resized(old, old.LB(), old.Extent()+old.Align()*g.between(1, 8)))
	}
	head := g.record(g.between(2, 6))
	body := (head.Extent() + 15) / 8 * 8
	all := must(datatype.Struct(field(1, 0, head), field(n, body, old)))
	return must(datatype.Resized(all, 0, body+(n*old.Extent()+7)/8*8))
}
