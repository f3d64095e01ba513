package kernel

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/testrig/guard"
)

// A rig checks the kernels of one machine between guard pages. Every tier, the Go
// twins too, has to give the bytes that a list of runs describes.
type rig struct {
	*testing.T
	*machine.Machine
	*rand.Rand
	dst, src guard.Arena
}

const arenaSize = 1 << 17

func eachMachine(t *testing.T, test func(r rig)) {
	for _, m := range machine.Runnable() {
		t.Run(m.Name, func(t *testing.T) {
			r := rig{t, m, rand.New(rand.NewPCG(1, 2)), guard.New(t, arenaSize), guard.New(t, arenaSize)}
			for i := range r.src {
				r.src[i] = byte(1 + r.IntN(255))
			}
			test(r)
		})
	}
}

// check has call copy runs, with both sides flush against either guard. It may
// load the source bytes of loads too.
func (r rig) check(runs, loads []Run, call func(dst, src unsafe.Pointer)) {
	const margin = 80
	lo, hi := Run{Dst: math.MaxInt, Src: math.MaxInt}, Run{Dst: math.MinInt, Src: math.MinInt}
	for _, x := range runs {
		lo.Dst, hi.Dst = min(lo.Dst, x.Dst), max(hi.Dst, x.Dst+x.Size)
	}
	for _, x := range slices.Concat(runs, loads) {
		lo.Src, hi.Src = min(lo.Src, x.Src), max(hi.Src, x.Src+x.Size)
	}
	for _, upper := range []bool{false, true} {
		dst, src, origin := r.dst.Flush(hi.Dst-lo.Dst+margin, upper), r.src.Flush(hi.Src-lo.Src, upper), -lo.Dst
		if upper {
			origin += margin
		}
		clear(dst)
		want := make([]byte, len(dst))
		for _, x := range runs {
			copy(want[origin+x.Dst:][:x.Size], src[x.Src-lo.Src:])
		}
		call(unsafe.Pointer(&dst[origin]), unsafe.Pointer(&src[-lo.Src]))
		if !bytes.Equal(want, dst) {
			require.Equal(r.T, want, dst, "%d runs, from %v", len(runs), runs[:min(len(runs), 8)])
		}
	}
}

// offsets returns where count things of that size lie, in any order, the first at 0.
func (r rig) offsets(count, size int) []int {
	list := r.Perm(count)
	first, stride := list[0], size+r.IntN(5)
	for i := range list {
		list[i] = (list[i] - first) * stride
	}
	return list
}

// dim returns a dimension around things of that size, with lists on the sides
// that the bits of listed name.
func (r rig) dim(count, size, listed int) nest.Dim {
	stride := func() int { return (size + r.IntN(5)) * (1 - 2*r.IntN(2)) }
	d := nest.Dim{Count: count, Dst: stride(), Src: stride()}
	if listed&1 != 0 {
		d.Dst, d.DstList = 0, &r.offsets(count, size)[0]
	}
	if listed&2 != 0 {
		d.Src, d.SrcList = 0, &r.offsets(count, size)[0]
	}
	return d
}

// repeated returns runs at each step of the dimensions, innermost first.
func repeated(runs []Run, dims ...nest.Dim) []Run {
	for _, d := range dims {
		var all []Run
		for i := range d.Count {
			dst, src := d.At(i)
			for _, x := range runs {
				all = append(all, Run{dst + x.Dst, src + x.Src, x.Size})
			}
		}
		runs = all
	}
	return runs
}

// blockSizes has both ends of every class of size.
var blockSizes = []int{1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 160, 255, 256, 257, 321, 700}

func TestBlocks(t *testing.T) {
	eachMachine(t, func(r rig) {
		for _, size := range blockSizes {
			for listed := range 8 {
				items := r.dim(1+r.IntN(10), size, listed)
				g := nest.Grid{Items: items, Rows: r.dim(1+r.IntN(3), 2*items.Count*(size+4), listed/4*r.IntN(4))}
				r.check(repeated([]Run{{Size: size}}, g.Items, g.Rows), nil, func(dst, src unsafe.Pointer) { Blocks(r.Tier, dst, src, size, &g) })
			}
		}
	})
}

