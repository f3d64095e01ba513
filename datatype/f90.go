package datatype

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// This file has the types that Fortran selects by precision and range. Each is
// a predefined basic type whose name is its call in the notation, such as
// "f90_real(15, 307)". That is all that an encoding needs to carry.

// Undefined leaves the precision or the range of [F90Real] or [F90Complex] open.
// Both also take -32766, the value of MPI_UNDEFINED in MPICH and Open MPI.
const Undefined = -1

const mpiUndefined = -32766

// F90Real returns the type of Fortran's REAL(selected_real_kind(precision,
// exponentRange)), as MPI_Type_create_f90_real does. It is meant for bindings.
// One of the arguments may be [Undefined].
//
// Like gfortran, it picks the smallest format that has precision decimal digits
// and reaches 10^exponentRange. The formats are binary32, binary64, the x87 format
// if the host has it, and binary128. On Linux for PowerPC, double-double takes
// the place of binary128.
//
// The result is a predefined type. Equal arguments give the same type, and
// [Type.Contents] returns them as they were given.
func F90Real(precision, exponentRange int) (*Type, error) {
	return keptF90(f90Call{ByF90Real, [3]int{precision, exponentRange}})
}

// F90Complex is like [F90Real], but returns a complex number whose two parts have
// that precision and range.
func F90Complex(precision, exponentRange int) (*Type, error) {
	return keptF90(f90Call{ByF90Complex, [3]int{precision, exponentRange}})
}

// F90Integer is like [F90Real], for Fortran's
// INTEGER(selected_int_kind(exponentRange)). It picks the smallest integer, of up
// to 16 bytes, that holds every number of exponentRange decimal digits.
func F90Integer(exponentRange int) (*Type, error) {
	return keptF90(f90Call{ByF90Integer, [3]int{exponentRange}})
}

func (c Constructor) isF90() bool { return c == ByF90Real || c == ByF90Complex || c == ByF90Integer }

// An f90Call is a constructor and its arguments, as in arguments.nums.
type f90Call struct {
	by   Constructor
	nums [3]int
}

// maxDecodedF90 bounds the f90 types that are remembered only because Parse or
// Unmarshal made them. A program uses a handful, but a peer can name 340,000.
const maxDecodedF90 = 256

// An f90Table gives equal calls the same description.
type f90Table struct {
	mu      sync.Mutex
	kept    map[f90Call]*desc // the program asked for these itself, so they stay for good
	decoded map[f90Call]*desc // emptied when it is full
}

var f90Types = f90Table{kept: map[f90Call]*desc{}, decoded: map[f90Call]*desc{}}

// get returns the description of c. Unless keep is called for it, the table may
// forget it.
func (t *f90Table) get(c f90Call) (*desc, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if d := cmp.Or(t.kept[c], t.decoded[c]); d != nil {
		return d, nil
	}
	like, err := c.selected(host)
	if err != nil {
		return nil, err
	}
	b := *lookupName(like).basic
	b.name = c.String()
	d := newLeaf(c.by, b)
	d.nums = c.nums
	if len(t.decoded) == maxDecodedF90 {
		clear(t.decoded)
	}
	t.decoded[c] = d
	return d, nil
}

// keep returns the description that stands for d's call from now on. That is d,
// unless another was kept before.
func (t *f90Table) keep(d *desc) *desc {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := f90Call{d.by, d.nums}
	t.kept[c] = cmp.Or(t.kept[c], d)
	return t.kept[c]
}

func keptF90(c f90Call) (*Type, error) {
	d, err := f90Types.get(c)
	if err != nil {
		return nil, err
	}
	return f90Types.keep(d).typ(), nil
}

// decodedF90 is keptF90 for a call that was read from notation or an encoding.
func decodedF90(c f90Call) (*Type, error) {
	d, err := f90Types.get(c)
	return d.typ(), err
}

func (c f90Call) String() string {
	if c.by == ByF90Integer {
		return fmt.Sprintf("%v(%d)", c.by, c.nums[0])
	}
	return fmt.Sprintf("%v(%d, %d)", c.by, c.nums[0], c.nums[1])
}

// f90CallOf returns the call that has that name, if one does.
func f90CallOf(name string) (c f90Call, ok bool) {
	if !strings.HasPrefix(name, "f90_") {
		return c, false
	}
	for c.by = ByF90Real; c.by.isF90(); c.by++ {
		// The comparison judges the scan, which stops early for an integer.
		_, _ = fmt.Sscanf(name, c.by.String()+"(%d, %d)", &c.nums[0], &c.nums[1])
		if c.String() == name {
			return c, true
		}
	}
	return c, false
}

// selected returns the name of the predefined type that a platform stores in the
// same way as the result of c.
func (c f90Call) selected(a abi) (string, error) {
	op := c.by.String()
	if c.by == ByF90Integer {
		digits := c.nums[0]
		if digits < 0 || digits > 38 {
			return "", badArgument(op, "the range is %d, must be from 0 to 38", digits)
		}
		i, _ := slices.BinarySearch([]int{2, 4, 9, 18, 38}, digits) // of 1, 2, 4, 8 and 16 bytes
		return fmt.Sprint("MPI_INTEGER", 1<<i), nil
	}
	precision, exponentRange := c.nums[0], c.nums[1]
	isValid := func(n int) bool { return n >= Undefined || n == mpiUndefined }
	if !isValid(precision) || !isValid(exponentRange) || max(precision, exponentRange) < 0 {
		return "", badArgument(op, "the precision is %d and the range %d; one may be undefined (%d or %d), and otherwise neither may be negative",
			precision, exponentRange, Undefined, mpiUndefined)
	}
	kinds := realKindsOf(a)
	i := slices.IndexFunc(kinds, func(k realKind) bool { return precision <= k.precision && exponentRange <= k.exponentRange })
	switch widest := kinds[len(kinds)-1]; {
	case i < 0:
		return "", badArgument(op, "no format has a precision of %d and a range of %d; the widest has %d and %d",
			precision, exponentRange, widest.precision, widest.exponentRange)
	case c.by == ByF90Complex:
		return kinds[i].asComplex, nil
	}
	return kinds[i].asReal, nil
}

// A realKind is one of Fortran's kinds of REAL, with the names of the predefined
// types that are stored like it.
type realKind struct {
	precision, exponentRange int
	asReal, asComplex        string
}

// realKindsOf returns gfortran's kinds on a platform, by ascending precision.
func realKindsOf(a abi) []realKind {
	kinds := []realKind{{6, 37, "MPI_REAL4", "MPI_COMPLEX8"}, {15, 307, "MPI_REAL8", "MPI_COMPLEX16"}}
	switch a.longDouble.kind {
	case KindDoubleDouble:
		return append(kinds, realKind{31, 291, "MPI_LONG_DOUBLE", "MPI_C_LONG_DOUBLE_COMPLEX"})
	case KindX87:
		kinds = append(kinds, realKind{18, 4931, "MPI_LONG_DOUBLE", "MPI_C_LONG_DOUBLE_COMPLEX"})
	}
	return append(kinds, realKind{33, 4931, "MPI_REAL16", "MPI_COMPLEX32"})
}
