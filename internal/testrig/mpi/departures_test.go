package mpi_test

import (
	"regexp"
	"slices"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
)

// A departure is a way in which some libraries differ from the standard's type
// map, or offer less than ddt. It excuses differences in some aspects of the
// types that its predicate picks. A predicate is asked only about a type on
// whose parts the library agrees.
type departure struct {
	name      string
	libraries string // a regular expression
	aspects   aspect
	applies   func(*datatype.Type) bool
	example   string
}

const (
	mpich   = "MPICH"
	openMPI = "Open MPI"
	both    = mpich + "|" + openMPI
)

var departures = []departure{
	// What ddt offers beyond the libraries.
	{"optional and user-defined basic types are missing", both, refusal, isOptional,
		"MPI_REAL2"},
	{"a subarray must select something", openMPI, refusal, selectsNothing,
		"subarray([10], [0], [1], c, int16)"},
	{"a darray's elements must hold data", openMPI, refusal, isDarrayOfNothing,
		"darray(2, 1, [7], [cyclic], [2], [2], c, contiguous(0, int32))"},

	// Bounds.
	{"a part without data moves the bounds or loses its markers", both, bounds | trueBounds, hasEmptyPart,
		"struct([1, 1], [0, 64], [int32, contiguous(0, int32)])"},
	{"a misaligned part's padding counts", both, bounds, hasMisalignedPaddedPart,
		"struct([1, 1], [0, 1], [byte, struct([1, 1], [0, 8], [float64, byte])])"},
	{"empty blocks give an extent", mpich, bounds | trueBounds, hasEmptyBlock,
		"vector(3, 0, 2, int32)"},
	{"markers are not sticky inside a struct", mpich, bounds, isStructBoundByMarkers,
		"struct([1, 1], [0, 16], [resized(int32, 0, 6), float64])"},
	{"only structs are padded", mpich, bounds, isPaddedButNoStruct,
		"hvector(2, 1, 5, int32)"},
	{"a struct of like members is not padded", mpich, bounds, isPaddedStructOfLikeMembers,
		"struct([1, 1], [0, 10], [int32, int32])"},
	{"padding depends on the order of the blocks", openMPI, bounds, lowersItsBoundOffGrid,
		"struct([1, 1, 1], [4, 8, 1], [int32, byte, byte])"},
	{"a darray with a cut cyclic block has too low a true bound", mpich, trueBounds, hasCutCyclicBlock,
		"darray(9, 3, [4, 1], [cyclic, cyclic], [3, 3], [3, 3], fortran, byte)"},
	{"a darray that selects nothing has wild true bounds", openMPI, trueBounds, isEmptyDarray,
		"darray(2, 1, [3], [cyclic], [3], [2], c, int32)"},

	// Bytes.
	{"a stride of -1 byte is misread", openMPI, bounds | trueBounds | data, hasStrideMinusOne,
		"vector(7, 1, -1, byte)"},
	{"copies of a block of negative extents are misplaced", mpich, data | external, isOneBackwardBlock,
		"contiguous(2, resized(hvector(2, 1, 10, contiguous(7, byte)), 0, -7))"},
	{"a complex number's stride is rounded down to a multiple of its size", `Open MPI 5\.`, data, hasComplexOffGrid,
		"contiguous(5, resized(complex64, 0, 12))"},
	{"optional types of 2-byte and 16-byte parts are only partly supported", mpich + `|Open MPI 5\.`, size | bounds | data,
		named(`(INTEGER|REAL|LOGICAL)16|COMPLEX(4|32)`), "MPI_COMPLEX32"},
	{"a long double's padding is skipped, also where it is another element's data", mpich, data | external, overlapsLongDoubles,
		"resized(MPI_LONG_DOUBLE, 0, 1)"},
	{"a struct with a member without data can kill the process", mpich, crash, isStructWithEmptyPart,
		"struct([1, 1], [0, 0], [hvector(1, 0, 0, vector(2, 1, 2, byte)), vector(2, 1, 2, byte)])"},

	// External32.
	{"MPI_Pack_external can kill the process on a mixed struct or an empty part", mpich, externalCrash, isMixedOrEmpty,
		"struct([1, 1], [0, 8], [float64, byte])"},
	{"MPI_Pack_external can kill the process on a cut cyclic block", mpich, externalCrash, hasCutCyclicBlock,
		"darray(2, 0, [1], [cyclic], [2], [2], c, float64)"},
	{"pairs are not converted", mpich, anyExternal, isPair,
		"MPI_2INT"},
	{"MPI_WCHAR is not narrowed to two bytes", both, anyExternal, named(`WCHAR`),
		"MPI_WCHAR"},
	{"C++'s long double complex is swapped instead of converted", mpich, external, named(`CXX_LONG_DOUBLE_COMPLEX`),
		"MPI_CXX_LONG_DOUBLE_COMPLEX"},
	{"Fortran's complex numbers are swapped as one number", `MPICH 4\.`, external, named(`(DOUBLE_)?COMPLEX`),
		"MPI_COMPLEX"},
	{"the newest Fortran types pack to nothing", `MPICH 5\.`, external, named(`REAL2|COMPLEX4|LOGICAL\d+`),
		"MPI_LOGICAL4"},
	{"16-byte floats do not become binary128", openMPI, external, holds(named(`.*LONG_DOUBLE.*|REAL16|COMPLEX32`)),
		"MPI_LONG_DOUBLE"},
}