func TestStream(t *testing.T) {
	eachMachine(t, func(r rig) {
		for size := MinStream; size < 3*MinStream; size += 1 + r.IntN(3) {
			d := r.dim(1+r.IntN(4), size, r.IntN(4))
			r.check(repeated([]Run{{Size: size}}, d), nil, func(dst, src unsafe.Pointer) {
				Stream(r.Tier, dst, src, size, &d)
				Fence(r.Tier)
			})
		}
	})
}

// record returns count runs of up to longest bytes, the first at 0 on both sides.
func (r rig) record(count, longest int) []Run {
	runs, dst, src := make([]Run, count), r.offsets(count, longest), r.offsets(count, longest)
	for i := range runs {
		runs[i] = Run{dst[i], src[i], longest - r.IntN(longest)*min(i, 1)}
	}
	return runs
}

func TestRagged(t *testing.T) {
	eachMachine(t, func(r rig) {
		for _, longest := range blockSizes {
			runs := r.record(1+r.IntN(40), longest)
			starts, dst, src := []int{77}, []int{}, []int{}
			for i, x := range runs {
				starts, dst, src = append(starts, starts[i]+x.Size), append(dst, x.Dst+5), append(src, x.Src-9)
			}
			list := Runs{len(runs), longest, &starts[0], &dst[0], &src[0]}
			r.check(runs, nil, func(dst, src unsafe.Pointer) { Ragged(r.Tier, dst, src, &list) })
		}
	})
}

func TestMoves(t *testing.T) {
	eachMachine(t, func(r rig) {
		for i := range 800 {
			longest, back := blockSizes[r.IntN(18)], i%2 == 1
			runs := r.record(1+r.IntN(6), longest)
			table, d := NewTable(runs, nil), r.dim(1+r.IntN(60), 2*len(runs)*(longest+4), i/2)
			if i/8%2 == 1 && CountMasked(runs) <= MaxMasked && (r.Tier == machine.Go || r.MaskedStores) {
				table = NewMaskedTable(runs, nil)
			}
			for j, x := range runs {
				if back {
					runs[j] = Run{x.Src, x.Dst, x.Size}
				}
			}
			r.check(repeated(runs, d), nil, func(dst, src unsafe.Pointer) { Moves(r.Tier, dst, src, &table, back, &d) })
		}
	})
}

func TestShuffle(t *testing.T) {
	eachMachine(t, func(r rig) {
		machines := []*machine.Machine{r.Machine}
		if r.Tier == machine.Go {
			machines = nil
			for _, m := range machine.All()[1:] {
				machines = append(machines, m.InGo())
			}
		}
		for i := range 1000 {
			m := machines[i%len(machines)]
			var windows []Window
			var runs, loads []Run
			vectors, most, masks := 1+r.IntN(4), 1+r.IntN(5), r.IntN(2) == 0
			for k := range vectors {
				own, stored := make([]Window, 1+r.IntN(most)), uint64(math.MaxUint64)
				if m.MaskedStores && masks && r.IntN(4) > 0 {
					stored = r.Uint64() | 1
				}
				for j := range own {
					w := &own[j]
					*w = Window{Src: [2]int{r.IntN(200) * min(j+k, 1), r.IntN(200)}, Dst: k * m.Vector, Stored: stored, Last: j == len(own)-1}
					copy(w.Index[:], bytes.Repeat([]byte{Unpicked}, len(w.Index)))
					loads = append(loads, Run{Src: w.Src[0], Size: m.Lane}, Run{Src: w.Src[m.Vector/m.Lane-1], Size: m.Lane})
				}
				for b := range m.Vector {
					if w, at := &own[r.IntN(len(own))], r.IntN(m.Lane); stored>>b&1 != 0 {
						w.Index[b], w.Picked = byte(at), w.Picked|1<<b
						runs = append(runs, Run{w.Dst + b, w.Src[b/m.Lane] + at, 1})
					}
				}
				windows = append(windows, own...)
			}
			// One more item comes back into a gap that is left for it.
			size, back := vectors*m.Vector, i%2
			g := nest.Grid{Items: nest.Dim{Count: 1 + r.IntN(10), Dst: 2 * size, Src: 40}, Rows: r.dim(1+r.IntN(2), 24*size, 0)}
			dst, src := make([]int, g.Items.Count+1), make([]int, g.Items.Count+1)
			for j := range dst {
				dst[j], src[j] = j*g.Items.Dst-j/g.Items.Count*size, j*g.Items.Src-j/g.Items.Count*7
			}
			items := nest.Dim{Count: g.Items.Count + back, DstList: &dst[0], SrcList: &src[0]}
			r.check(repeated(runs, items, g.Rows), repeated(loads, items, g.Rows), func(dst, src unsafe.Pointer) {
				Shuffle(m, dst, src, windows, &g, back*size, back*7)
			})
		}
	})
}

