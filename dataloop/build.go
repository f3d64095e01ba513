package dataloop

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/ddt/ddt/internal/checked"
)

// The errors of the builders, for [errors.Is].
var (
	ErrArgument = errors.New("invalid argument")
	ErrOverflow = errors.New("overflows int")
	ErrTooDeep  = errors.New("nested too deeply")
)

// maxDepth bounds the recursion over a loop. A level of a datatype becomes a
// few loops at most, or, for a list of regular lists, one for each doubling of
// the size; this leaves room for 4,096 such levels.
const maxDepth = 1 << 15

// Contig returns the loop of size consecutive bytes from displacement 0.
func Contig(size int) (*Loop, error) {
	if size < 0 {
		return nil, fmt.Errorf("dataloop: contig: size %d: %w", size, ErrArgument)
	}
	return contig(0, size, nil), nil
}

// Vector returns the loop of count copies of child that lie stride apart.
func Vector(count, stride int, child *Loop) (*Loop, error) {
	if err := checkChild(KindVector, child); err != nil {
		return nil, err
	}
	if count < 0 {
		return nil, fmt.Errorf("dataloop: vector: count %d: %w", count, ErrArgument)
	}
	var m checked.Math
	if s := child.repeated(&m, count, stride); !s.fits(&m) {
		return nil, fmt.Errorf("dataloop: vector: count %d, stride %d: %w", count, stride, ErrOverflow)
	}
	return vector(child.offset, count, stride, child), nil
}

// BlockIndexed returns the loop of one copy of child at each offset.
func BlockIndexed(offsets []int, child *Loop) (*Loop, error) {
	return checkedBlocks(KindBlockIndexed, offsets, func(int) int { return 1 }, 0, child)
}

// Indexed returns the loop whose block i is counts[i] copies of child that lie
// stride apart, from offsets[i] on.
func Indexed(offsets, counts []int, stride int, child *Loop) (*Loop, error) {
	if len(counts) != len(offsets) {
		return nil, fmt.Errorf("dataloop: indexed: %d counts for %d offsets: %w", len(counts), len(offsets), ErrArgument)
	}
	return checkedBlocks(KindIndexed, offsets, func(i int) int { return counts[i] }, stride, child)
}

func checkedBlocks(kind Kind, offsets []int, count func(i int) int, stride int, child *Loop) (*Loop, error) {
	if err := checkChild(kind, child); err != nil {
		return nil, err
	}
	if kind == KindBlockIndexed {
		stride = child.size // the stride at which contig children merge
	}
	b := blocks{make([]int, 0, len(offsets)), make([]int, 0, len(offsets)), stride, child.at(0)}
	var m checked.Math
	var all summary
	for i, offset := range offsets {
		n := count(i)
		if n < 0 {
			return nil, fmt.Errorf("dataloop: %v: counts[%d] = %d: %w", kind, i, n, ErrArgument)
		}
		if s := child.repeated(&m, n, stride).shifted(&m, offset); s.size > 0 {
			if all.add(&m, s); !all.fits(&m) {
				return nil, fmt.Errorf("dataloop: %v: block %d at offset %d: %w", kind, i, offset, ErrOverflow)
			}
			b.offsets, b.counts = append(b.offsets, s.offset), append(b.counts, n)
		}
	}
	return b.optimise(), nil
}

// Struct returns the loop of each child at its offset.
func Struct(offsets []int, children []*Loop) (*Loop, error) {
	if len(children) != len(offsets) {
		return nil, fmt.Errorf("dataloop: struct: %d children for %d offsets: %w", len(children), len(offsets), ErrArgument)
	}
	ms := members{make([]int, 0, len(offsets)), make([]*Loop, 0, len(offsets))}
	var m checked.Math
	var all summary
	for i, child := range children {
		if err := checkChild(KindStruct, child); err != nil {
			return nil, err
		}
		s := child.shifted(&m, offsets[i])
		if all.add(&m, s); !all.fits(&m) {
			return nil, fmt.Errorf("dataloop: struct: child %d at offset %d: %w", i, offsets[i], ErrOverflow)
		}
		ms.splice(s.offset, child)
	}
	return ms.optimise(), nil
}

// Shift returns l with offset added to every displacement.
func Shift(offset int, l *Loop) (*Loop, error) {
	if l == nil {
		return nil, fmt.Errorf("dataloop: shift: nil loop: %w", ErrArgument)
	}
	var m checked.Math
	s := l.shifted(&m, offset)
	if !s.fits(&m) {
		return nil, fmt.Errorf("dataloop: shift: offset %d: %w", offset, ErrOverflow)
	}
	return l.at(s.offset), nil
}

// Tag returns l as one indivisible element e. The optimiser joins neighbouring
// contig loops of equal elements, and otherwise leaves a tagged loop whole.
func Tag(e Element, l *Loop) (*Loop, error) {
	if l == nil || e == nil || !reflect.ValueOf(e).Comparable() {
		return nil, fmt.Errorf("dataloop: tag: nil loop, or nil or incomparable element: %w", ErrArgument)
	}
	tagged := *l
	tagged.elem = e
	return &tagged, nil
}

func checkChild(kind Kind, child *Loop) error {
	switch {
	case child == nil:
		return fmt.Errorf("dataloop: %v: nil child: %w", kind, ErrArgument)
	case child.depth >= maxDepth:
		return fmt.Errorf("dataloop: %v: over %d levels: %w", kind, maxDepth, ErrTooDeep)
	}
	return nil
}
