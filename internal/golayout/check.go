package golayout

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/element"
)

// A Subject is one copy of a datatype.
type Subject struct {
	Bytes   *dataloop.Loop
	Uniform *element.Type         // the basic type of all entries, or nil if they differ
	Typed   func() *dataloop.Loop // called only if Uniform is nil, and the slice is not all Go bytes
	Extent  int

	// Item is another datatype, or nil. If it is set, this datatype consists of copies
	// of Item at multiples of Item's extent, and its own extent is such a multiple too.
	// So it is safe wherever Item is safe at every index, and needs no proof of its own.
	Item       *Subject
	ItemProofs *Proofs
}

// An Integer is any of Go's integer types.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Check proves that count copies of s, with displacement 0 at byte origin of an
// endless []E, touch no pointer and lie on the right numbers. It does not look at
// bounds, so any origin and count will do. p must always go with the same s.
//
// The error is [ErrPointers] if any data touches a pointer, and otherwise
// [ErrElements]. bools is true if a logical of one byte lies on a Go bool, so that
// stores must turn any nonzero byte into 1. It is false if no number of copies
// would put one there.
//
// A proof that p remembers takes a few nanoseconds, and allocates nothing.
func Check[E any](p *Proofs, s *Subject, origin, count int) (bools bool, err error) {
	key, size := keyOf((*E)(nil)), int(max(unsafe.Sizeof(*(*E)(nil)), 1))
	at := origin % size
	if at == 0 && typeKey(p.first.Load()) == key {
		return false, nil
	}
	if at < 0 {
		at += size
	}
	if known := p.table.Load().find(key, at, count); known != nil {
		return known.bools, nil
	}
	if at == 0 && s.Item != nil {
		if bools, ok := s.ItemProofs.everyIndexIsSafe((*E)(nil), s.Item, 0); ok && !bools {
			p.remember(proof{key: key, step: 1, count: everyIndex})
			return false, nil
		}
	}
	return Of[E]().check(p, s, at, count)
}

// IsKnownSafe reports whether p remembers that any number of copies is safe at the start
// of a []E, with no bools. It is the usual answer of [Check], and is inlined.
func IsKnownSafe[E any](p *Proofs) bool { return typeKey(p.first.Load()) == keyOf((*E)(nil)) }

// CheckListed is [Check] for one copy at each of the given multiples of the extent.
// It looks at the indexes only if some multiple would be unsafe.
func CheckListed[E any, I Integer](p *Proofs, s *Subject, indexes []I) (bools bool, err error) {
	if bools, ok := p.everyIndexIsSafe((*E)(nil), s, len(indexes)); ok {
		return bools, nil
	}
	bools, i, err := Of[E]().checkBlocks(s, len(indexes), func(i int) (start, count int64) { return int64(indexes[i]), 1 })
	if err != nil {
		return false, fmt.Errorf("%w, with indexes[%d] = %d", err, i, indexes[i])
	}
	return bools, nil
}

// CheckBlocks is [CheckListed] for lens[i] copies from multiple starts[i] of the
// extent on. The two slices have the same length. A block with a length below 1 is empty.
func CheckBlocks[E any, I Integer](p *Proofs, s *Subject, starts, lens []I) (bools bool, err error) {
	if bools, ok := p.everyIndexIsSafe((*E)(nil), s, len(starts)); ok {
		return bools, nil
	}
	bools, i, err := Of[E]().checkBlocks(s, len(starts), func(i int) (start, count int64) { return int64(starts[i]), int64(lens[i]) })
	if err != nil {
		return false, fmt.Errorf("%w, with starts[%d] = %d and lens[%d] = %d", err, i, starts[i], i, lens[i])
	}
	return bools, nil
}

// everyIndex is the count that stands for copies at all multiples of the extent,
// negative ones too.
const everyIndex = math.MaxInt