func TestTiles(t *testing.T) {
	eachMachine(t, func(r rig) {
		for i := range 3 * 5 * 4 {
			size := 1 << (i / 3 % 5)
			tile, ok := TileOf(r.Tier, 16<<(i%3), size)
			if !ok {
				continue
			}
			items, rows := tile.Side+r.IntN(2*tile.Side)*(i/30), tile.Side+r.IntN(2*tile.Side)*(i/15%2)
			g := nest.Grid{
				Items: nest.Dim{Count: items, Dst: size, SrcList: &r.offsets(items, rows*size)[0]},
				Rows:  nest.Dim{Count: rows, Src: size, DstList: &r.offsets(rows, items*size)[0]},
			}
			runs := repeated([]Run{{Size: size}}, g.Items, g.Rows)
			r.check(runs, nil, func(dst, src unsafe.Pointer) { Tiles(tile, dst, src, size, &g) })
			byRow, byItem := g, g
			byRow.Items.Src, byRow.Items.SrcList, byItem.Rows.Dst, byItem.Rows.DstList = -rows*size-3, nil, items*size+5, nil
			r.check(repeated([]Run{{Size: size}}, byRow.Items, g.Rows), nil, func(dst, src unsafe.Pointer) { Tiles(tile, dst, src, size, &byRow) })
			matrix := nest.Grid{Items: byRow.Items, Rows: byItem.Rows}
			r.check(repeated([]Run{{Size: size}}, matrix.Items, matrix.Rows), nil, func(dst, src unsafe.Pointer) { Tiles(tile, dst, src, size, &matrix) })
			r.check(repeated([]Run{{Size: size}}, g.Items, byItem.Rows), nil, func(dst, src unsafe.Pointer) {
				Prefetch(r.Tier, uintptr(src), 5000, []int{-5000, 0, 1 << 20}) // hints may miss the memory
				TilesByItem(tile, dst, src, size, &byItem, 4000, 64)
			})
		}
	})
}

func TestOffsets(t *testing.T) {
	eachMachine(t, func(r rig) {
		checkOffsets[int](r, -40)
		checkOffsets[int32](r, -40)
		checkOffsets[int16](r, -40)
		checkOffsets[uint32](r, 7)
		checkOffsets[uint32](r, math.MaxInt32-50)
		checkOffsets[uint64](r, 7)
	})
}

// checkOffsets puts each kind of bad index, or none, into lists that lie against a guard.
func checkOffsets[I Index](r rig, lowest I) {
	const last = 100
	size, top := int(unsafe.Sizeof(lowest)), I(1)<<(8*unsafe.Sizeof(lowest)-1)
	for n := 1; n < 70; n++ {
		indexes := unsafe.Slice((*I)(unsafe.Pointer(&r.src.Flush(n*size, n%2 == 0)[0])), n)
		offsets := unsafe.Slice((*int)(unsafe.Pointer(&r.dst.Flush(n*int(unsafe.Sizeof(n)), n%3 == 0)[0])), n)
		for _, bad := range []I{lowest, lowest - 1, lowest + last + 1, lowest + top, lowest + top>>1} {
			extent, want := []int{0, 8, 56, -12, math.MaxInt / last}[r.IntN(5)], make([]int, n)
			for i := range indexes {
				above := r.IntN(last + 1)
				indexes[i], want[i] = lowest+I(above), above*extent
			}
			if bad != lowest {
				want = want[:r.IntN(n)]
				indexes[len(want)] = bad
			}
			require.Equal(r.T, want, offsets[:Offsets(r.Tier, offsets, indexes, uint64(lowest), last, extent)], "%T", lowest)
		}
	}
}
