package dataloop

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/limit"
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
		return nil, fmt.Errorf("%w: Contig: size %d", ErrArgument, size)
	}
	return contig(0, size, nil), nil
}

// Vector returns the loop of count copies of child that lie stride apart, from
// offset on.
func Vector(offset, count, stride int, child *Loop) (*Loop, error) {
	if err := checkChild(KindVector, child); err != nil {
		return nil, err
	}
	if count < 0 {
		return nil, fmt.Errorf("%w: Vector: count %d", ErrArgument, count)
	}
	if count > 0 && child.size > 0 && !new(extents).add(offset, count, stride, child) {
		return nil, fmt.Errorf("%w: Vector: offset %d, count %d, stride %d", ErrOverflow, offset, count, stride)
	}
	return vector(offset+child.offset, count, stride, child), nil
}

// BlockIndexed returns the loop of one copy of child at each offset.
func BlockIndexed(offsets []int, child *Loop) (*Loop, error) {
	return checkedBlocks(KindBlockIndexed, offsets, nil, 0, child)
}

// Indexed returns the loop whose block i is counts[i] copies of child that lie
// stride apart, from offsets[i] on.
func Indexed(offsets, counts []int, stride int, child *Loop) (*Loop, error) {
	if len(counts) != len(offsets) {
		return nil, fmt.Errorf("%w: Indexed: %d counts for %d offsets", ErrArgument, len(counts), len(offsets))
	}
	return checkedBlocks(KindIndexed, offsets, counts, stride, child)
}

func checkedBlocks(kind Kind, offsets, counts []int, stride int, child *Loop) (*Loop, error) {
	if err := checkChild(kind, child); err != nil {
		return nil, err
	}
	if !surelyFit(offsets, counts, stride, child) {
		if err := checkBlocks(kind, offsets, counts, stride, child); err != nil {
			return nil, err
		}
	}
	if child.size == 0 {
		return empty, nil
	}
	b := blocks{offsets: limit.Clone(offsets), stride: stride, child: child}
	if kind == KindIndexed {
		b.offsets, b.counts = b.offsets[:0], make([]int, 0, len(offsets)+1)
		for i, count := range counts {
			if count > 0 {
				b.offsets, b.counts = append(b.offsets, offsets[i]), append(b.counts, count)
			}
		}
	}
	for i := 0; i < len(b.offsets) && child.offset != 0; i++ {
		b.offsets[i] += child.offset
	}
	if kind == KindIndexed {
		return b.optimise(), nil
	}
	b.stride = child.size // so that contig children that touch are merged
	return b.optimiseEqual(), nil
}

// surelyFit reports whether a list is valid by a wide margin, judging only by its
// largest numbers. A nil counts means that every count is 1.
func surelyFit(offsets, counts []int, stride int, child *Loop) bool {
	farthest, most := 0, 1 // upper bounds: the bitwise or of all magnitudes
	for _, offset := range offsets {
		farthest |= offset ^ offset>>(bits.UintSize-1)
	}
	for _, count := range counts {
		most |= count
	}
	var all extents
	var m checked.Math
	m.Mul(m.Mul(len(offsets), most), child.size)
	return most > 0 && !m.Overflow && child.size > 0 && all.add(farthest, most, stride, child) && all.add(^farthest, most, stride, child)
}

// checkBlocks finds the first block of a list that is not valid.
func checkBlocks(kind Kind, offsets, counts []int, stride int, child *Loop) error {
	var all extents
	for i, offset := range offsets {
		count := 1
		if kind == KindIndexed {
			count = counts[i]
		}
		switch {
		case count < 0:
			return fmt.Errorf("%w: %v: counts[%d] = %d", ErrArgument, kind, i, count)
		case count > 0 && child.size > 0 && !all.add(offset, count, stride, child):
			return fmt.Errorf("%w: %v: block %d at offset %d", ErrOverflow, kind, i, offset)
		}
	}
	return nil
}

// Struct returns the loop of each child at its offset.
func Struct(offsets []int, children []*Loop) (*Loop, error) {
	if len(children) != len(offsets) {
		return nil, fmt.Errorf("%w: Struct: %d children for %d offsets", ErrArgument, len(children), len(offsets))
	}
	ms := members{make([]int, 0, len(offsets)), make([]*Loop, 0, len(offsets))}
	var all extents
	for i, child := range children {
		if err := checkChild(KindStruct, child); err != nil {
			return nil, err
		}
		if child.size == 0 {
			continue
		}
		if !all.add(offsets[i], 1, 0, child) {
			return nil, fmt.Errorf("%w: Struct: child %d at offset %d", ErrOverflow, i, offsets[i])
		}
		ms.splice(offsets[i]+child.offset, child)
	}
	return ms.optimise(), nil
}

func checkChild(kind Kind, child *Loop) error {
	switch {
	case child == nil:
		return fmt.Errorf("%w: %v: nil child", ErrArgument, kind)
	case child.depth >= maxDepth:
		return fmt.Errorf("%w: %v: over %d levels", ErrTooDeep, kind, maxDepth)
	}
	return nil
}
