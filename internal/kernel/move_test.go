package kernel

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// blockSizes is every small size, and both sides of each edge beyond.
var blockSizes = append(run(131)[1:], 159, 160, 161, 191, 192, 193, 255, 256, 257, 319, 320, 321, 511, 512, 513, 575, 576, 577, 1000)

func stridedPlan(count, stride, size int) (p Plan) {
	Strided(&p, count, stride, size)
	return p
}

func TestContig(t *testing.T) {
	eachTier(t, func(r *rig) {
		for size := 1; size < 1200; size++ {
			if r.sample() {
				r.checkModes(Contig(), repeated(size, 1, run(1)), []Mode{Pack, Unpack, Pack | streaming, Unpack | streaming}, "size", size)
			}
		}
	})
}

func TestStrided(t *testing.T) {
	eachTier(t, func(r *rig) {
		for _, size := range blockSizes {
			for _, gap := range []int{0, 1, 7, 64} {
				for _, count := range []int{1, 2, 3, 4, 5, 9} {
					if stride := (size + gap) * (1 - 2*r.rng.IntN(2)); r.sample() {
						r.check(stridedPlan(count, stride, size), repeated(count, stride, run(size)), "count, stride, size", count, stride, size)
					}
				}
			}
		}
	})
}

func TestSmallStrides(t *testing.T) {
	eachTier(t, func(r *rig) {
		for size := 1; size <= 33; size++ {
			for stride := -70; stride <= 70; stride++ {
				for _, count := range []int{2 + r.rng.IntN(8), 64/size + r.rng.IntN(3), 2 + r.rng.IntN(200/size)} {
					if max(stride, -stride) >= size && r.sample() {
						r.check(stridedPlan(count, stride, size), repeated(count, stride, run(size)), "count, stride, size", count, stride, size)
					}
				}
			}
		}
	})
}

func TestOverlappingBlocksPack(t *testing.T) {
	eachTier(t, func(r *rig) {
		for size := 1; size <= 20; size++ {
			for stride := 1 - size; stride < size; stride++ {
				count := 1 + r.rng.IntN(70)
				r.checkModes(stridedPlan(count, stride, size), repeated(count, stride, run(size)), []Mode{Pack}, "count, stride, size", count, stride, size)
			}
		}
	})
}

func TestStreamingStores(t *testing.T) {
	eachTier(t, func(r *rig) {
		for size := longBlock - 1; size <= longBlock+130; size++ {
			stride := size + r.rng.IntN(70)
			r.checkModes(stridedPlan(3, stride, size), repeated(3, stride, run(size)), []Mode{Pack | streaming, Unpack | streaming}, "stride, size", stride, size)
		}
		for _, size := range []int{4, 8, 16} {
			row := stridedPlan(32, 64*size, size)
			var p Plan
			require.True(r, Transposed(&p, size, &row))
			r.checkModes(p, repeated(64, size, repeated(32, 64*size, run(size)).flat()), []Mode{Pack | streaming, Unpack | streaming}, "transpose of size", size)
		}
	})
}

func TestListed(t *testing.T) {
	eachTier(t, func(r *rig) {
		for _, size := range blockSizes {
			for _, count := range []int{1, 3, 4, 5, 11} {
				if offsets := r.scattered(count, size); r.sample() {
					r.check(Listed(offsets, size), placed(offsets, run(size)), "size, count", size, count)
				}
			}
		}
	})
}

func TestRagged(t *testing.T) {
	eachTier(t, func(r *rig) {
		for _, longest := range blockSizes {
			offsets, starts := r.scattered(9, longest), []int{0}
			var m model
			for i, offset := range offsets {
				size := 1 + r.rng.IntN(longest)
				if i == longest%len(offsets) {
					size = longest
				}
				starts, m = append(starts, starts[i]+size), append(m, record([]Block{{offset, size}}))
			}
			p := Ragged(offsets, starts)
			r.check(p, m, "longest", longest)
			r.checkRows(p, m)
		}
	})
}

