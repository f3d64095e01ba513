package arith

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
	"github.com/ddt/ddt/internal/testrig/guard"
)

// onEachTier runs test on one machine of every tier that the host has.
func onEachTier(t *testing.T, test func(t *testing.T)) {
	for _, m := range slices.CompactFunc(machine.Runnable(), func(a, b *machine.Machine) bool { return a.Tier == b.Tier }) {
		t.Run(m.Tier.String(), func(t *testing.T) {
			defer machine.Force(m)()
			test(t)
		})
	}
}

// vectorCandidates returns every kernel that has assembly somewhere.
func vectorCandidates() map[string]*Kernel {
	kernels := make(map[string]*Kernel)
	floats := []element.Format{float16Format, bfloat16Format, float32Format, float64Format}
	for _, f := range floats {
		for op := Sum; op <= Max; op++ {
			kernels[fmt.Sprint(op, f)] = Combine(op, f)
		}
		for _, to := range floats {
			kernels[fmt.Sprint(f, " to ", to)] = CastFloats(to, f)
		}
	}
	kernels["complex64"], kernels["complex128"] = Combine(Prod, element.Format{Kind: element.Complex, Size: 8}), Combine(Prod, element.Format{Kind: element.Complex, Size: 16})
	for _, op := range []Op{Min, Max} {
		for _, value := range []element.Format{float32Format, int32Format} {
			kernels[fmt.Sprint(op, " of pairs of ", value)] = Locate(op, Pair{value, int32Format, 4, 4})
		}
	}
	for size := 1; size <= 16; size *= 2 {
		for op := Sum; op <= BitXor; op++ {
			kernels[fmt.Sprint(op, " on ", size)] = Combine(op, element.Format{Kind: element.Uint, Size: size})
		}
		kernels[fmt.Sprint("signed min ", size)], kernels[fmt.Sprint("signed max ", size)] = Combine(Min, element.Format{Kind: element.Int, Size: size}), Combine(Max, element.Format{Kind: element.Int, Size: size})
		kernels[fmt.Sprint("reverse ", size)] = Reverse(size)
		kernels[fmt.Sprint("truth ", size)] = Truth(size)
	}
	return kernels
}

// operands returns numbers of that size, many of which are zeros, subnormal,
// infinite, NaN or ties when they are read as floats.
func operands(random *rand.Rand, size, n int) []byte {
	b := make([]byte, 0, size*n)
	for range n {
		x := make([]byte, size)
		for i := range x {
			x[i] = byte(random.Uint32())
		}
		if special := random.IntN(4); special > 0 {
			x[0] = []byte{0, 0, 0x7f, 0x7f, 0x7c, 0x7e, 0x3f, 0x40}[random.IntN(8)] | x[0]&0x80
			if size > 1 {
				x[1] = []byte{0, 0, 0x80, 0xf0, 0xf8, x[1]}[random.IntN(6)]
			}
			clear(x[[]int{size, min(2, size), min(3, size), size}[special]:])
		}
		if !isBigEndian {
			slices.Reverse(x)
		}
		b = append(b, x...)
	}
	return b
}

var isBigEndian = load[uint16](unsafe.Pointer(&[]byte{0, 1}[0])) == 1

// randomDim returns up to most steps of what spans so many elements, and their own
// span. In dst they may overlap.
func randomDim(random *rand.Rand, k *Kernel, most, dstSpan, srcSpan int) (_ nest.Dim, dst, src int) {
	count := 1 + random.IntN(most)
	side := func(span, size, least int) (stride int, list *int, _ int) {
		stride = least + random.IntN(span+2)
		if random.IntN(2) == 0 {
			return stride * size, nil, (count-1)*stride + span
		}
		offsets := random.Perm(count)
		for i := range offsets {
			offsets[i] *= stride * size
		}
		return 0, &offsets[0], (count-1)*stride + span
	}
	d := nest.Dim{Count: count}
	d.Dst, d.DstList, dst = side(dstSpan, k.dstSize, random.IntN(2)*dstSpan)
	d.Src, d.SrcList, src = side(srcSpan, k.srcSize, 0)
	return d, dst, src
}

// checkGrid compares k on a grid between guard pages with its twin on one element at a time.
func checkGrid(t *testing.T, k *Kernel, n int, g *nest.Grid, dst, src []byte) {
	want, before := slices.Clone(dst), slices.Clone(src)
	for row := range g.Rows.Count {
		dstRow, srcRow := g.Rows.At(row)
		for i := range g.Items.Count {
			d, s := g.Items.At(i)
			for e := range n {
				x, y := &want[dstRow+d+e*k.dstSize], &src[srcRow+s+e*k.srcSize]
				if k.loop == copying {
					*x = *y
				} else {
					k.twin(unsafe.Pointer(x), unsafe.Pointer(y), &One)
				}
			}
		}
	}
	k.Run(unsafe.Pointer(&dst[0]), unsafe.Pointer(&src[0]), n*k.dstSize, g)
	if !bytes.Equal(want, dst) || !bytes.Equal(before, src) {
		require.Equal(t, want, dst, "%d elements on %+v", n, g)
		require.Fail(t, "the source has changed")
	}
}

