package plan

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/position"
	"github.com/ddt/ddt/internal/ptr"
	"github.com/ddt/ddt/internal/testrig/guard"
	"github.com/ddt/ddt/internal/testrig/sweep"
)

// A shape is a plan and its model: the offset of each stream byte.
type shape struct {
	*Node
	model []int
	name  string
}

// A rig makes shapes for one machine, and moves them between guard pages.
type rig struct {
	*testing.T
	*rand.Rand
	machine *machine.Machine
	arenas  [2]guard.Arena
}

const arenaSize = 1 << 19

func eachMachine(t *testing.T, trials int, test func(r rig)) {
	trials = sweep.Cases(trials/8, trials)
	for i, m := range machine.Variants() {
		t.Run(m.Name, func(t *testing.T) {
			defer machine.Force(m)()
			r := rig{t, rand.New(rand.NewPCG(1, uint64(i))), m, [2]guard.Arena{guard.New(t, arenaSize), guard.New(t, arenaSize)}}
			for range trials {
				test(r)
			}
		})
	}
}

func (r rig) oneOf(choices ...int) int { return choices[r.IntN(len(choices))] }

func (r rig) block(size int) shape {
	s := shape{Block(size), make([]int, size), fmt.Sprint(size)}
	for i := range s.model {
		s.model[i] = i
	}
	return s
}

func (s shape) at(offsets []int) (model []int) {
	for _, offset := range offsets {
		for _, at := range s.model {
			model = append(model, offset+at)
		}
	}
	return model
}

func (r rig) repeat(count, stride int, child shape) shape {
	offsets := make([]int, count)
	for i := range offsets {
		offsets[i] = i * stride
	}
	return shape{new(Node).Repeat(r.machine, count, stride, child.Node), child.at(offsets), fmt.Sprintf("%d × (%s) by %d", count, child.name, stride)}
}

// list returns count copies of child at shuffled multiples of stride.
func (r rig) list(count, stride int, child shape) shape {
	offsets := r.Perm(count + count/2)[:count]
	for i := range slices.Backward(offsets) {
		offsets[i] = (offsets[i] - offsets[0]) * stride
	}
	model := child.at(offsets)
	return shape{List(r.machine, offsets, slices.Min(model), slices.Max(model)+1, child.Node), model, fmt.Sprintf("%d × (%s) listed", count, child.name)}
}

// record returns count blocks of up to longest bytes, with up to gap between them.
func (r rig) record(count, longest, gap int) shape {
	if count == 1 {
		return r.block(1 + r.IntN(longest))
	}
	var s shape
	offsets, starts := make([]int, count), &position.Starts{At: make([]int, count+1)}
	for i, at := 0, 0; i < count; i++ {
		size := 1 + r.IntN(longest)
		offsets[i], starts.At[i+1] = at, starts.At[i]+size
		s.model, at = append(s.model, r.block(size).at([]int{at})...), at+size+1+r.IntN(gap)
	}
	starts.Index()
	s.Node, s.name = Ragged(r.machine, offsets, starts, 0, slices.Max(s.model)+1, Block(longest)), fmt.Sprint(offsets, starts.At)
	return s
}

// records returns records at a stride, either way, that leaves up to gap between them.
func (r rig) records(count int, record shape, gap int) shape {
	return r.repeat(count, (int(record.span())+r.IntN(gap+1))*r.oneOf(1, 1, 1, -1), record)
}

// permutation returns an array with axes of those lengths, in any order.
func (r rig) permutation(size int, counts []int) shape {
	strides, stride := make([]int, len(counts)), size
	for i, count := range counts {
		strides[i] = stride * r.oneOf(1, 1, 1, -1)
		stride *= count + r.oneOf(0, 0, 0, 0, 1)
	}
	s := r.block(size)
	for _, i := range r.Perm(len(counts)) {
		s = r.repeat(counts[i], strides[i], s)
	}
	return s
}

// lengths returns those of some axes with at most most elements in all.
func (r rig) lengths(most int) (counts []int) {
	for rank := 2 + r.IntN(5); len(counts) < rank && most >= 2; most /= counts[len(counts)-1] {
		counts = append(counts, min(2+r.IntN(r.oneOf(2, 4, 12, 40, 2000/rank/rank)), most))
	}
	return counts
}

// buffer returns n bytes of noise that touch a guard page, or lie a little off it.
func (r rig) buffer(arena, n int) []byte {
	gap := r.oneOf(0, 0, r.IntN(64))
	b := r.arenas[arena].Flush(n+gap, r.IntN(2) == 0)[gap/2:][:n]
	ptr.Watch(b)
	for i, x := 0, r.Uint32(); i < n; i, x = i+1, x*1664525+1013904223 {
		b[i] = byte(x >> 24)
	}
	return b
}

