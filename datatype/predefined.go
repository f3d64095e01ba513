package datatype

import (
	"iter"
	"slices"
	"strings"
)

// The basic types of Go, aligned as Go aligns them. In the notation, their names are
// in lower case.
//
// Byte is raw data, while Uint8 is a number that can be summed. Float16 is IEEE 754
// binary16, and BFloat16 is the high half of a float32. Go holds both in a uint16.
var (
	Byte       = named("byte")
	Bool       = named("bool")
	Int8       = named("int8")
	Int16      = named("int16")
	Int32      = named("int32")
	Int64      = named("int64")
	Uint8      = named("uint8")
	Uint16     = named("uint16")
	Uint32     = named("uint32")
	Uint64     = named("uint64")
	Float16    = named("float16")
	BFloat16   = named("bfloat16")
	Float32    = named("float32")
	Float64    = named("float64")
	Complex64  = named("complex64")
	Complex128 = named("complex128")
)

// LB and UB are MPI_LB and MPI_UB. They have no data. As a field of a [Struct], each
// puts a marker at the field's offset, which sets the lower or the upper bound.
// [Resized] is the simpler way to set bounds.
var (
	LB = named("MPI_LB")
	UB = named("MPI_UB")
)

// Predefined returns the predefined type with a name, and whether there is one.
// Letter case does not matter. The name may be that of one of this package's
// variables, such as "float64", or one of MPI's, such as "MPI_LONG_DOUBLE",
// "MPI_2INT" or "MPI_REAL8". MPI's types have the size and alignment that C and
// Fortran give them on this platform.
func Predefined(name string) (*Type, bool) {
	d := lookupName(name)
	return d.typ(), d != nil
}

// AllPredefined yields every type that [Predefined] can find, in the order of their
// handles.
func AllPredefined() iter.Seq[*Type] {
	return func(yield func(*Type) bool) {
		for _, d := range predefined {
			if !yield(d.typ()) {
				return
			}
		}
	}
}

// IsPredefined reports whether t is one of [AllPredefined], or comes from
// [F90Real], [F90Complex] or [F90Integer].
func (t *Type) IsPredefined() bool { return t.desc() != nil && (t.d.by == ByName || t.d.by.isF90()) }

func named(name string) *Type { return lookupName(name).typ() }

func lookupName(name string) *desc { return byName[strings.ToLower(name)] }

var byName = func() map[string]*desc {
	m := make(map[string]*desc)
	for _, d := range predefined {
		m[strings.ToLower(d.basic.name)] = d
	}
	m["lb"], m["ub"] = m["mpi_lb"], m["mpi_ub"]
	m["mpi_long_long"] = m["mpi_long_long_int"]
	m["mpi_c_float_complex"] = m["mpi_c_complex"]
	return m
}()

var predefined = predefine(host)

// A typeList collects the predefined types. Inlining its methods at each of their
// calls would add about 100 KB to every program.
type typeList []*desc

//go:noinline
func (l *typeList) addIn(group Group, name string, s storage, external int) {
	*l = append(*l, newLeaf(ByName, basic{name, s, external, group}))
}

//go:noinline
func (l *typeList) add(name string, s storage, external int) {
	l.addIn(numberKinds[s.kind].group, name, s, external)
}

//go:noinline
func (l *typeList) addPair(name, value, index string) {
	find := func(name string) *desc {
		return (*l)[slices.IndexFunc(*l, func(d *desc) bool { return d.basic.name == name })]
	}
	*l = append(*l, newPair(ByName, name, find(value), find(index)))
}

