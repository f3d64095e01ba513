package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/bench/internal/layout"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/testrig/mpi"
)

// load gives a layout an arena of its own. Under -short it skips the large ones.
func load(tb testing.TB, l layout.Layout) *workload {
	m, err := layOut(l.Type(), l.Count)
	require.NoError(tb, err)
	if testing.Short() && m.Stream > 8<<20 {
		tb.Skip("too large for -short")
	}
	arena, err := mpi.NewArena(m.Stream + m.Size)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, arena.Close()) })
	w, err := newWorkload(l, arena)
	require.NoError(tb, err)
	return w
}

func BenchmarkPack(b *testing.B)   { benchmark(b, pack) }
func BenchmarkUnpack(b *testing.B) { benchmark(b, unpack) }

// benchmark times each layout on each tier of kernels, and by hand.
func benchmark(b *testing.B, d direction) {
	for _, l := range layout.All() {
		b.Run("layout="+l.Name, func(b *testing.B) {
			w := load(b, l)
			run := func(by string, m mover) {
				b.Run("by="+by, func(b *testing.B) {
					b.SetBytes(int64(len(w.stream)))
					b.ReportAllocs()
					if _, err := m.run[d](b.N); err != nil {
						b.Fatal(err)
					}
				})
			}
			for _, tier := range machine.Runnable() {
				m := w.byTier(tier)
				require.NoError(b, w.check(m))
				run(tier.String(), m)
			}
			run("hand", w.byHand())
		})
	}
}

func TestEveryTierMovesTheBytesOfTheHandWrittenLoops(t *testing.T) {
	for _, l := range layout.All() {
		t.Run(l.Name, func(t *testing.T) {
			require.NotNil(t, l.Hand)
			w := load(t, l)
			for _, tier := range machine.Runnable() {
				require.NoError(t, w.check(w.byTier(tier)))
			}
		})
	}
}

func TestCheckRefusesWrongBytes(t *testing.T) {
	layouts, err := chooseLayouts("tiny_column", "", 1)
	require.NoError(t, err)
	w := load(t, layouts[0])
	for want, loops := range map[string]*layout.Loops{
		"it packs other bytes": {
			Pack:   func(stream, mem []byte) { w.Hand.Pack(stream[:56], mem) },
			Unpack: w.Hand.Unpack,
		},
		"it unpacks other bytes": {
			Pack:   w.Hand.Pack,
			Unpack: func(stream, mem []byte) { w.Hand.Unpack(stream, mem); mem[8] = 1 },
		},
	} {
		require.ErrorContains(t, w.check(w.byLoops("faulty", loops)), want)
	}
}
