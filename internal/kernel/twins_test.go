package kernel

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// The Go tier plans no permutations and no tiles, so the model tests never
// reach those twins. Here each primitive meets its own.

// twins runs a primitive on the current tier and on Go, from the same bytes.
func (r *rig) twins(primitive func(t Tier, dst, src unsafe.Pointer)) {
	const size = 1 << 16
	src, got := r.noise[r.rng.IntN(arenaSize):], slices.Clone(r.noise[:size])
	want := slices.Clone(got)
	primitive(Current(), unsafe.Pointer(&got[0]), unsafe.Pointer(&src[0]))
	primitive(Go, unsafe.Pointer(&want[0]), unsafe.Pointer(&src[0]))
	require.NotEqual(r, r.noise[:size], want)
	require.Equal(r, want, got)
}

func TestPrimitivesEqualTheirTwins(t *testing.T) {
	eachTier(t, func(r *rig) {
		if Current() == Go {
			r.Skip("these are the twins")
		}
		loop := &nest{5, 600, 610, 2, 4000, 4100}
		for _, size := range blockSizes[:len(blockSizes)-1] {
			offsets, starts := []int{0, 1900, 600, 1200, 2600}, []int{7, 8, 8 + size, 9 + size, 9 + 2*size, 10 + 2*size}
			r.twins(func(t Tier, dst, src unsafe.Pointer) { strided(t, Pack, dst, src, size, loop) })
			r.twins(func(t Tier, dst, src unsafe.Pointer) { strided(t, streaming, dst, src, size, loop) })
			r.twins(func(t Tier, dst, src unsafe.Pointer) { gather(t, dst, src, size, narrow(offsets), loop) })
			r.twins(func(t Tier, dst, src unsafe.Pointer) { scatter(t, dst, src, size, narrow(offsets), loop) })

			blocks, _ := r.blocks(20, 1, 1+size%9)
			blocks, _ = fitWindow(blocks)
			var w window
			w.fill(blocks, 1, 0)
			for _, m := range []Mode{Pack, Unpack} {
				r.twins(func(t Tier, dst, src unsafe.Pointer) { ragged(t, m, dst, src, size, offsets, starts, loop) })
				rows, from := *loop, r.rng.IntN(w.size)
				rows.count = 1 + r.rng.IntN(5*w.size) // bytes
				r.twins(func(t Tier, dst, src unsafe.Pointer) {
					permute(t, m, unsafe.Add(dst, margin), unsafe.Add(src, margin), &w, from, &rows)
				})
			}

			loads := 1 + size%4
			var index [permuteSize]byte
			for i := range index {
				index[i] = byte(r.rng.IntN(loads * shuffleSize))
			}
			r.twins(func(t Tier, dst, src unsafe.Pointer) { shuffle(t, dst, src, &index[0], loads, loop) })
		}

		for _, size := range []int{1, 2, 4, 8, 16} {
			x := &matrix{rows: 128 / size, cols: 192 / size, dstStride: 131, srcStride: 200, size: size, ahead: 1 << 30}
			r.twins(func(t Tier, dst, src unsafe.Pointer) { transposeTiles(tileFor(t, x).tier, Pack, dst, src, x) })
		}
	})
}