func (r rig) requireBytes(want, got []byte, what string) {
	if !bytes.Equal(want, got) {
		i := 0
		for want[i] == got[i] {
			i++
		}
		require.Failf(r.T, "wrong bytes", "from byte %d of %d: %s", i, len(want), what)
	}
}

// check moves all of s and a random range, both ways. s names no byte twice.
func (r rig) check(s shape) {
	for _, whole := range []bool{true, false} {
		pos, size := 0, s.size
		if !whole {
			pos = r.IntN(s.size)
			size = 1 + r.IntN(s.size-pos)
		}
		for _, m := range []Mode{Pack, Unpack} {
			mem, stream := r.buffer(0, int(s.span())), r.buffer(1, size)
			wantMem, wantStream := slices.Clone(mem), slices.Clone(stream)
			for i, at := range s.model[pos:][:size] {
				if m == Pack {
					wantStream[i] = mem[at-s.lo]
				} else {
					wantMem[at-s.lo] = stream[i]
				}
			}
			s.Move(m.Sized(size), stream, unsafe.Pointer(&mem[-s.lo]), pos)
			what := fmt.Sprintf("%s <%v>, mode %d, %d bytes from %d", s.name, s.Node, m, size, pos)
			r.requireBytes(wantMem, mem, what)
			r.requireBytes(wantStream, stream, what)
		}
	}
}

// checkCopy copies from src to dst as far as one pass goes, and returns how far that was.
func (r rig) checkCopy(dst, src shape) (direct int) {
	to, from := r.buffer(0, int(dst.span())), r.buffer(1, int(src.span()))
	want, size := slices.Clone(to), min(dst.size, src.size)
	for pos := 0; pos < size; {
		copied, stage := Copy(Pack.Sized(size), Position{dst.Node, unsafe.Pointer(&to[-dst.lo]), pos}, Position{src.Node, unsafe.Pointer(&from[-src.lo]), pos}, size-pos)
		for i := pos; i < pos+copied; i++ {
			want[dst.model[i]-dst.lo] = from[src.model[i]-src.lo]
		}
		require.Positive(r.T, copied+stage)
		direct, pos = direct+copied, pos+copied+stage
	}
	r.requireBytes(want, to, fmt.Sprintf("copy of %s to %s", src.name, dst.name))
	return direct
}

func TestPeriodicPatterns(t *testing.T) {
	eachMachine(t, 200, func(r rig) {
		record := r.record(r.oneOf(1, 1, 2, 3, 5, 12), r.oneOf(1, 2, 4, 8, 13), r.oneOf(1, 3, 9))
		s := r.records(2+r.IntN(r.oneOf(70, 70, 900)), record, r.oneOf(0, 1, 4, 24))
		if r.IntN(3) == 0 && s.span() < arenaSize/8 {
			s = r.records(2+r.IntN(4), s, 9)
		}
		r.check(s)
	})
}

func TestPermutations(t *testing.T) {
	eachMachine(t, 100, func(r rig) {
		size := r.oneOf(1, 2, 4, 8, 16, 1+r.IntN(40), 1+r.IntN(minStreamed+10))
		r.check(r.permutation(size, r.lengths(max(r.oneOf(2<<10, 16<<10, 40<<10)/size, 300))))
	})
}

// Against a guard page, rows of these lengths begin cache lines on one side or both.
func TestPermutationsOfWholeLines(t *testing.T) {
	eachMachine(t, 48, func(r rig) {
		size := r.oneOf(1, 2, 4, 8, 16)
		line := cacheLine / size
		r.check(r.permutation(size, []int{line * (1 + r.IntN(7)), r.oneOf(line, 2*line, 2+r.IntN(90)), 2}[:2+r.IntN(2)]))
	})
}

func TestChannels(t *testing.T) {
	eachMachine(t, 48, func(r rig) {
		size := r.oneOf(1, 2, 4, 8, 3)
		r.check(r.permutation(size, []int{2 + r.IntN(4), (2000 + r.IntN(5000)) / size, 2}[:2+r.IntN(2)]))
	})
}

// Frames of every length below a tile's, alone and in packets, to and from planes.
func TestFramesShorterThanATile(t *testing.T) {
	eachMachine(t, 120, func(r rig) {
		size := r.oneOf(1, 2, 4)
		channels, frames, packets := 3+r.IntN(minTile/size-3), r.oneOf(9, 17, 33, 200, 2049, 3073)+r.IntN(3), r.oneOf(1, 5, 12)
		frame := channels * size
		packet := frames*frame + r.oneOf(0, 6)
		s := r.repeat(frames, frame, r.block(size))
		if packets > 1 && frames < 1000 {
			s = r.repeat(packets, packet, s)
		}
		r.check(r.repeat(channels, r.oneOf(size, size, -size), s))
	})
}