// predefine returns the predefined types of a platform. A type's position is
// its handle less one and must never change, so new types go at the very end.
// The number after the storage is the size in external32.
func predefine(a abi) []*desc {
	var all typeList
	add, addIn, addPair := all.add, all.addIn, all.addPair
	g, c := a.goNumber, a.number

	add("byte", g(KindByte, 1), 1)
	add("bool", g(KindBool, 1), 1)
	add("int8", g(KindInt, 1), 1)
	add("int16", g(KindInt, 2), 2)
	add("int32", g(KindInt, 4), 4)
	add("int64", g(KindInt, 8), 8)
	add("uint8", g(KindUint, 1), 1)
	add("uint16", g(KindUint, 2), 2)
	add("uint32", g(KindUint, 4), 4)
	add("uint64", g(KindUint, 8), 8)
	add("float16", g(KindFloat, 2), 2)
	add("bfloat16", g(KindBFloat, 2), 2)
	add("float32", g(KindFloat, 4), 4)
	add("float64", g(KindFloat, 8), 8)
	add("complex64", g(KindFloat, 4).complex(), 8)
	add("complex128", g(KindFloat, 8).complex(), 16)
	all = append(all, newMarker("MPI_LB", layout{hasLower: true}), newMarker("MPI_UB", layout{hasUpper: true}))

	add("MPI_BYTE", c(KindByte, 1), 1)
	add("MPI_PACKED", c(KindPacked, 1), 1)
	addIn(GroupCInteger, "MPI_CHAR", c(KindChar, 1), 1) // beyond the standard, as in MPICH and Open MPI
	add("MPI_WCHAR", c(KindChar, a.wchar), 2)
	add("MPI_SIGNED_CHAR", c(KindInt, 1), 1)
	add("MPI_UNSIGNED_CHAR", c(KindUint, 1), 1)
	add("MPI_SHORT", c(KindInt, 2), 2)
	add("MPI_UNSIGNED_SHORT", c(KindUint, 2), 2)
	add("MPI_INT", c(KindInt, 4), 4)
	add("MPI_UNSIGNED", c(KindUint, 4), 4)
	add("MPI_LONG", c(KindInt, a.long), 4)
	add("MPI_UNSIGNED_LONG", c(KindUint, a.long), 4)
	add("MPI_LONG_LONG_INT", c(KindInt, 8), 8)
	add("MPI_UNSIGNED_LONG_LONG", c(KindUint, 8), 8)
	add("MPI_FLOAT", c(KindFloat, 4), 4)
	add("MPI_DOUBLE", c(KindFloat, 8), 8)
	add("MPI_LONG_DOUBLE", a.longDouble, 16)
	add("MPI_C_BOOL", c(KindBool, 1), 1)
	add("MPI_INT8_T", c(KindInt, 1), 1)
	add("MPI_INT16_T", c(KindInt, 2), 2)
	add("MPI_INT32_T", c(KindInt, 4), 4)
	add("MPI_INT64_T", c(KindInt, 8), 8)
	add("MPI_UINT8_T", c(KindUint, 1), 1)
	add("MPI_UINT16_T", c(KindUint, 2), 2)
	add("MPI_UINT32_T", c(KindUint, 4), 4)
	add("MPI_UINT64_T", c(KindUint, 8), 8)
	add("MPI_C_COMPLEX", c(KindFloat, 4).complex(), 8)
	add("MPI_C_DOUBLE_COMPLEX", c(KindFloat, 8).complex(), 16)
	add("MPI_C_LONG_DOUBLE_COMPLEX", a.longDouble.complex(), 32)
	addIn(GroupMultiLanguage, "MPI_AINT", c(KindInt, a.pointer), 8)
	addIn(GroupMultiLanguage, "MPI_OFFSET", c(KindInt, 8), 8)
	addIn(GroupMultiLanguage, "MPI_COUNT", c(KindInt, 8), 8)

	add("MPI_CXX_BOOL", c(KindBool, 1), 1)
	add("MPI_CXX_FLOAT_COMPLEX", c(KindFloat, 4).complex(), 8)
	add("MPI_CXX_DOUBLE_COMPLEX", c(KindFloat, 8).complex(), 16)
	add("MPI_CXX_LONG_DOUBLE_COMPLEX", a.longDouble.complex(), 32)

	add("MPI_CHARACTER", c(KindChar, 1), 1)
	add("MPI_LOGICAL", c(KindBool, 4), 4)
	addIn(GroupFortranInteger, "MPI_INTEGER", c(KindInt, 4), 4)
	add("MPI_REAL", c(KindFloat, 4), 4)
	add("MPI_DOUBLE_PRECISION", c(KindFloat, 8), 8)
	add("MPI_COMPLEX", c(KindFloat, 4).complex(), 8)
	add("MPI_DOUBLE_COMPLEX", c(KindFloat, 8).complex(), 16)
	addIn(GroupFortranInteger, "MPI_INTEGER1", c(KindInt, 1), 1)
	addIn(GroupFortranInteger, "MPI_INTEGER2", c(KindInt, 2), 2)
	addIn(GroupFortranInteger, "MPI_INTEGER4", c(KindInt, 4), 4)
	addIn(GroupFortranInteger, "MPI_INTEGER8", c(KindInt, 8), 8)
	addIn(GroupFortranInteger, "MPI_INTEGER16", c(KindInt, 16), 16)
	add("MPI_REAL2", c(KindFloat, 2), 2)
	add("MPI_REAL4", c(KindFloat, 4), 4)
	add("MPI_REAL8", c(KindFloat, 8), 8)
	add("MPI_REAL16", c(KindFloat, 16), 16)
	add("MPI_COMPLEX4", c(KindFloat, 2).complex(), 4)
	add("MPI_COMPLEX8", c(KindFloat, 4).complex(), 8)
	add("MPI_COMPLEX16", c(KindFloat, 8).complex(), 16)
	add("MPI_COMPLEX32", c(KindFloat, 16).complex(), 32)
	add("MPI_LOGICAL1", c(KindBool, 1), 1)
	add("MPI_LOGICAL2", c(KindBool, 2), 2)
	add("MPI_LOGICAL4", c(KindBool, 4), 4)
	add("MPI_LOGICAL8", c(KindBool, 8), 8)
	add("MPI_LOGICAL16", c(KindBool, 16), 16)

	addPair("MPI_FLOAT_INT", "MPI_FLOAT", "MPI_INT")
	addPair("MPI_DOUBLE_INT", "MPI_DOUBLE", "MPI_INT")
	addPair("MPI_LONG_INT", "MPI_LONG", "MPI_INT")
	addPair("MPI_2INT", "MPI_INT", "MPI_INT")
	addPair("MPI_SHORT_INT", "MPI_SHORT", "MPI_INT")
	addPair("MPI_LONG_DOUBLE_INT", "MPI_LONG_DOUBLE", "MPI_INT")
	addPair("MPI_2REAL", "MPI_REAL", "MPI_REAL")
	addPair("MPI_2DOUBLE_PRECISION", "MPI_DOUBLE_PRECISION", "MPI_DOUBLE_PRECISION")
	addPair("MPI_2INTEGER", "MPI_INTEGER", "MPI_INTEGER")
	return all
}
