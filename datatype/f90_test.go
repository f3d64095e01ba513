package datatype

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The sizes in external32 are the standard's, and so is the size in memory but
// for x87.
func TestF90Selection(t *testing.T) {
	for _, c := range []struct{ precision, exponentRange, size int }{
		{0, Undefined, 4}, {6, -32766, 4}, {-32766, 38, 8}, {6, 37, 4}, {7, Undefined, 8}, {Undefined, 38, 8}, {15, 307, 8},
		{16, 0, 16}, {0, 308, 16}, {18, 4931, 16}, {19, Undefined, 16}, {33, 4931, 16},
	} {
		want := host.number(KindFloat, c.size)
		if c.size == 16 && c.precision <= 18 && host.longDouble.kind == KindX87 {
			want = host.longDouble
		}
		asReal, asComplex := Must(F90Real(c.precision, c.exponentRange)), Must(F90Complex(c.precision, c.exponentRange))
		assert.Equal(t, basic{asReal.String(), want, c.size, GroupFloat}, *asReal.d.basic)
		assert.Equal(t, basic{asComplex.String(), want.complex(), 2 * c.size, GroupComplex}, *asComplex.d.basic)
		assert.Equal(t, Contents{Constructor: ByF90Real, Precision: c.precision, Range: c.exponentRange}, asReal.Contents())
		assert.Equal(t, Contents{Constructor: ByF90Complex, Precision: c.precision, Range: c.exponentRange}, asComplex.Contents())
	}
	for digits, size := range map[int]int{0: 1, 2: 1, 3: 2, 4: 2, 5: 4, 9: 4, 10: 8, 18: 8, 19: 16, 38: 16} {
		typ := Must(F90Integer(digits))
		assert.Equal(t, basic{typ.String(), host.number(KindInt, size), size, GroupFortranInteger}, *typ.d.basic)
		assert.Equal(t, Contents{Constructor: ByF90Integer, Range: digits}, typ.Contents())
	}
	for _, text := range []string{
		"f90_real(34, 0)", "f90_real(0, 4932)", "f90_complex(-1, -1)", "f90_complex(6, -2)", "f90_real(-32766, -1)", "f90_integer(39)", "f90_integer(-1)",
	} {
		assert.ErrorIs(t, errOf(Parse(text)), ErrArgument, text)
	}
}

func TestF90TypesArePredefined(t *testing.T) {
	live := LiveHandles()
	for text, typ := range map[string]*Type{
		"f90_real(17, -1)": Must(F90Real(17, Undefined)), "f90_complex(3, 40)": Must(F90Complex(3, 40)), "f90_integer(11)": Must(F90Integer(11)),
	} {
		assert.Equal(t, text, typ.String())
		assert.Same(t, typ, parsed(t, text))
		assert.Same(t, typ, Must(Lookup(typ.Handle())))
		assert.True(t, typ.IsPredefined() && typ.IsCommitted())
		assert.ErrorIs(t, typ.Free(), ErrArgument)

		data, err := Marshal(Must(Contiguous(3, typ)))
		require.NoError(t, err)
		assert.EqualValues(t, 1, data[len(magic)], "the version")
		assert.Same(t, typ, Must(Unmarshal(data)).Contents().Old)
	}
	assert.Equal(t, live, LiveHandles())
	assert.NotSame(t, Must(F90Real(5, 30)), Must(F90Real(5, 31)))
	assert.NoError(t, Match(Must(F90Real(5, 30)), 2, Float32, 2))
	assert.ErrorContains(t, errOf(Unmarshal(sealed(int(ByF90Real), 6, 37, 0))), "no constructor 15")
}

func TestF90TypesOfOtherPlatforms(t *testing.T) {
	for text, group := range map[string]Group{
		`basic("f90_integer(18)", 8, 2, int)`:    GroupFortranInteger,
		`basic("f90_real(18, -1)", 12, 2, x87)`:  GroupFloat,
		`basic("f90_real(99, -1)", 8, 8, float)`: GroupFloat,
		`basic("f90_integer(+9)", 4, 4, int)`:    GroupCInteger,
		`basic("f90_integer(9)", 4, 4)`:          GroupNone,
	} {
		typ := parsed(t, text)
		assert.Equal(t, text, typ.String())
		assert.Equal(t, group, typ.Group(), text)
	}
}

func TestF90Kind16OnPowerPC(t *testing.T) {
	power := abiOf("linux", "ppc64le", 8)
	for args, want := range map[[3]int]string{
		{15, 307}: "MPI_REAL8", {16, Undefined}: "MPI_LONG_DOUBLE", {31, 291}: "MPI_LONG_DOUBLE", {32, 0}: "", {16, 292}: "", {0, 308}: "",
	} {
		got, err := f90Call{ByF90Real, args}.selected(power)
		assert.Equal(t, want, got, args)
		assert.Equal(t, want == "", err != nil, args)
	}
}

func TestDecodedF90TypesAreCollected(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	kept, early := parsed(t, "f90_real(14, 1000)"), parsed(t, "f90_real(14, 1001)")
	assert.Same(t, kept, Must(F90Real(14, 1000)))
	before := heap()
	for i := range 10_000 { // over 4 MB, if they stayed
		name := fmt.Sprintf("f90_complex(%d, %d)", i%7, i/7)
		Must(Parse(name))
		Must(basicOf(name[:4]+"real"+name[11:], host.number(KindFloat, 4))) // as Unmarshal does
	}
	assert.Less(t, heap()-before, int64(1<<20))
	assert.Same(t, kept, parsed(t, "f90_real(14, 1000)"))
	assert.Equal(t, Must(F90Real(14, 1001)).Handle(), early.Handle())
}
