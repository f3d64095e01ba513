package datatype

import (
	"fmt"

	"github.com/ddt/ddt/internal/limit"
)

// A Constructor says how a type was made. It is MPI's combiner.
type Constructor int

// The constructors. Their values never change, and up to ByValueIndex they
// appear in encodings.
const (
	ByName          Constructor = iota // one of AllPredefined, pairs and markers included
	ByBasic                            // NewBasic, or a basic type of another platform
	ByDup                              // Dup
	ByContiguous                       // Contiguous
	ByVector                           // Vector
	ByHVector                          // HVector
	ByIndexed                          // Indexed
	ByHIndexed                         // HIndexed
	ByIndexedBlock                     // IndexedBlock
	ByHIndexedBlock                    // HIndexedBlock
	ByStruct                           // Struct
	BySubarray                         // Subarray
	ByDarray                           // Darray
	ByResized                          // Resized
	ByValueIndex                       // ValueIndex, where the pair is not predefined
	ByF90Real                          // F90Real
	ByF90Complex                       // F90Complex
	ByF90Integer                       // F90Integer
)

// A param is the kind of one argument of a constructor.
type param uint8

const (
	paramInt     param = iota // the next of arguments.nums
	paramOrder                // likewise, an Order
	paramInts                 // the next list of arguments.ints
	paramDists                // likewise, of Distributions
	paramDargs                // likewise, of block lengths where 0 is the default
	paramOld                  // arguments.old
	paramMember               // the next of arguments.members
	paramMembers              // all of arguments.members
)

// constructors lists each constructor's arguments in MPI's order, which is
// that of the notation.
var constructors = [...]struct {
	word        string
	nums, lists int // how many of params lie in arguments.nums and arguments.ints
	params      []param
}{
	ByName:          {word: "named"},
	ByBasic:         {word: "basic"},
	ByDup:           {"dup", 0, 0, []param{paramOld}},
	ByContiguous:    {"contiguous", 1, 0, []param{paramInt, paramOld}},
	ByVector:        {"vector", 3, 0, []param{paramInt, paramInt, paramInt, paramOld}},
	ByHVector:       {"hvector", 3, 0, []param{paramInt, paramInt, paramInt, paramOld}},
	ByIndexed:       {"indexed", 0, 2, []param{paramInts, paramInts, paramOld}},
	ByHIndexed:      {"hindexed", 0, 2, []param{paramInts, paramInts, paramOld}},
	ByIndexedBlock:  {"indexed_block", 1, 1, []param{paramInt, paramInts, paramOld}},
	ByHIndexedBlock: {"hindexed_block", 1, 1, []param{paramInt, paramInts, paramOld}},
	ByStruct:        {"struct", 0, 2, []param{paramInts, paramInts, paramMembers}},
	BySubarray:      {"subarray", 1, 3, []param{paramInts, paramInts, paramInts, paramOrder, paramOld}},
	ByDarray:        {"darray", 3, 4, []param{paramInt, paramInt, paramInts, paramDists, paramDargs, paramInts, paramOrder, paramOld}},
	ByResized:       {"resized", 2, 0, []param{paramOld, paramInt, paramInt}},
	ByValueIndex:    {"value_index", 0, 0, []param{paramMember, paramMember}},
	ByF90Real:       {"f90_real", 2, 0, []param{paramInt, paramInt}},
	ByF90Complex:    {"f90_complex", 2, 0, []param{paramInt, paramInt}},
	ByF90Integer:    {"f90_integer", 1, 0, []param{paramInt}},
}

// String returns the constructor's word in the notation, or "named" for [ByName].
func (c Constructor) String() string {
	if c < 0 || int(c) >= len(constructors) {
		return fmt.Sprintf("Constructor(%d)", int(c))
	}
	return constructors[c].word
}

// arguments is a call of a constructor, in one form for all of them.
type arguments struct {
	by      Constructor
	nums    [3]int  // the single numbers, in order
	ints    []int   // the lists, all of one length, end to end
	old     *desc   // nil for basic types, markers, pairs and structs
	members []*desc // of a struct or pair; ints then holds counts and offsets
	basic   *basic  // of a basic type, marker or pair
}

// listLen returns the length of each list.
func (a *arguments) listLen() int {
	if a.members != nil {
		return len(a.members)
	}
	return len(a.ints) / max(constructors[a.by].lists, 1)
}

// list returns the i'th list, uncopied.
func (a *arguments) list(i int) []int {
	n := a.listLen()
	return a.ints[i*n : (i+1)*n]
}

// Contents is the call that made a type, with its arguments as they were given. It
// holds what MPI_Type_get_envelope and MPI_Type_get_contents return. The comment on
// each field names the constructors that set it; for any other it is zero.
type Contents struct {
	Constructor Constructor
	Old         *Type // all but Struct, pairs and basic types

	Count, BlockLen, Stride int     // Contiguous and the vectors; BlockLen also the indexed blocks
	BlockLens, Displs       []int   // the indexed types
	Fields                  []Field // Struct, and the two members of a pair

	Sizes, Subsizes, Starts []int // Subarray
	Order                   Order // Subarray and Darray
	Size, Rank              int   // Darray; Size also NewBasic
	Dims                    []Dim // Darray

	LB, Extent int // Resized

	Name  string // NewBasic
	Align int    // NewBasic

	Precision, Range int // F90Real and F90Complex; Range also F90Integer
}

// Constructor returns the constructor that made t.
func (t *Type) Constructor() Constructor { return t.view().by }

// Contents returns the call that made t. Its slices are copies. Its types are the
// very ones that were passed to the constructor, and gain no reference; a binding
// adds one with [Type.Revive].
//
// A basic type that was decoded from another platform, and has no equal here,
// appears as a call of [NewBasic]. [Type.Kind] gives its number format.
func (t *Type) Contents() Contents {
	d := t.view()
	c := Contents{Constructor: d.by, Old: d.old.typ()}
	list := func(i int) []int { return limit.Clone(d.list(i)) }
	switch d.by {
	case ByBasic:
		c.Name, c.Size, c.Align = d.basic.name, d.size, d.align
	case ByContiguous, ByVector, ByHVector:
		c.Count, c.BlockLen, c.Stride = d.nums[0], d.nums[1], d.nums[2]
	case ByIndexed, ByHIndexed:
		c.BlockLens, c.Displs = list(0), list(1)
	case ByIndexedBlock, ByHIndexedBlock:
		c.BlockLen, c.Displs = d.nums[0], list(0)
	case BySubarray:
		c.Sizes, c.Subsizes, c.Starts, c.Order = list(0), list(1), list(2), d.order()
	case ByDarray:
		c.Size, c.Rank, c.Order = d.nums[0], d.nums[1], d.order()
		c.Dims = make([]Dim, d.listLen())
		for i := range c.Dims {
			c.Dims[i] = d.dim(i)
		}
	case ByResized:
		c.LB, c.Extent = d.nums[0], d.nums[1]
	case ByF90Real, ByF90Complex:
		c.Precision, c.Range = d.nums[0], d.nums[1]
	case ByF90Integer:
		c.Range = d.nums[0]
	}
	for i, member := range d.members {
		count, offset := d.field(i)
		c.Fields = limit.Append(c.Fields, Field{count, offset, member.typ()})
	}
	return c
}
