package plan

import (
	"unsafe"

	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/position"
	"github.com/ddt/ddt/internal/ptr"
)

// Entries is the list of a segment that is bound to indexes, blocks or rows. An
// entry is one or more copies of a type that lie one extent apart.
//
//	              equal entries   Starts
//	with Offsets  indexes         blocks
//	with Rows     rows            ragged rows
//
// The binder fills in the exported fields, and then calls [Entries.Plan].
type Entries struct {
	// Each entry has its first stream byte either at an offset from Base, or where
	// a row points. The other list is empty.
	Offsets []int
	Rows    []unsafe.Pointer
	Base    unsafe.Pointer
	Lo, Hi  int // all data lies within these offsets from Base

	// Starts has the stream position of each entry and of the end. It is empty if
	// every entry has Longest bytes. No entry is empty.
	Starts  []int
	Longest int

	entry *Node // every entry is a prefix of it
	all   Node  // the plan of equal entries at offsets
}

// Plan completes l, given a plan that each entry is a prefix of. It allocates nothing,
// and is called once on a list that began as zero.
func (l *Entries) Plan(entry *Node) Region {
	l.entry = entry
	if len(l.Offsets) == 0 || len(l.Starts) > 0 || l.Longest != entry.size {
		return Region{Entries: l}
	}
	l.all.SetList(entry.Machine(), l.Offsets, l.Lo, l.Hi, entry)
	return Region{Node: &l.all, First: l.Base, Entries: l}
}

// Len returns the number of entries.
func (l *Entries) Len() int { return len(l.Offsets) + len(l.Rows) }

// At returns the first stream byte of entry i.
func (l *Entries) At(i int) unsafe.Pointer {
	if len(l.Rows) > 0 {
		return l.Rows[i]
	}
	return ptr.Add(l.Base, l.Offsets[i])
}

// Start returns the stream position of entry i, or the size for i = Len().
func (l *Entries) Start(i int) int {
	if len(l.Starts) > 0 {
		return l.Starts[i]
	}
	return i * l.Longest
}

// Find returns the entry that holds stream position pos, and how far into the entry
// pos lies. The position of the end gives Len() and 0.
func (l *Entries) Find(pos int) (i, into int) {
	switch n := len(l.Starts); {
	case n == 0:
		return divide(pos, l.Longest)
	case pos == 0:
		return 0, 0
	case pos == l.Starts[n-1]:
		return n - 1, 0
	}
	i = position.LastAtMost(l.Starts, pos)
	return i, pos - l.Starts[i]
}

// move is [Node.Move] for the entries, which it stores in stream order.
func (l *Entries) move(m Mode, stream []byte, pos int) {
	first, into := l.Find(pos)
	if into > 0 {
		head := min(l.Start(first+1)-pos, len(stream))
		if l.entry.Move(m, stream[:head], l.At(first), into); head == len(stream) {
			return
		}
		first, stream, pos = first+1, stream[head:], pos+head
	}
	end, tail := l.Find(pos + len(stream))
	l.moveWhole(m, stream, first, end, l.Longest)
	if tail > 0 {
		l.entry.Move(m, stream[len(stream)-tail:], l.At(end), 0)
	}
}

// moveWhole moves entries [first, end). Equal entries lie stride apart in the stream.
func (l *Entries) moveWhole(m Mode, stream []byte, first, end, stride int) {
	n, isRagged := l.entry, len(l.Starts) > 0
	for i, next := first, 0; i < end; i = next {
		at, size := (i-first)*stride, l.Longest
		if isRagged {
			at, size = l.Starts[i]-l.Starts[first], l.Starts[i+1]-l.Starts[i]
		}
		// Any entry may have pages of its own.
		next = min(i+limit.Pages, end)
		switch {
		case n.kind == block && isRagged:
			if l.Starts[next]-l.Starts[i] > limit.Bytes {
				next = i + position.LastAtMost(l.Starts[i:next], l.Starts[i]+limit.Bytes)
			}
			if next > i {
				l.moveRagged(m, &stream[at], i, next)
				continue
			}
		case len(l.Rows) == 0 || isRagged:
		case n.kind == block && size < minCopied:
			next = min(next, i+limit.Bytes/size)
			r := kernel.Rows{Rows: l.Rows[i:next], Unpack: m.unpacks()}
			r.Blocks(blockTier(n.Machine(), size), unsafe.Pointer(&stream[at]), size, stride)
			continue
		case n.isTable() && size == n.size && !m.unpacks(): // a table takes turns among rows, which may overlap
			next = min(next, i+limit.Steps(n.moves, n.pages, page*limit.Pages))
			r := kernel.Rows{Rows: l.Rows[i:next]}
			r.Moves(n.machine.Tier, unsafe.Pointer(&stream[at]), &n.groups[0].table, stride)
			continue
		}
		n.Move(m, stream[at:at+size], l.At(i), 0)
		next = i + 1
	}
}

// moveRagged moves entries [first, end), which are blocks, in one call of a kernel.
func (l *Entries) moveRagged(m Mode, stream *byte, first, end int) {
	p, starts := pass{l.entry.Machine(), m}, l.Starts[first:end+1]
	tier := raggedTier(p.Machine, l.Longest)
	if len(l.Rows) > 0 {
		r := kernel.Rows{Rows: l.Rows[first:end], Unpack: m.unpacks()}
		r.Ragged(tier, unsafe.Pointer(stream), starts, l.Longest)
		return
	}
	r := kernel.Runs{Count: end - first, Longest: l.Longest, Starts: &starts[0], Dst: &starts[0], Src: &l.Offsets[first]}
	if m.unpacks() {
		r.Dst, r.Src = r.Src, r.Dst
	}
	dst, src := p.orient(unsafe.Pointer(stream), l.At(first))
	kernel.Ragged(tier, dst, src, &r)
}

// Offsets is [kernel.Offsets] for a list of any length.
func Offsets[I kernel.Index](offsets []int, indexes []I, lowest, last uint64, extent int) (done int) {
	for tier := machine.Current().Tier; done < len(indexes); {
		end := min(done+limit.Bytes/8, len(indexes))
		if done += kernel.Offsets(tier, offsets[done:end], indexes[done:end], lowest, last, extent); done < end {
			break
		}
	}
	return done
}
