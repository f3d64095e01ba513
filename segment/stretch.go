package segment

import (
	"fmt"
	"iter"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/access"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/elementwise"
)

var loops = dataloop.Internal.Export(&access.Key)

// A Stretch is elements of one basic type that follow each other both in the
// stream and in memory.
type Stretch struct {
	Type    *datatype.Type // a basic type; a pair counts as its two members
	Offset  int            // the displacement of the first element
	Count   int
	Ordinal int // how many elements of Type come before the stretch in the whole stream
}

// Stretches returns the longest stretches that make up stream bytes [first, end) of
// count copies of t, in stream order. Both ends must lie between basic elements, or the
// error is [ErrSplitElement].
//
// The time to start depends on the description of t, not on first. The sequence can be
// used more than once.
func Stretches(t *datatype.Type, count, first, end int) (iter.Seq[Stretch], error) {
	c, err := compileRange(t, count, first, end)
	if err != nil {
		return nil, err
	}
	b := &binding{single: [1]part{{typ: c, count: count, size: count * c.Size()}}, size: count * c.Size()}
	if err := b.checkBasicBoundaries(first, end); err != nil {
		return nil, err
	}
	return func(yield func(Stretch) bool) {
		b.eachStretch(first, end, func(s Stretch, _ run) bool { return yield(s) })
	}, nil
}

// Stretches is like the function [Stretches], and also yields the memory of each
// stretch. It does not use the cursor. Ordinals count through the whole stream, while
// an offset is a displacement in the stretch's own part or row. No stretch reaches from
// one part or row into the next.
func (s *Segment) Stretches(first, end int64) (iter.Seq2[Stretch, []byte], error) {
	b, err := s.keepRange(first, end)
	if err == nil {
		err = b.checkBasicBoundaries(int(first), int(end))
	}
	if err != nil {
		return nil, err
	}
	return func(yield func(Stretch, []byte) bool) {
		b.eachStretch(int(first), int(end), func(s Stretch, r run) bool { return yield(s, r.bytes(r.offset, r.size)) })
	}, nil
}

func (b *binding) checkBasicBoundaries(first, end int) (err error) {
	for _, pos := range [...]int{first, end} {
		if pos < b.size && !b.eachLeaf(pos, pos+1, func(r partRange) bool {
			if rest := elementsBefore(r.typ, r.from).ElementRest; rest > 0 {
				err = fmt.Errorf("%w: offset %d lies %d bytes into an element", ErrSplitElement, pos, rest)
			}
			return err == nil
		}) {
			break
		}
	}
	return err
}

// eachStretch visits the stretches of stream bytes [first, end), each with its memory.
func (b *binding) eachStretch(first, end int, visit func(Stretch, run) bool) {
	w := stretcher{visit: visit, seen: make(map[*element.Type]int), uniform: make(map[*dataloop.Loop]*element.Type)}
	b.eachLeaf(0, first, func(r partRange) bool {
		for basic, n := range types.CountBasics(r.typ, r.from, r.to) {
			w.seen[basic] += n
		}
		return true
	})
	if b.eachPart(first, end, func(r partRange) bool {
		return r.eachPiece(func(p piece) bool {
			return w.walk(p.typ.Layout().Loop(p.copies), p.source, p.offset, p.from, p.to)
		})
	}) {
		w.flush()
	}
}

// A stretcher merges the elements of typed loops into stretches. Its methods report
// whether visit wants more.
type stretcher struct {
	visit   func(Stretch, run) bool
	seen    map[*element.Type]int            // the elements of each basic type before open
	uniform map[*dataloop.Loop]*element.Type // the results of onlyBasic

	// The stretch that may still grow, if its size is not 0.
	open  run
	basic *element.Type
}

// walk adds bytes [from, to) of l, whose first byte lies at an offset in src.
func (w *stretcher) walk(l *dataloop.Loop, src source, offset, from, to int) bool {
	if basic := w.onlyBasic(l); basic != nil {
		return w.add(basic, run{src, offset + from, to - from})
	}
	if pair := loops.Element(l); pair != nil {
		for from < to {
			member, at := pair.Value, offset+from
			if into := from % pair.Size; into > 0 {
				member, at = pair.Index, at-into+pair.IndexOffset
			}
			if !w.add(member, run{src, at, member.Size}) {
				return false
			}
			from += member.Size
		}
		return true
	}
	for step, start := l.Find(from); start < to; step++ {
		at, size, child := l.Step(step)
		if !w.walk(child, src, offset+at, max(from-start, 0), min(to-start, size)) {
			return false
		}
		start += size
	}
	return true
}

// onlyBasic returns the basic type of all elements of l, if l is one run of them.
// The optimiser cannot fuse such a run if some of its elements are in pairs.
func (w *stretcher) onlyBasic(l *dataloop.Loop) *element.Type {
	switch e := loops.Element(l); {
	case l.NumRuns() > 1:
		return nil
	case e != nil && e.Kind != element.Pair:
		return e
	case e != nil && e.Value == e.Index:
		return e.Value
	}
	basic, isKnown := w.uniform[l]
	for i := 0; !isKnown && i < elementwise.NumChildren(l); i++ {
		_, _, child := l.Step(i)
		if own := w.onlyBasic(child); i == 0 {
			basic = own
		} else if own != basic {
			basic = nil
		}
	}
	w.uniform[l] = basic
	return basic
}

// add adds consecutive elements of one basic type.
func (w *stretcher) add(basic *element.Type, r run) bool {
	if basic == w.basic && w.open.grow(r) {
		return true
	}
	more := w.flush()
	w.open, w.basic = r, basic
	return more
}

func (w *stretcher) flush() bool {
	if w.open.size == 0 {
		return true
	}
	s := Stretch{types.ElementType(w.basic), w.open.origin + w.open.offset, w.open.size / w.basic.Size, w.seen[w.basic]}
	w.seen[w.basic] += s.Count
	return w.visit(s, w.open)
}
