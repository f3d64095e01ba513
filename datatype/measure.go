package datatype

import (
	"fmt"

	"github.com/ddt/ddt/internal/checked"
)

// build checks a constructor's arguments, which it keeps, and works out the
// layout. Every derived type is made here, also those parsed or unmarshalled.
func build(a arguments) (*Type, error) {
	d := &desc{arguments: a}
	d.self.d = d
	if err := d.measureDepth(); err != nil {
		return nil, err
	}
	var m checked.Math
	if err := d.measure(&m); err != nil {
		return nil, err
	}
	if d.lb, d.extent = d.bounds(&m); m.Overflow {
		return nil, fmt.Errorf("%w: the size or a bound of %s", ErrOverflow, d.brief())
	}
	return &d.self, nil
}

// measureDepth also checks that the types that d is built from exist.
func (d *desc) measureDepth() error {
	switch {
	case d.by == ByStruct:
		d.depth = 1
		for i, member := range d.members {
			if member == nil {
				return noType(d.by.String(), indexed("fields", i)+".Type")
			}
			d.depth = max(d.depth, member.depth+1)
		}
	case d.old == nil:
		return noType(d.by.String(), "old")
	case d.by == BySubarray || d.by == ByDarray:
		d.depth = d.old.depth + d.listLen()
	default:
		d.depth = d.old.depth + 1
	}
	if d.depth > maxDepth {
		return tooDeep(d.by.String(), d.depth)
	}
	return nil
}

func (d *desc) measure(m *checked.Math) error {
	if d.by == ByStruct {
		return d.measureStruct(m)
	}
	d.layout = d.old.layout
	switch d.by {
	case ByContiguous:
		count := d.nums[0]
		if count < 0 {
			return negative(d.by.String(), "count", count)
		}
		d.repeat(m, count, d.old.extent)
	case ByVector, ByHVector:
		return d.measureVector(m)
	case ByIndexed, ByHIndexed, ByIndexedBlock, ByHIndexedBlock:
		return d.measureIndexed(m)
	case BySubarray, ByDarray:
		return d.measureArray(m)
	case ByResized:
		lb, extent := d.nums[0], d.nums[1]
		d.mark(lb, m.Add(lb, extent))
	}
	return nil
}

// scale returns the number of bytes that a stride or displacement of 1 means.
func (a *arguments) scale() int {
	if a.by == ByHVector || a.by == ByHIndexed || a.by == ByHIndexedBlock {
		return 1
	}
	return a.old.extent
}

func (d *desc) measureVector(m *checked.Math) error {
	count, blockLen, stride := d.nums[0], d.nums[1], d.nums[2]
	switch {
	case count < 0:
		return negative(d.by.String(), "count", count)
	case blockLen < 0:
		return negative(d.by.String(), "blockLen", blockLen)
	case count == 0 || blockLen == 0:
		d.layout = layout{}
		return nil
	}
	d.repeat(m, blockLen, d.old.extent)
	if count > 1 {
		d.repeat(m, count, m.Mul(stride, d.scale()))
	}
	return nil
}

func (d *desc) measureStruct(m *checked.Math) error {
	for i, member := range d.members {
		count, offset := d.field(i)
		if count < 0 {
			return negative(d.by.String(), indexed("fields", i)+".Count", count)
		}
		block := member.layout
		block.repeat(m, count, member.extent)
		block.shift(m, offset)
		d.append(m, &block)
	}
	if d.size > 0 && d.unit == nil {
		d.unit = d
	}
	return nil
}
