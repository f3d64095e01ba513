package arrayfile

// This file checks a caller's type against an array's header.
//
// All cells are alike, so an entry's displacement matters only modulo the extent
// of a cell. That remainder is the entry's phase. The check walks the description
// of the type, and visits each part once for each phase at which it occurs.

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/access"
	"github.com/ddt/ddt/segment"
)

var types = datatype.Internal.Export(&access.Key)

// maxStretches bounds the list of a cell's numbers, at some 30 MiB.
const maxStretches = 1 << 20

func (a Array) check(t *datatype.Type) error {
	whole, err := a.wholeType()
	if err != nil {
		return err
	}
	lo, hi, err := t.TrueSpan(1)
	if err != nil {
		return fmt.Errorf("%w, in FileView", err)
	}
	if whole.Extent() > 0 {
		c := checker{Array: a, seen: map[placement]bool{}}
		if err := c.visit(t, 0); err != nil {
			return err
		}
	}
	if t.Size() > 0 && (lo < 0 || hi > whole.Extent()) {
		return fmt.Errorf("%w: the type reaches from byte %d to %d, but %s has only bytes 0 to %d", datatype.ErrArgument, lo, hi, a.title(), whole.Extent())
	}
	return nil
}

// A placement is a type whose displacement 0 lies phase bytes into a cell.
type placement struct {
	t     *datatype.Type
	phase int
}

type checker struct {
	Array
	seen    map[placement]bool
	numbers []segment.Stretch // of one cell, by offset; listed on first use
}

// advance returns the phase that lies offset bytes after phase.
func (c *checker) advance(phase, offset int) int {
	cell := c.Element.Extent()
	if offset %= cell; offset > 0 {
		offset -= cell // so that the sum cannot overflow
	}
	if phase += offset; phase < 0 {
		phase += cell
	}
	return phase
}

func (c *checker) visit(t *datatype.Type, phase int) error {
	if t == c.Element && phase == 0 || c.seen[placement{t, phase}] {
		return nil
	}
	c.seen[placement{t, phase}] = true
	if part, ok := types.PartOf(t); ok {
		return cmp.Or(c.visit(part.Old, phase), c.checkShape(part.Shape, part.Order, part.Old))
	}
	call := t.Contents()
	unit := 1 // the bytes in a unit of the call's stride or displacements
	if by := call.Constructor; by == datatype.ByVector || by == datatype.ByIndexed || by == datatype.ByIndexedBlock {
		unit = call.Old.Extent()
	}
	switch call.Constructor {
	case datatype.ByDup, datatype.ByResized:
		return c.visit(call.Old, phase)
	case datatype.ByContiguous:
		return c.block(call.Old, phase, call.Count)
	case datatype.ByVector, datatype.ByHVector:
		return c.repeat(phase, call.Count, call.Stride*unit, func(phase int) error { return c.block(call.Old, phase, call.BlockLen) })
	}
	for i, displ := range call.Displs {
		if call.BlockLens != nil {
			call.BlockLen = call.BlockLens[i]
		}
		if err := c.block(call.Old, c.advance(phase, displ*unit), call.BlockLen); err != nil {
			return err
		}
	}
	for _, field := range call.Fields {
		if err := c.block(field.Type, c.advance(phase, field.Offset), field.Count); err != nil {
			return err
		}
	}
	if call.Old == nil && len(call.Fields) == 0 && t.Size() > 0 {
		return c.checkEntry(t, phase)
	}
	return nil
}

// block visits count consecutive copies of t.
func (c *checker) block(t *datatype.Type, phase, count int) error {
	return c.repeat(phase, count, t.Extent(), func(phase int) error { return c.visit(t, phase) })
}

// repeat calls visit with each distinct phase of count steps that lie stride apart.
func (c *checker) repeat(first, count, stride int, visit func(phase int) error) error {
	for i, phase := 0, first; i < count && (i == 0 || phase != first); i, phase = i+1, c.advance(phase, stride) {
		if err := visit(phase); err != nil {
			return err
		}
	}
	return nil
}