// explain returns the name of a departure that excuses a difference, or "".
func (p *peer) explain(t *datatype.Type, a aspect) string {
	for _, d := range p.departures {
		if d.aspects&a != 0 && d.applies(t) {
			return d.name
		}
	}
	return ""
}

// departuresOf returns the departures of one library.
func departuresOf(library string) []departure {
	return slices.DeleteFunc(slices.Clone(departures), func(d departure) bool {
		return !regexp.MustCompile(d.libraries).MatchString(library)
	})
}

// parts returns the types that t's constructor was given.
func parts(t *datatype.Type) (types []*datatype.Type) {
	c := t.Contents()
	if c.Old != nil {
		return []*datatype.Type{c.Old}
	}
	if c.Constructor == datatype.ByStruct {
		for _, f := range c.Fields {
			types = append(types, f.Type)
		}
	}
	return types
}

// blocks returns a vector, an index list or a struct as the struct that means the same.
func blocks(t *datatype.Type) (fields []datatype.Field) {
	c := t.Contents()
	unit := 1
	switch c.Constructor {
	case datatype.ByStruct:
		return c.Fields
	case datatype.ByContiguous:
		return []datatype.Field{{Count: c.Count, Type: c.Old}}
	case datatype.ByVector, datatype.ByIndexed, datatype.ByIndexedBlock:
		unit = c.Old.Extent()
	}
	for i := range c.Count {
		c.Displs = append(c.Displs, i*c.Stride)
	}
	for i, displ := range c.Displs {
		if c.BlockLens != nil {
			c.BlockLen = c.BlockLens[i]
		}
		fields = append(fields, datatype.Field{Count: c.BlockLen, Offset: displ * unit, Type: c.Old})
	}
	return fields
}

func anyBlock(t *datatype.Type, test func(datatype.Field) bool) bool {
	return slices.ContainsFunc(blocks(t), test)
}

// named picks the predefined types whose names, without MPI_, match a pattern.
func named(pattern string) func(*datatype.Type) bool {
	re := regexp.MustCompile(`^MPI_(` + pattern + `)$`)
	return func(t *datatype.Type) bool { return t.IsPredefined() && re.MatchString(t.Name()) }
}

// holds picks the types that have an element which basic picks.
func holds(basic func(*datatype.Type) bool) func(*datatype.Type) bool {
	return func(t *datatype.Type) bool {
		for elem := range t.BasicCounts() {
			if basic(elem) {
				return true
			}
		}
		return false
	}
}

// inMessage reports whether test holds for the type map of the longest message compared.
func inMessage(t *datatype.Type, test func(*fuzz.Map) bool) bool {
	typeMap, err := fuzz.Expand(t)
	if err == nil {
		typeMap, err = typeMap.Repeat(copies)
	}
	return err == nil && test(typeMap)
}

var isOptionalName = named(`[LU]B|(INTEGER|REAL|COMPLEX|LOGICAL)\d+`)

func isOptional(t *datatype.Type) bool {
	return t.Constructor() == datatype.ByBasic || t.Constructor() == datatype.ByValueIndex || isOptionalName(t)
}

func isPair(t *datatype.Type) bool { return t.Kind() == datatype.KindPair }

func selectsNothing(t *datatype.Type) bool { return slices.Contains(t.Contents().Subsizes, 0) }

