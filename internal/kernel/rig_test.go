package kernel

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/internal/guard"
)

// A model lists the memory offset of every stream byte of every step of a loop.
type model [][]int

// run is the one step of size consecutive bytes.
func run(size int) []int {
	offsets := make([]int, size)
	for i := range offsets {
		offsets[i] = i
	}
	return offsets
}

// placed is the loop that has step at each offset.
func placed(offsets, step []int) model {
	m := make(model, len(offsets))
	for i, offset := range offsets {
		m[i] = make([]int, len(step))
		for j, at := range step {
			m[i][j] = offset + at
		}
	}
	return m
}

// repeated is the loop that has step count times, stride apart.
func repeated(count, stride int, step []int) model {
	offsets := run(count)
	for i := range offsets {
		offsets[i] *= stride
	}
	return placed(offsets, step)
}

// flat is all of m as one step.
func (m model) flat() []int { return slices.Concat(m...) }

// record is the one step that consists of blocks.
func record(blocks []Block) []int {
	var m model
	for _, b := range blocks {
		m = append(m, placed([]int{b.Offset}, run(b.Size))...)
	}
	return m.flat()
}

// A rig checks plans on one tier, between guard pages.
type rig struct {
	*testing.T
	rng            *rand.Rand
	memory, stream guard.Arena
	noise          []byte
}

const (
	arenaSize = 1 << 20
	margin    = 192 // of sentinels, on the side that has no guard page
)

func eachTier(t *testing.T, test func(r *rig)) {
	for _, tier := range Tiers() {
		t.Run(tier.String(), func(t *testing.T) {
			defer Force(tier)()
			r := &rig{t, rand.New(rand.NewPCG(1, 2)), guard.New(t, arenaSize), guard.New(t, arenaSize), make([]byte, 2*arenaSize)}
			for i := range r.noise {
				r.noise[i] = byte(r.rng.Uint32())
			}
			test(r)
		})
	}
}

// sample reports whether to run the next case: -short takes one in eight.
func (r *rig) sample() bool { return !testing.Short() || r.rng.IntN(8) == 0 }

// buffer returns n bytes of noise and a margin, and where the n bytes begin.
// They lie gap bytes from a guard page.
func (r *rig) buffer(a guard.Arena, n, gap int, upper bool) (buf []byte, start int) {
	buf = a.Flush(n+gap+margin, upper)
	copy(buf, r.noise[r.rng.IntN(arenaSize):])
	if upper {
		return buf, margin
	}
	return buf, gap
}

// check runs p against m: all steps flush against the guards at either end, and
// some of them at odd alignments. If p cuts steps, it does the same with ranges
// of bytes. No two steps of m may share a byte.
func (r *rig) check(p Plan, m model, format string, args ...int) {
	r.checkModes(p, m, []Mode{Pack, Unpack}, format, args...)
}

func (r *rig) checkModes(p Plan, m model, modes []Mode, format string, args ...int) {
	all := m.flat()
	lo, hi := slices.Min(all), slices.Max(all)+1
	for _, mode := range modes {
		for variant := range 7 {
			first, n, gaps := 0, len(m), [2]int{}
			move, cut, upper := Move, variant > 2, variant%2 == 1
			if variant == 2 || variant == 5 {
				gaps = [2]int{r.rng.IntN(64), r.rng.IntN(64)}
			}
			var offsets []int
			switch {
			case variant == 2:
				first = r.rng.IntN(len(m))
				n = 1 + r.rng.IntN(len(m)-first)
				fallthrough
			case !cut:
				offsets = m[first : first+n].flat()
			case !Cuts(&p):
				continue
			default: // up to the end, from the start, anywhere, and a few bytes
				at := r.rng.IntN(len(all))
				rest := len(all) - at
				bytes := [][2]int{{at, rest}, {0, rest}, {at, 1 + r.rng.IntN(rest)}, {at, min(rest, 1+r.rng.IntN(9))}}[variant-3]
				move, first, n = MoveBytes, bytes[0], bytes[1]
				offsets = all[first : first+n]
			}
			mem, memStart := r.buffer(r.memory, hi-lo, gaps[0], upper)
			stream, streamStart := r.buffer(r.stream, len(offsets), gaps[1], upper)
			origin := memStart - lo

			wantMem, wantStream := slices.Clone(mem), slices.Clone(stream)
			for i, at := range offsets {
				if mode.unpacks() {
					wantMem[origin+at] = stream[streamStart+i]
				} else {
					wantStream[streamStart+i] = mem[origin+at]
				}
			}
			move(&p, mode, unsafe.Pointer(&stream[streamStart]), unsafe.Pointer(&mem[origin]), first, n)
			if !bytes.Equal(wantMem, mem) || !bytes.Equal(wantStream, stream) {
				where := fmt.Sprintf("%v: %s %v, mode %d, variant %d: %d from %d, gaps %v", &p, format, args, mode, variant, n, first, gaps)
				require.Equal(r, wantStream, stream, where)
				require.Equal(r, wantMem, mem, where)
			}
		}
	}
}

// scattered returns n offsets from 0 on, in random order, with room for size
// bytes at each.
func (r *rig) scattered(n, size int) []int {
	offsets, at := make([]int, n), 0
	for i := range offsets {
		offsets[i] = at
		at += size + r.rng.IntN(9)
	}
	r.rng.Shuffle(n, func(i, j int) { offsets[i], offsets[j] = offsets[j], offsets[i] })
	origin := offsets[0]
	for i := range offsets {
		offsets[i] -= origin
	}
	return offsets
}

// blocks returns a record of n blocks of least to most bytes, and its span.
func (r *rig) blocks(n, least, most int) (blocks []Block, span int) {
	for range n {
		blocks = append(blocks, Block{span, least + r.rng.IntN(most-least+1)})
		span += blocks[len(blocks)-1].Size + 1 + r.rng.IntN(most)
	}
	if r.rng.IntN(2) == 0 {
		r.rng.Shuffle(n, func(i, j int) { blocks[i], blocks[j] = blocks[j], blocks[i] })
	}
	origin := blocks[0].Offset
	for i := range blocks {
		blocks[i].Offset -= origin
	}
	lo, hi := bounds(blocks)
	return blocks, hi - lo
}
