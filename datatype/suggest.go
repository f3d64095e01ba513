package datatype

import (
	"slices"
	"strings"
)

// This file guesses what an unknown word in the notation was meant to be. The
// guess goes into the error and is never taken as given, because languages
// disagree: a float has four bytes in C and eight in NumPy.

// otherNames lists the names that C, Fortran, NumPy, Rust and the tensor
// libraries have for ours.
var otherNames = []struct{ ours, theirs string }{
	{"bool", "boolean b1"},
	{"byte", "bytes void"},
	{"int8", "i1"},
	{"int16", "i2 i16"},
	{"int32", "i4 i32"},
	{"int64", "i64"},
	{"uint8", "u1 ubyte uchar"},
	{"uint16", "u2 u16 ushort"},
	{"uint32", "u4 u32"},
	{"uint64", "u64"},
	{"float16", "half f2 f16 fp16"},
	{"bfloat16", "bf16 bfloat"},
	{"float32", "single f4 f32 fp32"},
	{"float64", "double f8 f64 fp64"},
	{"complex64", "c8 c64"},
	{"complex128", "c16 c128"},
	{"float32 (as in C) or float64 (as in NumPy)", "float"},
	{"int32 (as in C) or int64 (as in Go and NumPy)", "int"},
	{"uint32 or uint64", "uint"},
	{"complex64 or complex128", "complex"},
	{"int64 (as in NumPy) or int8", "i8"},
	{"uint64 (as in NumPy) or uint8", "u8"},
	{"view", "array strided"},
}

// suggest returns the name that a word in lower case may stand for, or "".
func suggest(word string) string {
	for _, names := range otherNames {
		if slices.Contains(strings.Fields(names.theirs), word) {
			return names.ours
		}
	}
	if len(word) > maxNameLen {
		return ""
	}
	names := slices.Clone(callWords)
	for _, d := range predefined {
		names = append(names, d.basic.name)
	}
	stem := stemOf(word)
	if i := slices.IndexFunc(names, func(name string) bool { return stemOf(name) == stem }); i >= 0 {
		return names[i]
	}
	if i := slices.IndexFunc(names, func(name string) bool { return isTypo(word, strings.ToLower(name)) }); i >= 0 {
		return names[i]
	}
	return ""
}

// stemOf strips a name of what MPI's, C's and Go's spellings add: that of
// MPI_Type_create_hvector is hvector, and that of int32_t is int32.
func stemOf(name string) string {
	name = strings.TrimSuffix(strings.ToLower(name), "_t")
	for _, prefix := range []string{"mpi_", "type_", "create_"} {
		name = strings.TrimPrefix(name, prefix)
	}
	return strings.ReplaceAll(name, "_", "")
}

// isTypo reports whether a is b with one letter added, dropped or changed, or
// with two neighbours swapped.
func isTypo(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