func TestKernelsFollowTheirTwins(t *testing.T) {
	const most = 1 << 13 // elements
	random, noise := rand.New(rand.NewPCG(1, 1)), make(map[int][]byte)
	for size := 1; size <= 16; size *= 2 {
		noise[size] = slices.Concat(operands(random, size, most), operands(random, max(size/2, 1), 2*most)) // whole, and as complex parts
	}
	dstArena, srcArena := guard.New(t, 16*most), guard.New(t, 16*most)
	onEachTier(t, func(t *testing.T) {
		for name, k := range vectorCandidates() {
			random, wide := rand.New(rand.NewPCG(2, 2)), wideBlock/k.dstSize
			fill := func(a guard.Arena, size, n int, upper bool) []byte {
				b := a.Flush(n*size, upper)
				if n%4 == 1 { // a number may lie at any address
					b = a[1+n%7:][:n*size]
					ptr.Watch(b)
				}
				copy(b, noise[size][random.IntN(most)*size:])
				return b
			}
			t.Run(name, func(t *testing.T) {
				for i, n := range append(slices.Repeat([]int{1}, 24), 2, 3, 4, 7, 8, 13, 16, 31, 32, 63, wide-1, wide, wide+1, wide+wide/4-1, 2*wide+3) {
					var g nest.Grid
					var dstSpan, srcSpan int
					if g.Items, dstSpan, srcSpan = randomDim(random, k, max(3, 14/n), n, n); n > wide+1 {
						g.Rows = One.Rows
					} else {
						g.Rows, dstSpan, srcSpan = randomDim(random, k, 3, dstSpan, srcSpan)
					}
					checkGrid(t, k, n, &g, fill(dstArena, k.dstSize, dstSpan, i%3 > 0), fill(srcArena, k.srcSize, srcSpan, i%3 > 0))
				}
				checkGrid(t, k, 999, &One, fill(dstArena, k.dstSize, 999, true), fill(srcArena, k.srcSize, 999, true))
			})
		}
	})
}

func TestPartsAreWithinTheLimitsAndCoverTheGrid(t *testing.T) {
	far, near := make([]int, 300), make([]int, 10_000)
	for i := range far {
		far[i] = (len(far) - 1 - i) * 3 * limit.Page
	}
	for i := range near {
		near[i] = i * 7919 % len(near) * 32
	}
	k := CastFloats(float32Format, float64Format)
	src := bytes.Repeat(operands(rand.New(rand.NewPCG(4, 4)), 8, 4099), 128)
	for _, tc := range []struct {
		n           int
		items, rows nest.Dim
		least       int // blocks in a call
	}{
		{200_000, nest.Dim{Count: 2, Dst: 800_000, Src: 1_600_000}, One.Rows, 1},
		{2, nest.Dim{Count: 900, Dst: limit.Page, Src: 16}, nest.Dim{Count: 2, Dst: 8, Src: 1 << 20}, 256},
		{2, nest.Dim{Count: 3, Dst: 8, Src: 16}, nest.Dim{Count: len(far), DstList: &far[0], Src: 48}, 3 * 256},
		{2, nest.Dim{Count: 30, Dst: limit.Page, Src: 16}, nest.Dim{Count: 30, Dst: 30 * limit.Page, Src: 480}, 240},
		{4, nest.Dim{Count: len(far), Dst: 16, SrcList: &far[0]}, One.Rows, 256},
		{4, nest.Dim{Count: len(near), Dst: 16, SrcList: &near[0]}, One.Rows, 4096},
		{4, nest.Dim{Count: 100, Dst: 16, Src: 32}, nest.Dim{Count: 1000, Dst: 1600, Src: 3200}, 4000},
	} {
		g, span := &nest.Grid{Items: tc.items, Rows: tc.rows}, uint(math.MaxUint)
		if tc.items.SrcList == &near[0] {
			span = uint(slices.Max(near) + 8*tc.n)
		}
		require.False(t, k.isShort(4*tc.n, g))
		items, rows := k.perCall(4*tc.n, g, span)
		items, rows, n := min(items, g.Items.Count), min(rows, g.Rows.Count), min(tc.n, k.longest/4)
		dstPages, srcPages := make(map[int]bool), make(map[int]bool)
		for i := range rows * items * n {
			dstRow, srcRow := g.Rows.At(i / n / items)
			d, s := g.Items.At(i / n % items)
			dstPages[(dstRow+d+i%n*4)/limit.Page], srcPages[(srcRow+s+i%n*8)/limit.Page] = true, true
		}
		require.LessOrEqual(t, max(len(dstPages), len(srcPages)), limit.Pages, "%+v", g)
		require.LessOrEqual(t, rows*items*n*8, limit.Bytes, "%+v", g)
		require.GreaterOrEqual(t, rows*items, tc.least, "%+v", g)
		checkGrid(t, k, tc.n, g, make([]byte, 4<<20), src)
	}
}

