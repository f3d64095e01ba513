package plan

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/testrig/guard"
)

// checkPack packs a random range of s, which may name a byte twice.
func (r rig) checkPack(s shape) {
	pos := r.oneOf(0, r.IntN(s.size))
	size := r.oneOf(s.size-pos, 1+r.IntN(s.size-pos))
	mem, stream := r.buffer(0, int(s.span())), r.buffer(1, size)
	want := make([]byte, size)
	for i := range want {
		want[i] = mem[s.model[pos+i]-s.lo]
	}
	require.Zero(r.T, testing.AllocsPerRun(1, func() { s.Move(Pack.Sized(size), stream, unsafe.Pointer(&mem[-s.lo]), pos) }), s.name)
	r.requireBytes(want, stream, s.name)
}

// checkUnpack unpacks all of s, which leaves a candidate in each byte that it names.
func (r rig) checkUnpack(s shape) {
	mem, stream := r.buffer(0, int(s.span())), r.buffer(1, s.size)
	want := slices.Clone(mem)
	s.Move(Unpack.Sized(s.size), stream, unsafe.Pointer(&mem[-s.lo]), 0)
	for i, at := range slices.Backward(s.model) {
		want[at-s.lo] = stream[i]
	}
	for i, at := range s.model {
		if mem[at-s.lo] == stream[i] {
			want[at-s.lo] = stream[i]
		}
	}
	r.requireBytes(want, mem, s.name)
}

func TestNestsThatOverlap(t *testing.T) {
	eachMachine(t, 100, func(r rig) {
		size := r.oneOf(1, 2, 4, 8, 16, 1+r.IntN(40), 1+r.IntN(700))
		s := r.block(size)
		if r.IntN(4) == 0 {
			s = r.record(2+r.IntN(3), 4, r.oneOf(3, 5000))
		}
		for _, count := range r.lengths((24 << 10) / s.size) {
			stride := r.oneOf(0, size, 2*size, r.IntN(20), r.IntN(300), int(s.span()), int(s.span())+r.IntN(9))
			if int(s.span())+count*stride < arenaSize/2 {
				s = r.repeat(count, stride*r.oneOf(1, 1, -1), s)
			}
		}
		r.checkPack(s)
		r.checkUnpack(s)
		r.checkCopy(r.repeat(2+s.size/size, size+r.oneOf(1, size), r.block(size)), s)
	})
}

func TestMoreAxesThanANestHolds(t *testing.T) {
	eachMachine(t, 2, func(r rig) {
		s := r.block(1)
		for _, i := range r.Perm(15 + r.IntN(4)) {
			s = r.repeat(2, 1<<i*r.oneOf(1, 1, -1), s)
		}
		r.check(s)
		r.checkCopy(s, s)
	})
}

func TestThinRecordsTooWideForATable(t *testing.T) {
	src, got := []byte("abcdABCD"), make([]byte, 8)
	planes := []kernel.Run{{Dst: 0, Src: 0, Size: 1}, {Dst: 1, Src: 4, Size: 1}}
	pass{machine.Current(), Pack}.moveRecords(unsafe.Pointer(&got[0]), unsafe.Pointer(&src[0]), planes, nest.Axis{Count: 4, Dst: 2, Src: 1}, nil, 1<<31)
	require.Equal(t, "aAbBcCdD", string(got))
}

func TestListsTooLongForTables(t *testing.T) {
	eachMachine(t, 1, func(r rig) {
		s := r.record(maxTabledSteps+1+r.IntN(200), 7, 2)
		r.check(s)
		r.checkCopy(s, s)
	})
}

// Blocks that overlap can lie as near as the elements of a transpose, at any length.
func TestTheWorldCanStopDuringACopyOfLongBlocks(t *testing.T) {
	if testing.Short() {
		t.Skip("copies a gigabyte")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	m, long := machine.Current(), Block(16<<20)
	dst, src := new(Node).Repeat(m, 64, 8, long), new(Node).Repeat(m, 8, 8, new(Node).Repeat(m, 8, page, long))
	to, from := make([]byte, dst.span()), make([]byte, src.span())
	var copied atomic.Int64
	started := make(chan struct{})
	go func() {
		close(started)
		n, _ := Copy(Pack, Position{dst, unsafe.Pointer(&to[0]), 0}, Position{src, unsafe.Pointer(&from[0]), 0}, src.size)
		copied.Store(int64(n) + 1)
	}()
	stops := 0
	for <-started; copied.Load() == 0; stops++ {
		runtime.ReadMemStats(new(runtime.MemStats))
	}
	require.EqualValues(t, src.size+1, copied.Load())
	require.GreaterOrEqual(t, stops, 3)
}

func TestTransposesWithoutAFreeScratch(t *testing.T) {
	for range scratches {
		defer takeScratch().taken.Store(false)
	}
	require.Nil(t, takeScratch())
	eachMachine(t, 8, func(r rig) { r.checkPack(r.permutation(4, []int{60 + r.IntN(9), 70})) })
}

// Nests that outgrow the tiny caches are prefetched, a part at a time if they are long.
func TestColdRanges(t *testing.T) {
	eachMachine(t, 24, func(r rig) {
		size := r.oneOf(1, 2, 4, 8, 40, 600)
		s := r.permutation(size, r.lengths(r.oneOf(40<<10, maxPrefetched+40<<10)/size))
		if s.span() > arenaSize-cacheLine {
			return
		}
		mem, chunk := r.buffer(0, int(s.span())), 1+r.IntN(s.size)/2+s.size/9
		for pos := 0; pos < s.size; pos += chunk {
			stream := r.buffer(1, min(chunk, s.size-pos))
			want := make([]byte, len(stream))
			for i := range want {
				want[i] = mem[s.model[pos+i]-s.lo]
			}
			s.Move(Pack|cold, stream, unsafe.Pointer(&mem[-s.lo]), pos)
			r.requireBytes(want, stream, s.name)
		}
	})
}

func TestColumnsOfWholePages(t *testing.T) {
	for _, m := range machine.Runnable() {
		s := rig{machine: m}.repeat(3*limit.Pages+5, page, rig{}.block(8))
		require.Equal(t, m.Tier >= machine.AVX2, s.methodFor(Pack, s.count) == byPacedBlocks, m.Name)
		size := int(s.span()) + cacheLine
		rig{t, rand.New(rand.NewPCG(1, 2)), m, [2]guard.Arena{guard.New(t, size), guard.New(t, size)}}.check(s)
	}
}
