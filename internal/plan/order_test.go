package plan

import (
	"fmt"
	"slices"
	"testing"
	"unsafe"

	"github.com/ddt/ddt/internal/kernel"
)

// checkStreamOrder unpacks all of s and a random range. Where the range names a byte
// twice, the later value must win.
func (r rig) checkStreamOrder(s shape) {
	pos := r.IntN(s.size)
	for _, part := range [][2]int{{0, s.size}, {pos, 1 + r.IntN(s.size-pos)}} {
		pos, size := part[0], part[1]
		mem, stream := r.buffer(0, int(s.span())), r.buffer(1, size)
		want := slices.Clone(mem)
		for i, at := range s.model[pos:][:size] {
			want[at-s.lo] = stream[i]
		}
		s.Move(Unpack.Sized(size), stream, unsafe.Pointer(&mem[-s.lo]), pos)
		r.requireBytes(want, mem, fmt.Sprintf("%s <%v>, %d bytes from %d", s.name, s.Node, size, pos))
	}
}

// entries returns child at count random multiples of unit below limit, as a binding lists them.
func (r rig) entries(count, unit, limit int, child shape) shape {
	offsets := make([]int, count)
	for i := range offsets[1:] {
		offsets[i+1] = r.IntN(limit) * unit
	}
	s := shape{new(Node), child.at(offsets), fmt.Sprintf("(%s) at %v", child.name, offsets)}
	s.SetList(r.machine, offsets, slices.Min(s.model), slices.Max(s.model)+1, child.Node)
	return s
}

func TestOfEqualEntriesTheLastWins(t *testing.T) {
	eachMachine(t, 80, func(r rig) {
		entry := r.record(r.oneOf(1, 2, 3, 9, 140), r.oneOf(2, 8, 40), 9)
		unit, limit := int(entry.span()), 1+r.IntN(9)
		switch r.IntN(4) {
		case 0:
			entry = r.records(2+r.IntN(r.oneOf(4, 4000/entry.size+1)), entry, 3)
			unit = int(entry.span())
		case 1: // neighbouring columns
			entry = r.repeat(2+r.IntN(r.oneOf(4, 12000/entry.size/8+1)), unit*limit+cacheLine, entry)
		}
		if unit*limit+int(entry.span()) < arenaSize {
			r.checkStreamOrder(r.entries(2+r.IntN(min(300, 40000/entry.size+1)), unit, limit, entry))
		}
	})
}

func TestListedBlocksAreStoredInOrder(t *testing.T) {
	eachMachine(t, 80, func(r rig) {
		size := 1 + r.IntN(r.oneOf(4, 40, 140, 700, 2*minCopied))
		r.checkStreamOrder(r.entries(2+r.IntN(min(300, 40000/size)), 1, 3*size, r.block(size)))
	})
}

func TestRaggedBlocksAreStoredInOrder(t *testing.T) {
	eachMachine(t, 80, func(r rig) {
		longest := 1 + r.IntN(r.oneOf(4, 32, 140, 700))
		offsets, starts := make([]int, 1+r.IntN(60)), []int{0}
		for i := range offsets {
			offsets[i], starts = r.IntN(2*longest), append(starts, starts[i]+1+r.IntN(longest))
		}
		mem, stream := r.buffer(0, 3*longest), r.buffer(1, starts[len(offsets)])
		want := slices.Clone(mem)
		for i, offset := range offsets {
			copy(want[offset:], stream[starts[i]:starts[i+1]])
		}
		list := kernel.Runs{Count: len(offsets), Longest: longest, Starts: &starts[0], Dst: &offsets[0], Src: &starts[0]}
		kernel.Ragged(r.machine.Tier, unsafe.Pointer(&mem[offsets[0]]), unsafe.Pointer(&stream[0]), &list)
		r.requireBytes(want, mem, fmt.Sprint(offsets, starts))
	})
}