// everyIndexIsSafe reports whether copies of s are safe at all multiples of the
// extent. It may say no if judging a list of n entries is quicker than finding out.
func (p *Proofs) everyIndexIsSafe(t token, s *Subject, n int) (bools, ok bool) {
	key := keyOf(t)
	if typeKey(p.first.Load()) == key {
		return false, true
	}
	if known := p.table.Load().find(key, 0, everyIndex); known != nil {
		return known.bools, true
	}
	l := layoutOf(t)
	if l.size == 0 || s.Bytes.Size() == 0 {
		return false, true
	}
	// So few copies are worth a proof that lasts, even for a list that is shorter.
	const fewCopies = 16
	distinct := repeatsAfter(int64(s.Extent), l.numbers.size)
	if distinct > int64(max(n, fewCopies)) {
		return false, false
	}
	v := l.judgeCopies(p, s, 0, distinct)
	return v.bools, v.safe
}

func (l *Layout) check(p *Proofs, s *Subject, at, count int) (bools bool, err error) {
	if l.size == 0 || s.Bytes.Size() == 0 || count <= 0 {
		return false, nil
	}
	v := l.judgeCopies(p, s, int64(at), int64(count))
	if !v.safe {
		return false, l.explain(v, s, int64(count))
	}
	return v.bools, nil
}

// judgeCopies judges count > 0 copies of s from position at, and remembers if they are safe.
func (l *Layout) judgeCopies(p *Proofs, s *Subject, at, count int64) verdict {
	v := l.judge(s, 1, func(int) (origin, copies int64) { return at, count })
	if v.safe {
		p.remember(l.widen(s, at, count, v.bools))
	}
	return v
}

// checkBlocks judges n blocks one by one. With an error it returns the block at fault.
func (l *Layout) checkBlocks(s *Subject, n int, block func(i int) (start, count int64)) (bools bool, i int, err error) {
	v := l.judge(s, n, func(i int) (origin, count int64) {
		start, count := block(i)
		return multiply(modulo(start, l.size), int64(s.Extent), l.size), count
	})
	if !v.safe {
		_, count := block(v.block)
		return false, v.block, l.explain(v, s, count)
	}
	return v.bools, 0, nil
}

// A verdict is the outcome of the proof.
type verdict struct {
	safe, bools bool

	// If it is not safe:
	question question
	block    int
	hit      hit // none if the search gave up
}

// judge is the proof, for n blocks of copies of s, each from an origin that is a position.
func (l *Layout) judge(s *Subject, n int, block func(i int) (origin, count int64)) verdict {
	if l.HasPointers() {
		if v := l.searchBlocks(touchesPointer, s.Bytes, anyByte, s.Extent, n, block); !v.safe {
			return v
		}
	}
	if !l.needsNumbers(s) {
		return verdict{safe: true}
	}
	loop := s.Bytes
	if s.Uniform == nil {
		loop = s.Typed()
	}
	v := l.searchBlocks(misfits, loop, s.Uniform, s.Extent, n, block)
	if v.safe && l.numbers.hasBools && (s.Uniform == nil || isBoolOnBool.concerns(s.Uniform)) {
		v.bools = !l.searchBlocks(isBoolOnBool, loop, s.Uniform, s.Extent, n, block).safe
	}
	return v
}

// needsNumbers reports whether s can be wrong otherwise than by touching a pointer.
func (l *Layout) needsNumbers(s *Subject) bool {
	return l.numbers != goByte && (s.Uniform == nil || misfits.concerns(s.Uniform))
}

// searchBlocks puts q about all entries of the blocks. Safe means that there is no hit.
func (l *Layout) searchBlocks(q question, loop *dataloop.Loop, uniform *element.Type, extent, n int, block func(i int) (origin, count int64)) verdict {
	s := search{question: q, layout: l, root: l.numbers, uniform: uniform, allowed: stepsPerEntry * l.fields}
	if q == touchesPointer {
		s.root = l.pointers
	}
	// The blocks of a long list mostly repeat a few positions. This is a hash table
	// of the latest, each with its greatest count.
	var cleared [31]struct{ origin, count int64 }
	for i := range n {
		origin, count := block(i)
		known := &cleared[uint64(origin)%uint64(len(cleared))]
		if count <= 0 || known.origin == origin && count <= known.count {
			continue
		}
		s.allowed += stepsPerEntry
		if !s.clear(series{loop: loop, stride: int64(extent)}.times(count), l.add(origin, int64(loop.Offset()))) {
			return verdict{question: q, block: i, hit: s.hit}
		}
		known.origin, known.count = origin, count
	}
	return verdict{safe: true}
}
