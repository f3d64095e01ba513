package segment

// This file decides whether a layout touches a pointer, without visiting its
// data. Three things keep the work near the size of the description:
//
//   - A loop whose whole span is free of pointers needs no closer look. A long
//     vector is halved until that holds, so each pointer costs a few steps.
//   - Pointers repeat from element to element, so the steps of a vector soon meet
//     them as earlier steps did. With a stride of whole elements, one is enough.
//   - A list that is shared is looked at once for each position in an element.
//
// The general question contains subset sum, so the work has a limit.

import (
	"math"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/pointers"
)

// A proof may take baseWork steps, some milliseconds' worth, and workPerEntry
// more for each entry of the lists in the description.
const baseWork, workPerEntry = 1 << 17, 32

// A prover's methods report whether some bytes are sure to miss every pointer.
// Their argument at is where the first of them lies within its element.
type prover struct {
	pointers *pointers.Map
	work     int64 // steps left
	touched  int64 // the pointer byte that ended the proof, or -1

	spans map[prefix]interval // of lists
	safe  map[placedPrefix]struct{}
}

// A prefix is the first size stream bytes of a loop.
type prefix struct {
	loop *dataloop.Loop
	size int
}

type placedPrefix struct {
	prefix
	at int64
}

// An interval is the offsets [lo, hi) from a first stream byte.
type interval struct{ lo, hi int }

func (a interval) repeated(count, stride int) interval {
	reach := (count - 1) * stride
	return interval{a.lo + min(reach, 0), a.hi + max(reach, 0)}
}

func (a interval) with(b interval, offset int) interval {
	return interval{min(a.lo, offset+b.lo), max(a.hi, offset+b.hi)}
}

// newProver is small enough to inline, so that short proofs allocate nothing.
func newProver(m *pointers.Map) prover {
	return prover{m, baseWork, -1, map[prefix]interval{}, map[placedPrefix]struct{}{}}
}

// repeatsAfter returns the least number of strides that is a multiple of period.
func repeatsAfter(stride int, period int64) int {
	a, b := period, int64(stride)%period
	for b != 0 {
		a, b = b, a%b
	}
	return int(min(period/max(a, -a), math.MaxInt))
}

// steps yields the steps of a list that x has some of, and their offsets.
func (x prefix) steps(yield func(offset int, step prefix) bool) {
	for i, rest := 0, x.size; rest > 0; i++ {
		offset, size, child := x.loop.Step(i)
		if !yield(offset, prefix{child, min(size, rest)}) {
			return
		}
		rest -= size
	}
}

// divide splits a prefix of a vector into count whole steps and a rest.
func (x prefix) divide() (count int, step, rest prefix) {
	_, size, child := x.loop.Step(0)
	return x.size / size, prefix{child, size}, prefix{child, x.size % size}
}

// span returns the least interval around x, which is not empty.
func (p *prover) span(x prefix) (all interval) {
	switch x.loop.Kind() {
	case dataloop.KindContig:
		return interval{0, x.size}
	case dataloop.KindVector:
		count, step, rest := x.divide()
		if count > 0 {
			all = p.span(step).repeated(count, x.loop.Stride())
		}
		if rest.size > 0 {
			all = all.with(p.span(rest), count*x.loop.Stride())
		}
		return all
	}
	all, ok := p.spans[x]
	if ok {
		return all
	}
	var last prefix
	var each interval
	for offset, step := range x.steps {
		if step != last {
			last, each = step, p.span(step)
		}
		all = all.with(each, offset)
		p.work += workPerEntry
	}
	p.spans[x] = all
	return all
}

// free reports whether no pointer lies anywhere in the span.
func (p *prover) free(span interval, at int64) bool {
	return int64(span.hi-span.lo) <= p.pointers.Free(p.pointers.Add(at, span.lo))
}

// copies is for count > 0 copies of x that lie stride apart.
func (p *prover) copies(x prefix, count, stride int, at int64) bool {
	if count == 1 {
		return p.one(x, at)
	}
	if p.work--; p.work < 0 {
		return false
	}
	span := p.span(x).repeated(count, stride)
	if p.free(span, at) {
		return true
	}
	period := p.pointers.Period(p.pointers.Add(at, span.lo), int64(span.hi-span.lo))
	if distinct := repeatsAfter(stride, period); distinct < count {
		return p.copies(x, distinct, stride, at)
	}
	half := count / 2
	return p.copies(x, half, stride, at) && p.copies(x, count-half, stride, p.pointers.Add(at, half*stride))
}

// one is for x, which is not empty.
func (p *prover) one(x prefix, at int64) bool {
	if p.work--; p.work < 0 {
		return false
	}
	switch x.loop.Kind() {
	case dataloop.KindContig:
		free := p.pointers.Free(at)
		if int64(x.size) > free {
			p.touched = (at + free) % p.pointers.Size()
		}
		return int64(x.size) <= free
	case dataloop.KindVector:
		count, step, rest := x.divide()
		stride := x.loop.Stride()
		return (count == 0 || p.copies(step, count, stride, at)) &&
			(rest.size == 0 || p.one(rest, p.pointers.Add(at, count*stride)))
	}
	return p.list(x, at)
}

func (p *prover) list(x prefix, at int64) bool {
	if _, ok := p.safe[placedPrefix{x, at}]; ok || p.free(p.span(x), at) {
		return true
	}
	var last placedPrefix
	for offset, step := range x.steps {
		next := placedPrefix{step, p.pointers.Add(at, offset)}
		if next == last {
			p.work--
		} else if !p.one(step, next.at) {
			return false
		}
		last = next
	}
	p.safe[placedPrefix{x, at}] = struct{}{}
	return true
}
