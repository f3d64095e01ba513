package fuzz

import (
	"fmt"
	"iter"
	"slices"

	"github.com/ddt/ddt/datatype"
)

// An Entry is one basic element or one marker of a type map.
type Entry struct {
	Type   *datatype.Type // a basic type, [datatype.LB] or [datatype.UB]
	Offset int            // the displacement in bytes
	Pair   *datatype.Type // the value-index pair that the entry is half of, or nil
}

func (e Entry) isMarker() bool { return e.Type == datatype.LB || e.Type == datatype.UB }

// A Map is a type map written out in full. It is immutable, and the zero Map
// is empty. Its queries mean what those of [datatype.Type] do.
type Map struct {
	entries []Entry // markers included

	size, elements, align int
	lb, ub                int
	data, lower, upper    hull // of the bytes, and of each kind of marker
}

// A hull is the least interval around some points, or 0 to 0 around none.
type hull struct {
	lo, hi int
	used   bool
}

func (h *hull) add(lo, hi int) {
	if h.used {
		lo, hi = min(lo, h.lo), max(hi, h.hi)
	}
	*h = hull{lo, hi, true}
}

// newMap applies the standard's formulas to entries.
func newMap(entries []Entry) *Map {
	m := &Map{entries: entries}
	var all hull
	for _, e := range entries {
		end := e.Offset
		switch e.Type {
		case datatype.LB:
			m.lower.add(end, end)
		case datatype.UB:
			m.upper.add(end, end)
		default:
			size := e.Type.Size()
			end += size
			m.data.add(e.Offset, end)
			m.size, m.elements, m.align = m.size+size, m.elements+1, max(m.align, e.Type.Align())
		}
		all.add(e.Offset, end)
	}

	m.lb, m.ub = all.lo, all.hi
	if m.lower.used {
		m.lb = m.lower.lo
	}
	if m.upper.used {
		m.ub = m.upper.hi
	} else if over := m.Extent() % m.Align(); over != 0 {
		m.ub += m.Align() - over
	}
	return m
}

// Size returns the number of bytes in the stream.
func (m *Map) Size() int { return m.size }

// Elements returns the number of basic elements.
func (m *Map) Elements() int { return m.elements }

// Align returns the largest alignment among the elements, or 1 without any.
func (m *Map) Align() int { return max(m.align, 1) }

// LB returns the lower bound.
func (m *Map) LB() int { return m.lb }

// UB returns the upper bound.
func (m *Map) UB() int { return m.ub }

// Extent returns the distance from one copy to the next.
func (m *Map) Extent() int { return m.ub - m.lb }

// TrueLB returns the lowest displacement of any byte, or 0 without one.
func (m *Map) TrueLB() int { return m.data.lo }

// TrueExtent returns the distance from the lowest byte to just past the highest.
func (m *Map) TrueExtent() int { return m.data.hi - m.data.lo }

// StickyLB reports whether the map has a lower marker.
func (m *Map) StickyLB() bool { return m.lower.used }

// StickyUB reports whether the map has an upper marker.
func (m *Map) StickyUB() bool { return m.upper.used }

// Entries returns the basic elements in stream order.
func (m *Map) Entries() iter.Seq[Entry] { return m.filter(false) }

// Markers returns the markers of both kinds.
func (m *Map) Markers() iter.Seq[Entry] { return m.filter(true) }

func (m *Map) filter(markers bool) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for _, e := range m.entries {
			if e.isMarker() == markers && !yield(e) {
				return
			}
		}
	}
}

// Repeat returns the map of count copies, which is that of a message. It fails
// as [Expand] does, and with [datatype.ErrArgument] on a negative count.
func (m *Map) Repeat(count int) (*Map, error) {
	if count < 0 {
		return nil, fmt.Errorf("%w: count %d", datatype.ErrArgument, count)
	}
	var x expansion
	return x.finish(x.block(nil, count, 0, m))
}

// Offsets returns the displacement of each byte of the stream: packing is
// stream[i] = memory[origin+offsets[i]], and unpacking the reverse.
func (m *Map) Offsets() []int {
	offsets := make([]int, 0, m.size)
	for e := range m.Entries() {
		for i := range e.Type.Size() {
			offsets = append(offsets, e.Offset+i)
		}
	}
	return offsets
}

// Overlaps reports whether the map names some byte twice.
func (m *Map) Overlaps() bool { return repeats(m.Offsets()) }

func repeats(offsets []int) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(offsets)))) < len(offsets)
}

// Runs returns the displacement and the length of each run, in stream order.
func (m *Map) Runs() iter.Seq2[int, int] { return runsOf(m.Offsets()) }

func runsOf(offsets []int) iter.Seq2[int, int] {
	return func(yield func(offset, n int) bool) {
		start := 0
		for i, offset := range offsets {
			if i+1 < len(offsets) && offsets[i+1] == offset+1 {
				continue
			}
			if !yield(offsets[start], i+1-start) {
				return
			}
			start = i + 1
		}
	}
}