// checkRows checks a few rows of p, if they have a kernel.
func (r *rig) checkRows(p Plan, m model) {
	row := m.flat()
	stride := (slices.Max(row) - slices.Min(row) + 1 + r.rng.IntN(9)) * (1 - 2*r.rng.IntN(2))
	var rows Plan
	if Nested(&rows, stride, &p); Burst(&rows) > 0 {
		r.check(rows, repeated(3, stride, row), "rows of stride, count, size", stride, p.count, p.size)
	}
}

func TestRows(t *testing.T) {
	eachTier(t, func(r *rig) {
		for _, size := range blockSizes {
			for range 1 + 60/size {
				count, stride := 1+r.rng.IntN(8+100/size), (size+r.rng.IntN(9))*(1-2*r.rng.IntN(2))
				r.checkRows(stridedPlan(count, stride, size), repeated(count, stride, run(size)))
			}
			offsets := r.scattered(6, size)
			r.checkRows(Listed(offsets, size), placed(offsets, run(size)))
		}
	})
}

func TestRecords(t *testing.T) {
	eachTier(t, func(r *rig) {
		for range 1500 {
			most := []int{2, 4, 9, 20, 70}[r.rng.IntN(5)]
			blocks, span := r.blocks(2+r.rng.IntN(1+r.rng.IntN(24)), []int{1, 1, most}[r.rng.IntN(3)], most)
			count, stride := 2+r.rng.IntN(1+r.rng.IntN(120)), (span+r.rng.IntN(9))*(1-2*r.rng.IntN(2))
			if !r.sample() {
				continue
			}
			p, m := Records(count, stride, blocks), repeated(count, stride, record(blocks))
			r.check(p, m, "count, stride, blocks", count, stride, len(blocks))
			if count < 20 {
				r.checkRows(p, m)
			}

			offsets := r.scattered(count, span)
			if p, m := ListedRecords(offsets, blocks), placed(offsets, record(blocks)); Burst(&p) > 0 {
				r.check(p, m, "listed count, blocks", count, len(blocks))
				r.checkRows(p, m)
			}
		}
	})
}

func TestTransposes(t *testing.T) {
	eachTier(t, func(r *rig) {
		check := func(rows, cols, size int) {
			across, down := size*(1-2*r.rng.IntN(2)), (cols*size+r.rng.IntN(2)*r.rng.IntN(9))*(1-2*r.rng.IntN(2))
			row := stridedPlan(rows, down, size)
			if p := (Plan{}); Transposed(&p, across, &row) && r.sample() {
				r.check(p, repeated(cols, across, repeated(rows, down, run(size)).flat()), "rows, cols, across, down", rows, cols, across, down)
			}
		}
		sides := []int{2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 65}
		for _, size := range []int{1, 2, 3, 4, 8, 12, 16, 32} {
			for _, rows := range sides {
				for _, cols := range sides {
					check(rows, cols, size)
				}
			}
			for range 3 { // several blocks and batches
				check(600/size+3, 600/size+5, size)
				check(3, 9000/size, size)
				check(9000/size, 5, size)
			}
		}
	})
}

func TestSwap(t *testing.T) {
	eachTier(t, func(r *rig) {
		for _, width := range []int{2, 4, 8, 16} {
			for _, words := range append(run(70), burstBytes/width+3) {
				for _, upper := range []bool{false, true} {
					src, dst := r.memory.Flush(words*width, upper), r.stream.Flush(words*width, upper)
					copy(src, r.noise[words:])
					want := slices.Clone(src)
					for word := range slices.Chunk(want, width) {
						slices.Reverse(word)
					}
					Swap(dst, src, width)
					require.Equal(r, want, dst, "%d words of %d", words, width)
					Swap(src, src, width)
					require.Equal(r, want, src, "%d words of %d in place", words, width)
				}
			}
		}
	})
}
