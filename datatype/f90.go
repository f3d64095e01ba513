package datatype

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// This file has the types that Fortran selects by precision and range. Each is
// a predefined basic type whose name is its call in the notation, such as
// "f90_real(15, 307)". That is all that an encoding needs to carry.

// Undefined is MPI_UNDEFINED as an argument of [F90Real] or [F90Complex].
const Undefined = -1

// F90Real returns the type of REAL(selected_real_kind(precision, exponentRange))
// as gfortran picks it: the first of binary32, binary64, the host's x87 format
// if it has one, and binary128 to have that many decimal digits and that
// decimal exponent range. One of the arguments may be [Undefined].
//
// As with MPI_Type_create_f90_real, the result is predefined, equal arguments
// give the same type, and [Type.Contents] has them.
func F90Real(precision, exponentRange int) (*Type, error) {
	return f90(ByF90Real, precision, exponentRange)
}

// F90Complex is [F90Real] for a complex number with two such parts.
func F90Complex(precision, exponentRange int) (*Type, error) {
	return f90(ByF90Complex, precision, exponentRange)
}

// F90Integer is like [F90Real], for INTEGER(selected_int_kind(exponentRange)):
// the shortest integer, of up to 16 bytes, that holds that many decimal digits.
func F90Integer(exponentRange int) (*Type, error) { return f90(ByF90Integer, exponentRange, 0) }

func (c Constructor) isF90() bool { return c == ByF90Real || c == ByF90Complex || c == ByF90Integer }

// f90Types maps a call to its *desc, for good. Their number is bounded, since
// the arguments are.
var f90Types sync.Map

// An f90Call is a constructor and its arguments, as in arguments.nums.
type f90Call struct {
	by   Constructor
	nums [3]int
}

func f90(by Constructor, first, second int) (*Type, error) {
	call := f90Call{by, [3]int{first, second}}
	d, ok := f90Types.Load(call)
	if !ok {
		like, err := call.selected()
		if err != nil {
			return nil, err
		}
		b := *like.d.basic
		b.name = call.String()
		leaf := newLeaf(by, b)
		leaf.nums = call.nums
		d, _ = f90Types.LoadOrStore(call, leaf)
	}
	return d.(*desc).typ(), nil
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

// selected returns the named type that is stored as c's result is.
func (c f90Call) selected() (*Type, error) {
	op := c.by.String()
	if c.by == ByF90Integer {
		digits := c.nums[0]
		i, _ := slices.BinarySearch([]int{2, 4, 9, 18, 38}, digits) // of 1, 2, 4, 8 and 16 bytes
		t, ok := MatchSize(KindInt, 1<<i)
		if !ok || digits < 0 {
			return nil, badArgument(op, "the range is %d, must be from 0 to 38", digits)
		}
		return t, nil
	}
	precision, exponentRange := c.nums[0], c.nums[1]
	if min(precision, exponentRange) < Undefined || max(precision, exponentRange) == Undefined {
		return nil, badArgument(op, "the precision is %d and the range %d; one may be %d for undefined, and neither less", precision, exponentRange, Undefined)
	}
	asReal, asComplex := "MPI_REAL16", "MPI_COMPLEX32"
	switch {
	case precision > 33 || exponentRange > 4931:
		return nil, badArgument(op, "the precision is %d and the range %d, but no format has more than 33 and 4931", precision, exponentRange)
	case precision <= 6 && exponentRange <= 37:
		asReal, asComplex = "MPI_REAL4", "MPI_COMPLEX8"
	case precision <= 15 && exponentRange <= 307:
		asReal, asComplex = "MPI_REAL8", "MPI_COMPLEX16"
	case precision <= 18 && host.longDouble.kind == KindX87:
		asReal, asComplex = "MPI_LONG_DOUBLE", "MPI_C_LONG_DOUBLE_COMPLEX"
	}
	if c.by == ByF90Complex {
		return named(asComplex), nil
	}
	return named(asReal), nil
}
