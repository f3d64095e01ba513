package kernel

import (
	"bytes"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// A grid is the plan and the model of rows of strided blocks.
type grid struct {
	plan Plan
	model
}

// newGrid has one step for each block if rows is 0, and otherwise for each row.
func newGrid(rows, rowStride, count, stride, size int) grid {
	row := grid{stridedPlan(count, stride, size), repeated(count, stride, run(size))}
	if rows == 0 {
		return row
	}
	g := grid{model: repeated(rows, rowStride, row.flat())}
	if !Transposed(&g.plan, rowStride, &row.plan) {
		Nested(&g.plan, rowStride, &row.plan)
	}
	return g
}

// place returns memory for g, flush against a guard page, and where its first byte lies.
func (g *grid) place(r *rig, source, upper bool) (buf []byte, origin int) {
	arena, all := r.memory, g.flat()
	if source {
		arena = r.stream
	}
	buf, start := r.buffer(arena, slices.Max(all)-slices.Min(all)+1, 0, upper)
	return buf, start - slices.Min(all)
}

// copies reports whether Copy takes the n steps of two grids from the given ones
// on, and checks what it stores either way.
func (r *rig) copies(to, from grid, toFirst, fromFirst, n int) bool {
	upper := r.rng.IntN(2) == 0
	dst, dstOrigin := to.place(r, false, upper)
	src, srcOrigin := from.place(r, true, upper)
	want := slices.Clone(dst)
	done := Copy(Mode(r.rng.IntN(4)),
		Steps{&to.plan, unsafe.Pointer(&dst[dstOrigin]), toFirst, n},
		Steps{&from.plan, unsafe.Pointer(&src[srcOrigin]), fromFirst, n})
	if done {
		sources := from.model[fromFirst:][:n].flat()
		for i, at := range to.model[toFirst:][:n].flat() {
			want[dstOrigin+at] = src[srcOrigin+sources[i]]
		}
	}
	require.True(r, bytes.Equal(want, dst), "%+v from %+v", to.plan, from.plan)
	return done
}

func TestCopyBetweenLikeShapes(t *testing.T) {
	eachTier(t, func(r *rig) {
		sign := func() int { return 1 - 2*r.rng.IntN(2) }
		for _, size := range blockSizes {
			count, across := 2+r.rng.IntN(9), size*sign()
			for _, shape := range []func() grid{
				func() grid { return grid{Contig(), repeated(9, 1, run(1))} },
				func() grid { return newGrid(0, 0, 9, (size+130+r.rng.IntN(9))*sign(), size) },
				func() grid { return newGrid(9, count*(size+140)*sign(), count, (size+130+r.rng.IntN(9))*sign(), size) },
				func() grid { return newGrid(9, across, count, (9*size+130+r.rng.IntN(9))*sign(), size) },
			} {
				n := 1 + r.rng.IntN(9)
				require.True(r, r.copies(shape(), shape(), 0, 0, 9), "size %d", size)
				require.True(r, r.copies(shape(), shape(), r.rng.IntN(10-n), r.rng.IntN(10-n), n), "size %d", size)
			}
		}
		for _, g := range []grid{
			newGrid(burstBytes/24+5, 24, 2, burstBytes+999, 24), // rows of more than a burst
			newGrid(5, 8, burstMoves+3, 200, 8),                 // more rows than a burst has moves
		} {
			require.True(r, r.copies(g, g, 0, 0, len(g.model)))
		}
	})
}

func TestCopyRefusesUnlikeShapes(t *testing.T) {
	eachTier(t, func(r *rig) {
		grids := []grid{
			newGrid(0, 0, 4, 200, 8),
			newGrid(0, 0, 4, 200, 16),
			newGrid(4, 900, 2, 200, 8),
			newGrid(4, 900, 3, 200, 8),
			newGrid(4, 8, 3, 200, 8),
			newGrid(4, -8, 3, 200, 8),
		}
		for i, to := range grids {
			for j, from := range grids {
				require.Equal(r, i == j, r.copies(to, from, 0, 0, 4), "%d from %d", i, j)
			}
			dst, src := unsafe.Pointer(&r.noise[margin]), unsafe.Pointer(&r.noise[arenaSize])
			require.False(r, Copy(Unpack, Steps{&to.plan, dst, 0, 3}, Steps{&to.plan, src, 0, 4}), "into fewer steps of %d", i)
		}
	})
}