func TestBuffersStayOnTheStack(t *testing.T) {
	for name, k := range vectorCandidates() {
		require.Zero(t, testing.AllocsPerRun(1, func() {
			var dst, src [256]byte
			offsets := [2]int{0, 32}
			g := nest.Grid{Items: nest.Dim{Count: 2, DstList: &offsets[0], Src: 64}, Rows: One.Rows}
			k.Run(unsafe.Pointer(&dst), unsafe.Pointer(&src), 16, &g)
		}), name)
	}
}

func TestReversingWorksInPlace(t *testing.T) {
	onEachTier(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(3, 3))
		for size := 2; size <= 16; size *= 2 {
			for n := 1; n*size < 2*wideBlock; n += 1 + n/8 {
				data := operands(random, size, n+1)[1:][:n*size]
				want := slices.Clone(data)
				for word := range slices.Chunk(want, size) {
					slices.Reverse(word)
				}
				Reverse(size).Dense(data, data)
				require.Equal(t, want, data)
			}
		}
	})
}

// Noise is seldom a valid x87 number, so these are put together from edge cases.
func TestX87FollowsItsTwins(t *testing.T) {
	var numbers [][]byte
	for _, head := range []uint16{0, 1, 0x3fbf, 0x3fff, 0x7ffe, 0x7fff} {
		for _, mant := range []uint64{0, 1, 1 << 62, 1 << 63, 1<<63 + 1, 3 << 62, 1<<64 - 1} {
			for sign := range uint16(2) {
				x := binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint64(nil, mant), head|sign<<15)
				numbers = append(numbers, append(x, 1, 2, 3, 4, 5, byte(len(numbers))))
			}
		}
	}
	all := slices.Concat(numbers...)
	g := nest.Grid{Items: nest.Dim{Count: 2, Dst: len(all) / 2, Src: len(all) / 2}, Rows: One.Rows}
	for op := Sum; op <= Max; op++ {
		k := Combine(op, element.Format{Kind: element.X87, Size: 16})
		if k.narrow == 0 {
			t.Skip("this build has no assembly for x87")
		}
		for _, x := range numbers {
			checkGrid(t, k, len(numbers)/2, &g, bytes.Repeat(x, len(numbers)), all)
		}
	}
}

func TestTheEndOfALongBlockMayBeOneElement(t *testing.T) {
	onEachTier(t, func(t *testing.T) {
		k := Combine(Sum, element.Format{Kind: element.Int, Size: 8})
		data := bytes.Repeat([]byte{1}, k.longest+8)
		k.Dense(data, slices.Clone(data))
		require.Equal(t, len(data), bytes.Count(data, []byte{2}))
	})
}

// Noise seldom ties, so every pair of edge cases meets every other here.
func TestPaddedPairsFollowTheirTwins(t *testing.T) {
	int16Format, int64Format := element.Format{Kind: element.Int, Size: 2}, element.Format{Kind: element.Int, Size: 8}
	values := []uint64{0, 1, 0x8000, 1 << 63, 1<<63 + 1, 0x7ff8 << 48, 0xfff0<<48 + 1, 0x7ff0 << 48, math.MaxUint64}
	indexes := []int32{-1, 0, 7}
	cases := len(values) * len(indexes)
	fill := func(p Pair, indexAt, stride int, caseOf func(i int) int) []byte {
		b := bytes.Repeat([]byte{byte(indexAt + stride)}, cases*cases*stride)
		for i := range cases * cases {
			if at, value := unsafe.Pointer(&b[i*stride]), values[caseOf(i)/len(indexes)]; p.Value.Size == 2 {
				store(at, uint16(value))
			} else {
				store(at, value)
			}
			store(unsafe.Pointer(&b[i*stride+indexAt]), indexes[caseOf(i)%len(indexes)])
		}
		return b
	}
	for _, p := range []Pair{{float64Format, int32Format, 8, 8}, {int64Format, int32Format, 8, 8}, {int16Format, int32Format, 4, 4}, {int16Format, int32Format, 4, 2}} {
		for _, k := range []*Kernel{Locate(Min, p), Locate(Max, p)} {
			for _, n := range []int{1, 3} { // elements in a block
				dstStride, srcStride := k.dstSize, k.srcSize
				if n == 1 {
					dstStride, srcStride = 16, 20
				}
				g := nest.Grid{Items: nest.Dim{Count: cases * cases / n, Dst: n * dstStride, Src: n * srcStride}, Rows: One.Rows}
				checkGrid(t, k, n, &g, fill(p, p.DstIndex, dstStride, func(i int) int { return i / cases }), fill(p, p.SrcIndex, srcStride, func(i int) int { return i % cases }))
			}
		}
	}
}
