package plan

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
)

// The windows of a pattern are built from the list of a group's bytes, in the
// order of the destination. Each vector takes the next of them, and each of its
// lanes covers their sources with windows, from the lowest up.
//
// A window is loaded whole, so it must stay in the caller's buffer and off any
// page without data. Both hold for a window that lies between two data bytes
// which are less than a page apart, or are joined by such steps.

// A byteMove is where one byte goes, and where it comes from.
type byteMove struct{ dst, src int }

// A builder makes the windows for a group of records.
type builder struct {
	*machine.Machine
	record []kernel.Run
	step   nest.Axis // from record to record, for as many as a window may touch
	lo, hi int       // the sources of the first record
	planes bool      // the runs of a record lie further apart in the destination than records do
}

// build fills in as many windows as pat has room for, for the given runs of a
// record, or none if they do not pay. It uses the record up, and needs space for
// the bytes of a group.
func (pat *pattern) build(m *machine.Machine, record []kernel.Run, step nest.Axis, space []byteMove) {
	b := builder{Machine: m, record: record, step: step, lo: math.MaxInt, hi: math.MinInt}
	moves := 0
	for _, r := range record {
		b.lo, b.hi, moves = min(b.lo, r.Src), max(b.hi, r.Src+r.Size), moves+kernel.CountMoves(r.Size)
	}
	b.step.Count = pat.group
	bytes := b.list(space)
	if m.AlignedLoads && pat.group*step.Src%m.Lane == 0 && step.Src > b.hi-b.lo {
		// The last aligned window ends in the gap behind the group.
		pat.slack, b.step.Count = 1, pat.group+1
	}
	for next := 0; next < len(bytes); {
		if next = b.vector(pat, bytes, next); next == 0 {
			break
		}
		if next == len(bytes) && shufflePays(pat.cost, pat.group*moves) {
			pages := min(len(record), (b.hi-b.lo)/page+1) // as many as planes, on one side or the other
			if b.planes {
				pages = len(record)
			}
			pat.most = pat.group * perCall(len(pat.windows), pages, uint(pat.group)*max(checked.Abs(step.Dst), checked.Abs(step.Src)))
			return
		}
	}
	pat.windows = nil
}

// list returns the bytes of a group by ascending destination, or nil if records
// overlap there or interleave in a way that it cannot order.
func (b *builder) list(bytes []byteMove) []byteMove {
	slices.SortFunc(b.record, func(x, y kernel.Run) int { return cmp.Compare(x.Dst, y.Dst) })
	last := b.record[len(b.record)-1]
	b.planes = uint(last.Dst+last.Size-b.record[0].Dst) > checked.Abs(b.step.Dst)
	for i := range b.step.Count * len(b.record) {
		k, run := divide(i, len(b.record))
		if b.planes {
			run, k = divide(i, b.step.Count)
		}
		if b.step.Dst < 0 {
			k = b.step.Count - 1 - k
		}
		r := b.record[run]
		dst, src := r.Dst+k*b.step.Dst, r.Src+k*b.step.Src
		if len(bytes) > 0 && dst <= bytes[len(bytes)-1].dst {
			return nil
		}
		for j := range r.Size {
			bytes = append(bytes, byteMove{dst + j, src + j})
		}
	}
	return bytes
}

// vector adds the windows of the vector that stores bytes from first on. It
// returns the first byte that it leaves, or 0 if no vector can.
func (b *builder) vector(pat *pattern, bytes []byteMove, first int) (next int) {
	next = first
	for next < len(bytes) && bytes[next].dst < bytes[first].dst+b.Vector {
		next++
	}
	// A partial vector can step back over bytes that the one before has stored.
	whole := next >= b.Vector && bytes[next-1].dst-bytes[next-b.Vector].dst == b.Vector-1
	switch {
	case whole:
		first, pat.cost = next-b.Vector, pat.cost+storeCost
	case b.MaskedStores:
		pat.cost += maskedStoreCost
	default:
		return 0
	}
	covered := [2]int{math.MinInt, math.MinInt} // in each lane, all sources below it have a window
	for stored := uint64(0); ; {
		if len(pat.windows) == cap(pat.windows) {
			return 0
		}
		pat.windows, pat.cost = pat.windows[:len(pat.windows)+1], pat.cost+b.ShuffleCost
		w := &pat.windows[len(pat.windows)-1]
		w.Dst = bytes[first].dst
		for i := range w.Index {
			w.Index[i] = kernel.Unpicked
		}
		for lane := range b.Vector / b.Lane {
			if !b.pick(w, lane, bytes[first+lane*b.Lane:min(first+(lane+1)*b.Lane, next)], &covered[lane]) {
				return 0
			}
		}
		if stored |= w.Picked; bits.OnesCount64(stored) == next-first {
			if w.Last, w.Stored = true, stored; whole {
				w.Stored = math.MaxUint64
			}
			return next
		}
	}
}

// pick has a lane of w load the lowest of bytes that is not covered, and reports
// whether that is safe. With none left, it repeats its last load.
func (b *builder) pick(w *kernel.Window, lane int, bytes []byteMove, covered *int) bool {
	lowest := math.MaxInt
	for _, m := range bytes {
		if m.src >= *covered {
			lowest = min(lowest, m.src)
		}
	}
	if lowest == math.MaxInt {
		w.Src[lane] = *covered - b.Lane
		return true
	}
	start, ok := b.window(lowest)
	for _, m := range bytes {
		if m.src >= lowest && m.src < start+b.Lane {
			w.Index[m.dst-w.Dst], w.Picked = byte(m.src-start), w.Picked|1<<(m.dst-w.Dst)
		}
	}
	w.Src[lane], *covered = start, start+b.Lane
	return ok
}

// window returns the start of a safe window that holds source byte at, and as
// much above it as may be.
func (b *builder) window(at int) (start int, ok bool) {
	reach := (b.step.Count - 1) * b.step.Src
	within := func(lo, hi int) bool {
		lo, hi = lo+min(reach, 0), hi+max(reach, 0)
		start = at
		if b.AlignedLoads && at > lo {
			start -= (at - lo) % b.Lane
		}
		start = min(start, hi-b.Lane)
		return lo <= start && at < hi
	}
	if uint(b.hi-b.lo) <= page {
		ok = within(b.lo, b.hi)
		return start, ok
	}
	for _, r := range b.record { // planes
		if within(r.Src, r.Src+r.Size) {
			return start, true
		}
	}
	return 0, false
}