func TestThinPermutations(t *testing.T) {
	eachMachine(t, 60, func(r rig) {
		size := r.oneOf(1, 1, 2, 4, 8, 16, 3, 12)
		counts, room := []int{}, r.oneOf(8<<10, 40<<10)/size
		for range 1 + r.IntN(4) {
			counts = append(counts, r.oneOf(2, 2, 3, 4, 6))
			room /= counts[len(counts)-1]
		}
		if second := 8 + r.IntN(20); r.IntN(2) == 0 && room > 8*second {
			counts, room = append(counts, second), room/second
		}
		r.check(r.permutation(size, slices.Insert(counts, r.IntN(len(counts)+1), max(room, 2))))
	})
}

func TestWindowsStayBetweenNearData(t *testing.T) {
	built, random := 0, rand.New(rand.NewPCG(1, 2))
	for i := range 2000 {
		m := machine.All()[1+i%(len(machine.All())-1)]
		record, step, src := make([]kernel.Run, 1+random.IntN(3)), nest.Axis{Src: 1 + random.IntN(4)}, 0
		for k := range record {
			record[k] = kernel.Run{Dst: k, Src: src, Size: 1}
			src += []int{1, 70, page, page + 70, page + 400}[random.IntN(5)]
		}
		step.Dst, step.Src = len(record), step.Src*(1-2*random.IntN(2))
		pat := pattern{windows: make([]kernel.Window, 0, 64), group: m.Vector}
		pat.build(m, record, step)
		var data []int
		for k := range (pat.group + pat.slack) * len(record) {
			data = append(data, record[k%len(record)].Src+k/len(record)*step.Src)
		}
		slices.Sort(data)
		for _, w := range pat.windows {
			for _, start := range w.Src[:m.Vector/m.Lane] {
				require.True(t, data[0] <= start && start+m.Lane-1 <= data[len(data)-1], "%v: a window lies outside", m)
				for k, above := range data[1:] {
					require.False(t, above-data[k] > page && start < above && start+m.Lane-1 > data[k], "%v: a window lies in a gap of a page", m)
				}
			}
			built++
		}
	}
	assert.Greater(t, built, 2000)
}

func TestLists(t *testing.T) {
	eachMachine(t, 64, func(r rig) {
		record := r.record(r.oneOf(1, 2, 9, 129, 700), r.oneOf(2, 8, 70, 300), 9)
		if r.check(record); record.span() < 2<<10 {
			r.check(r.list(2+r.IntN(100), int(record.span()), record))
		}
	})
}

func TestCopy(t *testing.T) {
	eachMachine(t, 64, func(r rig) {
		size := r.oneOf(1, 2, 4, 8, 12)
		counts := r.lengths((16 << 10) / size)
		r.checkCopy(r.permutation(size, counts), r.permutation(size, counts))
		var sides [2]shape
		for i := range sides {
			record := r.record(r.oneOf(1, 2, 3), r.oneOf(1, 4, 16), 5)
			if sides[i] = r.records(2+r.IntN(900), record, 9); r.IntN(3) == 0 {
				sides[i] = r.list(2+r.IntN(900), int(record.span()), record)
			}
		}
		r.checkCopy(sides[0], sides[1])
	})
}

func TestCopyTakesOnePass(t *testing.T) {
	eachMachine(t, 8, func(r rig) {
		faces := func() shape { return r.records(40, r.repeat(30, 200+r.IntN(9), r.block(24)), 99) }
		ragged := r.record(300, 400, 9)
		for name, sides := range map[string][2]shape{
			"faces":            {faces(), faces()},
			"list to list":     {r.list(500, 40, r.block(32)), r.list(500, 48, r.block(32))},
			"pairs to triples": {r.repeat(1000, 200, r.block(24)), r.repeat(1500, 300, r.block(16))},
			"ragged":           {ragged, ragged},
			"rows to a matrix": {r.repeat(50, 8, r.repeat(60, 400, r.block(8))), r.repeat(50, 500, r.block(480))},
		} {
			assert.Equal(r.T, sides[0].size, r.checkCopy(sides[0], sides[1]), name)
		}
	})
}

func TestOneCallTouchesFewPages(t *testing.T) {
	m := machine.Current()
	far := []int{0, 1 << 28, 1 << 20}
	for name, c := range map[string]struct {
		*Node
		most int
	}{
		"a page for each step":  {new(Node).Repeat(m, 8192, 65536, Block(8)), limit.Pages},
		"just a page for each":  {new(Node).Repeat(m, 8192, 4096, Block(8)), limit.Pages},
		"four steps to a page":  {new(Node).Repeat(m, 8192, 1024, Block(8)), 4 * (limit.Pages - 1)},
		"steps close together":  {new(Node).Repeat(m, 8192, 64, Block(8)), limit.Moves},
		"long blocks":           {new(Node).Repeat(m, 8192, 2000, Block(1024)), limit.Bytes / 1024},
		"a list that lies wide": {List(m, slices.Repeat(far, 1000), 0, 1<<28+8, Block(8)), limit.Pages},
	} {
		assert.Equal(t, c.most, c.Node.most, name)
	}
}