// checkEntry checks that the basic type entry may lie phase bytes into a cell.
func (c *checker) checkEntry(entry *datatype.Type, phase int) error {
	if entry.Kind() == datatype.KindByte && !c.isSwapped() {
		return nil
	}
	if c.numbers == nil {
		var err error
		if c.numbers, err = stretchesOf(c.Element, maxStretches); err != nil {
			return err
		}
		slices.SortFunc(c.numbers, func(a, b segment.Stretch) int { return cmp.Compare(a.Offset, b.Offset) })
	}
	i := sort.Search(len(c.numbers), func(i int) bool { return endOf(c.numbers[i]) > phase })
	found := "padding"
	if i < len(c.numbers) && c.numbers[i].Offset <= phase {
		number := c.numbers[i].Type
		switch into := (phase - c.numbers[i].Offset) % number.Size(); {
		case into != 0:
			found = fmt.Sprintf("byte %d of %v", into, number)
		case mayLieOn(entry, number):
			return nil
		case entry.Kind() == datatype.KindByte:
			found = fmt.Sprintf("%v in the other byte order", number)
		default:
			found = number.String()
		}
	}
	return fmt.Errorf("%w: the type has %v where %s has %s", datatype.ErrMismatch, entry, c.title(), found)
}

// stretchesOf lists the numbers of one cell, in stream order. It refuses a list
// longer than limit.
func stretchesOf(cell *datatype.Type, limit int) ([]segment.Stretch, error) {
	all, err := segment.Stretches(cell, 1, 0, cell.Size())
	if err != nil {
		return nil, err
	}
	var list []segment.Stretch
	for s := range all {
		if list = append(list, s); len(list) > limit {
			return nil, fmt.Errorf("%w: the element has over %d fields", ErrUnsupported, limit)
		}
	}
	return list, nil
}

func endOf(s segment.Stretch) int { return s.Offset + s.Count*s.Type.Size() }

// mayLieOn reports whether the basic type entry reads the file's number rightly.
func mayLieOn(entry, number *datatype.Type) bool {
	if entry.Size() != number.Size() {
		return false
	}
	switch entry.Kind() {
	case datatype.KindByte:
		return true
	case datatype.KindChar:
		return slices.Contains([]datatype.Kind{datatype.KindChar, datatype.KindInt, datatype.KindUint}, number.Kind())
	case datatype.KindOpaque:
		return entry.Contents().Name == number.Contents().Name
	}
	return entry.Kind() == number.Kind()
}

// checkShape checks that an array of old, with the given sizes and order, is made
// of neighbouring axes of the file's array. Axes of length 1 do not count.
func (c *checker) checkShape(sizes []int, order datatype.Order, old *datatype.Type) error {
	want, have := longAxes(sizes, order), longAxes(c.Shape, c.Order)
	// Skip the axes that lie inside old.
	stride := c.Element.Extent()
	for len(have) > 0 && stride < old.Extent() {
		stride, have = stride*have[0], have[1:]
	}
	sameAxes := stride == old.Extent() && len(want) <= len(have) && slices.Equal(want, have[:len(want)])
	if len(want) == 0 || sameAxes && (order == c.Order || len(want) == 1) {
		return nil
	}
	return fmt.Errorf("%w: the type takes the data for shape %v of %v in %v order, but %s has shape %v of %v in %v order",
		datatype.ErrArgument, sizes, old, order, c.title(), c.Shape, c.Element, c.Order)
}

// longAxes returns the lengths of a shape other than 1, the fastest axis first.
func longAxes(shape []int, order datatype.Order) []int {
	lengths := slices.DeleteFunc(slices.Clone(shape), func(length int) bool { return length == 1 })
	if order == datatype.RowMajor {
		slices.Reverse(lengths)
	}
	return lengths
}
