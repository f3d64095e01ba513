package datatype

// A Kind says what the bytes of a basic type mean: an integer, a float and so on. A
// kind and a size together are called a number format. Later versions may add
// kinds.
type Kind int

// The kinds. Their values appear in encodings and never change.
const (
	KindDerived             Kind = iota // not a basic type: made by a constructor, Dup included
	KindMarker                          // LB or UB
	KindPair                            // a value and an index; see ValueIndex
	KindByte                            // an uninterpreted byte
	KindBool                            // a logical of 1 to 16 bytes; zero is false
	KindInt                             // a two's complement integer of 1 to 16 bytes
	KindUint                            // an unsigned integer of 1 to 8 bytes
	KindFloat                           // IEEE 754 binary16, binary32, binary64 or binary128
	KindBFloat                          // bfloat16, the high half of a binary32
	KindComplex                         // two of KindFloat, the real part first
	KindChar                            // a character code of 1, 2 or 4 bytes
	KindPacked                          // a byte of MPI_PACKED
	KindX87                             // x87 extended precision: 10 bytes, padded to 12 or 16
	KindX87Complex                      // two of KindX87
	KindDoubleDouble                    // the sum of two binary64, PowerPC's long double
	KindDoubleDoubleComplex             // two of KindDoubleDouble
	KindOpaque                          // made by NewBasic
)

// kindWords appear in the notation and in signatures, and never change.
var kindWords = []string{
	KindDerived: "derived", KindMarker: "marker", KindPair: "pair",
	KindByte: "byte", KindBool: "bool", KindInt: "int", KindUint: "uint",
	KindFloat: "float", KindBFloat: "bfloat", KindComplex: "complex",
	KindChar: "char", KindPacked: "packed", KindX87: "x87", KindX87Complex: "x87_complex",
	KindDoubleDouble: "double_double", KindDoubleDoubleComplex: "double_double_complex",
	KindOpaque: "opaque",
}

// String returns the kind's word in the notation.
func (k Kind) String() string { return wordOf(kindWords, "Kind", int(k)) }

// A Group is a class of basic types to which the same reductions apply. The groups
// are those of the MPI standard.
type Group int

// The groups.
const (
	GroupNone           Group = iota // MPI_WCHAR, MPI_CHARACTER, MPI_PACKED, opaque types and all that is not basic
	GroupCInteger                    // Go's and C's integers, and MPI_CHAR: arithmetic, min, max, logical and bitwise operations
	GroupFortranInteger              // as GroupCInteger, without the logical operations
	GroupMultiLanguage               // MPI_AINT, MPI_OFFSET and MPI_COUNT: as GroupFortranInteger
	GroupFloat                       // arithmetic, min and max
	GroupLogical                     // logical operations
	GroupComplex                     // arithmetic
	GroupByte                        // bitwise operations
)

// String returns the group's name in the MPI standard's terms.
func (g Group) String() string {
	words := []string{"none", "C integer", "Fortran integer", "multi-language", "floating point", "logical", "complex", "byte"}
	return wordOf(words, "Group", int(g))
}

// numberKinds gives the sizes that each kind comes in, and its usual group.
var numberKinds = map[Kind]struct {
	sizes []int
	group Group
}{
	KindByte:                {[]int{1}, GroupByte},
	KindBool:                {[]int{1, 2, 4, 8, 16}, GroupLogical},
	KindInt:                 {[]int{1, 2, 4, 8, 16}, GroupCInteger},
	KindUint:                {[]int{1, 2, 4, 8}, GroupCInteger},
	KindFloat:               {[]int{2, 4, 8, 16}, GroupFloat},
	KindBFloat:              {[]int{2}, GroupFloat},
	KindComplex:             {[]int{4, 8, 16, 32}, GroupComplex},
	KindChar:                {[]int{1, 2, 4}, GroupNone},
	KindPacked:              {[]int{1}, GroupNone},
	KindX87:                 {[]int{12, 16}, GroupFloat},
	KindX87Complex:          {[]int{24, 32}, GroupComplex},
	KindDoubleDouble:        {[]int{16}, GroupFloat},
	KindDoubleDoubleComplex: {[]int{32}, GroupComplex},
}

// Kind returns the kind of t itself. For a type that was built from others it is
// [KindDerived], whatever its entries are.
func (t *Type) Kind() Kind { return t.view().kind() }

func (d *desc) kind() Kind {
	if d.basic == nil {
		return KindDerived
	}
	return d.basic.kind
}

// Group returns the group of a basic type, and [GroupNone] for any other type.
func (t *Type) Group() Group {
	if b := t.view().basic; b != nil {
		return b.group
	}
	return GroupNone
}
