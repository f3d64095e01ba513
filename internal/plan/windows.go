package plan

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/limit"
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

// A safeRange is source offsets [lo, hi) within which any window may be loaded.
type safeRange struct{ lo, hi int }

// A builder makes the windows for a group of records.
type builder struct {
	*machine.Machine
	safe    []safeRange // ascending
	aligns  bool        // in every group, the windows lie a whole number of lanes apart
	byLines bool        // the vectors lie a whole number of vectors apart, so each fits one cache line
	planes  int         // the parts of a record that lie further apart in the destination than records do
}

// build fills in the windows of pat for a record with the given runs, which it sorts.
// It leaves no windows if they do not pay or do not fit their capacity. Records lie
// a step apart. In the source that is at most a page, unless a group is one record.
func (pat *pattern) build(m *machine.Machine, record []kernel.Run, step nest.Axis) {
	var (
		space [maxShuffleBytes]byteMove
		safe  [maxRecordMoves]safeRange
	)
	b, moves := builder{Machine: m, aligns: m.AlignedLoads && pat.group*step.Src%m.Lane == 0}, 0
	for _, r := range record {
		moves += pat.group * kernel.CountMoves(r.Size)
	}
	step.Count = pat.group
	bytes := b.list(space[:0], record, step)
	b.byLines = m.AlignedLoads && m.MaskedStores && b.planes == 1 && checked.Abs(step.Dst) <= uint(m.Vector) && pat.group*step.Dst%m.Vector == 0
	slices.SortFunc(record, func(x, y kernel.Run) int { return cmp.Compare(x.Src, y.Src) })
	if last := record[len(record)-1]; b.aligns && step.Src <= page && step.Src > last.Src+last.Size-record[0].Src {
		// The last aligned window ends in the gap behind the group.
		pat.slack, step.Count = 1, pat.group+1
	}
	b.safe = safeRanges(safe[:0], record, (step.Count-1)*step.Src)
	for next := 0; next < len(bytes); {
		// The vectors are much alike, so give up if the first ones cost too much.
		if next = b.vector(pat, bytes, next); next == 0 || !shufflePays(pat.cost*len(bytes), 2*moves*next) {
			break
		}
		if next == len(bytes) && shufflePays(pat.cost, moves) {
			pages := 0
			for _, a := range b.safe {
				pages += (a.hi-a.lo)/page + 1
			}
			pat.most = pat.group * limit.Steps(len(pat.windows), max(pages, b.planes), uint(pat.group)*max(checked.Abs(step.Dst), checked.Abs(step.Src)))
			return
		}
	}
	pat.windows = nil
}

// list returns the bytes of a group by ascending destination, or nil if records
// overlap there or interleave in a way that it cannot order.
func (b *builder) list(bytes []byteMove, record []kernel.Run, step nest.Axis) []byteMove {
	slices.SortFunc(record, func(x, y kernel.Run) int { return cmp.Compare(x.Dst, y.Dst) })
	for n := 0; len(record) > 0; record, b.planes = record[n:], b.planes+1 {
		for n = 1; n < len(record) && uint(record[n].Dst+record[n].Size-record[0].Dst) <= min(checked.Abs(step.Dst), page); {
			n++
		}
		for k := range step.Count {
			if step.Dst < 0 {
				k = step.Count - 1 - k
			}
			for _, r := range record[:n] {
				dst, src := r.Dst+k*step.Dst, r.Src+k*step.Src
				if len(bytes) > 0 && dst <= bytes[len(bytes)-1].dst {
					return nil
				}
				for j := range r.Size {
					bytes = append(bytes, byteMove{dst + j, src + j})
				}
			}
		}
	}
	return bytes
}

// safeRanges appends to safe the ranges of a group whose last record lies reach bytes
// from its first. The runs of the record ascend in the source.
func safeRanges(safe []safeRange, record []kernel.Run, reach int) []safeRange {
	for _, r := range record {
		next := safeRange{r.Src + min(reach, 0), r.Src + r.Size + max(reach, 0)}
		if last := len(safe) - 1; last >= 0 && next.lo-safe[last].hi < page {
			safe[last].hi = max(safe[last].hi, next.hi)
		} else {
			safe = append(safe, next)
		}
	}
	return safe
}

// vector adds the windows of the vector that stores bytes[first] and those after it. It
// returns the index of the first byte left over, or 0 if there can be no such vector.
func (b *builder) vector(pat *pattern, bytes []byteMove, first int) (next int) {
	at := bytes[first].dst
	if b.byLines {
		at -= (at - bytes[0].dst) % b.Vector
	}
	next = first
	for next < len(bytes) && bytes[next].dst < at+b.Vector {
		next++
	}
	// A partial vector can step back over bytes that the one before has stored.
	whole := next >= b.Vector && bytes[next-1].dst-bytes[next-b.Vector].dst == b.Vector-1
	switch {
	case whole:
		first, at, pat.cost = next-b.Vector, bytes[next-b.Vector].dst, pat.cost+storeCost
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
		w.Dst = at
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

// pick makes one lane of w load the lowest source in bytes that is not yet covered, and
// reports whether that load is safe. If all are covered, the lane repeats its last load.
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
	a := b.safe[0]
	for i := 1; at >= a.hi; i++ {
		a = b.safe[i]
	}
	if start = at; b.aligns {
		start -= (at - a.lo) % b.Lane
	}
	start = min(start, a.hi-b.Lane)
	return start, a.lo <= start
}