func isDarrayOfNothing(t *datatype.Type) bool {
	return t.Constructor() == datatype.ByDarray && t.Contents().Old.Size() == 0
}

func hasEmptyPart(t *datatype.Type) bool {
	return slices.ContainsFunc(parts(t), func(p *datatype.Type) bool { return p.Size() == 0 })
}

func hasEmptyBlock(t *datatype.Type) bool {
	return anyBlock(t, func(f datatype.Field) bool { return f.Count == 0 })
}

// isStructBoundByMarkers reports whether markers keep a struct's bounds from
// covering an unmarked member, or from being padded.
func isStructBoundByMarkers(t *datatype.Type) bool {
	return t.Constructor() == datatype.ByStruct && (t.StickyLB() || t.StickyUB()) &&
		(t.Extent()%t.Align() != 0 || anyBlock(t, func(f datatype.Field) bool { return !f.Type.StickyLB() || !f.Type.StickyUB() }))
}

// padded reports whether t's upper bound owes something to alignment.
func padded(t *datatype.Type) bool { return !t.StickyUB() && t.UB() != t.TrueLB()+t.TrueExtent() }

func isPaddedButNoStruct(t *datatype.Type) bool {
	return t.Constructor() != datatype.ByStruct && padded(t)
}

func hasMisalignedPaddedPart(t *datatype.Type) bool {
	return !t.StickyUB() && anyBlock(t, func(f datatype.Field) bool {
		return padded(f.Type) && (f.Offset+f.Type.LB()-t.LB())%f.Type.Align() != 0
	})
}

// lowersItsBoundOffGrid reports whether a block lies below all before it, by
// other than a multiple of the alignment.
func lowersItsBoundOffGrid(t *datatype.Type) bool {
	low, started := 0, false
	return !t.StickyUB() && anyBlock(t, func(f datatype.Field) bool {
		lb := f.Offset + f.Type.LB()
		if f.Count == 0 || started && lb >= low {
			return false
		}
		offGrid := started && (low-lb)%t.Align() != 0
		low, started = lb, true
		return offGrid
	})
}

func hasStrideMinusOne(t *datatype.Type) bool {
	by, b := t.Constructor(), blocks(t)
	return (by == datatype.ByVector || by == datatype.ByHVector) && len(b) > 1 && b[1].Offset == -1
}

func isPaddedStructOfLikeMembers(t *datatype.Type) bool {
	fields := t.Contents().Fields
	return padded(t) && len(fields) > 0 && !anyBlock(t, func(f datatype.Field) bool {
		return f.Type.Size() != fields[0].Type.Size() || f.Type.Align() != fields[0].Type.Align()
	})
}

// hasComplexOffGrid reports whether two complex numbers of one size lie other
// than a multiple of that size apart.
func hasComplexOffGrid(t *datatype.Type) bool {
	return inMessage(t, func(m *fuzz.Map) bool {
		last := map[int]int{} // offsets by size
		for e := range m.Entries() {
			if e.Type.Kind() != datatype.KindComplex {
				continue
			}
			size := e.Type.Size()
			if before, ok := last[size]; ok && (e.Offset-before)%size != 0 {
				return true
			}
			last[size] = e.Offset
		}
		return false
	})
}

func overlapsLongDoubles(t *datatype.Type) bool {
	return holds(named(`.*LONG_DOUBLE.*`))(t) && inMessage(t, (*fuzz.Map).Overlaps)
}

func isOneBackwardBlock(t *datatype.Type) bool {
	b := blocks(t)
	return len(b) == 1 && b[0].Count > 1 && b[0].Type.Extent() < 0
}

func isEmptyDarray(t *datatype.Type) bool {
	return t.Constructor() == datatype.ByDarray && t.Size() == 0
}

func hasCutCyclicBlock(t *datatype.Type) bool {
	return slices.ContainsFunc(t.Contents().Dims, func(d datatype.Dim) bool {
		return d.Dist == datatype.Cyclic && d.BlockLen > 1 && d.Size%d.BlockLen != 0
	})
}

func isStructWithEmptyPart(t *datatype.Type) bool {
	return t.Constructor() == datatype.ByStruct && hasEmptyPart(t)
}

func isMixedOrEmpty(t *datatype.Type) bool {
	_, homogeneous := t.Basic()
	return !homogeneous || t.Size() == 0 || isStructWithEmptyPart(t)
}
